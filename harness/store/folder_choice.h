// Where a run goes.
#ifndef STORE_FOLDER_CHOICE_H
#define STORE_FOLDER_CHOICE_H

#include <stdbool.h>

// The folder that the user `named`, if any. Otherwise a new one under results/ that starts with `name`, or to
// `resume`, the latest such one that is unfinished.
char *choose_run_folder(const char *named, const char *name, bool resume);

#endif

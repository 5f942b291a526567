// sources/: the code of a run that its commit does not hold.
#ifndef STORE_SOURCES_H
#define STORE_SOURCES_H

#include "base/files.h"

// Copies what was uncommitted at the build, and the sources of the files that `--load` names.
void sources_keep(const char *folder, paths loads);

// Copies the sources that another run has kept.
void sources_copy(const char *folder, const char *run);

#endif

// Running one variant once on a user's files. Its output is written only after it has been verified.
#ifndef RUN_APPLIER_H
#define RUN_APPLIER_H

#include "inputs/user_input.h"
#include "plan/plan.h"

// `asked` names the variant and the axes. Returns the exit status.
int apply_to_files(const device *on, sweep *asked, user_files files, const char *out);

#endif

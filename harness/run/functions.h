// The defaults that follow from --load FILE.py:FUNCTION and --like. python/host/functions.py calls the
// function.
#ifndef RUN_FUNCTIONS_H
#define RUN_FUNCTIONS_H

#include "run/worker.h"

// Checks that the two options go together. If the sweep names no variant, it gets the functions. If it is of
// given cases, and not a search, it also gets the types that the functions take.
void prepare_functions(worker_options *options, sweep *s, bool has_given_cases);

#endif

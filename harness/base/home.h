// Where sortlab's own files are, in a checkout or once installed, and running the scripts among them.
#ifndef BASE_HOME_H
#define BASE_HOME_H

#include <stdbool.h>

// The executable. Inside Python, which has its own, SORTLAB_PROGRAM names ours.
const char *program_path(void);

// The folder of the executable, which holds the backends.
const char *program_folder(void);

// The folder that holds experiments/, plots/ and python/: SORTLAB_HOME, or else found from the executable.
const char *home_folder(void);

// Runs a program, found on PATH, and returns whether it succeeded. The arguments end with null.
bool run_program(char *const *arguments);

// What main was given.
extern char *const *program_arguments;

// After a build of only some variants: builds the named ones too, with the same settings, and starts this
// command again.
_Noreturn void finish_build_and_restart(const char *backend, const char *names);

#endif

// Notes on stderr, and ending the program on a problem that is not a variant's fault.
#ifndef BASE_FAIL_H
#define BASE_FAIL_H

#include <stdbool.h>
#include <stddef.h>

enum { EXIT_VERIFIED = 0, EXIT_VARIANT_FAILED = 1, EXIT_BAD_INPUT = 2 };

// Where a piece of text came from: a line of a file, or the command line if `file` is null.
typedef struct origin {
  const char *file;
  int line;
} origin;

// Prints a line, unless notes are muted because an earlier worker has printed the same.
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void mute_notes(bool muted);

// Print the message and exit with EXIT_BAD_INPUT.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_at(origin where, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The same for a name that is not among `valid`, which ends with null. Suggests the nearest, and lists all.
_Noreturn void fail_unknown(origin where, const char *what, const char *name, const char *const *valid);

#endif

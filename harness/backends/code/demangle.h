// Readable names for what the compiler has mangled.
#ifndef CODE_DEMANGLE_H
#define CODE_DEMANGLE_H

#include <stdbool.h>

// A new string, without namespaces and parameters, and with or without template arguments.
char *readable_name(const char *mangled, int length, bool keeps_arguments);

#endif

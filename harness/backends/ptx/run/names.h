// Readable names for the symbols of a PTX module.
#ifndef PTX_NAMES_H
#define PTX_NAMES_H

#include "backends/ptx/read/tokens.h"

// Without namespaces, parameters or template arguments. The text is valid until the next call.
const char *short_name(token mangled);

// Such as "the shared array tile"; likewise.
const char *shared_array_name(token mangled);

// A new string, with its template arguments but without namespaces and parameters.
char *name_with_arguments(token mangled);

#endif

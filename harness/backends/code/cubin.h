// Digests of the machine code in a cubin. The rest of a cubin holds names, which change with the path of the
// source.
#ifndef CODE_CUBIN_H
#define CODE_CUBIN_H

#include "base/map.h"

// Returns a digest of all its code. Unless `by_kernel` is null, it also adds each kernel's digest to the
// entry for the digest_string of its mangled name.
uint64_t cubin_digest(const char *path, map *by_kernel);

// A new, empty folder for a tool's files.
char *temporary_folder(const char *tool);

#endif

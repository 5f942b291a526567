// Variants from outside the backend's library: shared objects, and Python files.
#ifndef BACKENDS_PLUGINS_H
#define BACKENDS_PLUGINS_H

#include "backends/calls.h"

// Runs a Python file, which calls `add` for each of its peers, or for the one `function` if that is not null.
// Returns null, or what went wrong.
typedef const char *(*script_loader)(const char *path, const char *function, const char *like, bool on_gpu,
                                     void (*add)(const script *));

// Null unless the harness runs inside Python.
extern script_loader load_script;

// These two take the value of a --load. The second returns null unless that is FILE.py:FUNCTION.
bool is_script(const char *path);
const char *function_in(const char *path);

// Adds the variants of a file to the device's. Fails on a wrong ABI version or a name that is taken.
void device_load(device *on, const char *path);

// The same for a Python peer of ours. If it cannot be loaded, that is said, and it stays among the absent.
void device_load_if_possible(device *on, const char *path);

#endif

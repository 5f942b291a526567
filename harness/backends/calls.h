// Calling a variant, whether it is one of ours, a plugin, or a Python function.
#ifndef BACKENDS_CALLS_H
#define BACKENDS_CALLS_H

#include "backends/device.h"
#include "core/contract.h"

// What a Python peer sees of a problem. python/host/ mirrors the three structs of this file.
typedef struct script_problem {
  int64_t op, key, value, rows, n, descending, left_n, by_flags;
  int64_t segments; // -1 for rows
  int64_t k, unordered, config;
  const uint8_t *threshold; // null unless a partition selects the keys below it
} script_problem;

// One array of a call to a Python peer.
typedef struct script_array {
  const char *field; // its name in sortlab_buffers
  void *at;
  int64_t count, rows; // `rows` is -1 if the array has one dimension
  sortlab_key key;     // the type of its items, or 0 for values
} script_array;

// A peer written in Python.
typedef struct script {
  const char *name, *summary, *serves;
  const char *library; // null, or what it calls and its version
  sortlab_op op;
  uint32_t promises;
  sortlab_float_order float_order;
  uint32_t features;
  const sortlab_config *configs;
  void *context; // for the functions
  bool (*supports)(void *context, const script_problem *problem);
  // These two return null, or the traceback of an exception. The first sees only valid calls with at least
  // one item. The second is not timed, and moves results that the function has allocated into the output
  // buffers.
  const char *(*run)(void *context, const script_problem *problem, const script_array *arrays, int count,
                     void *stream, const char **path);
  const char *(*collect)(void *context);
} script;

// A variant is never offered another operation, or a feature that it has not opted in to.
bool call_supports(const registry_entry *entry, sortlab_problem problem);
size_t call_scratch_bytes(const registry_entry *entry, sortlab_problem problem);

// `build` is the entry's timed or its counting build.
sortlab_result call_run(const device *on, const registry_entry *entry, const sortlab_variant *build,
                        sortlab_problem problem, sortlab_buffers buffers, void *stream);

// Completes the runs so far. Returns null, or what went wrong.
const char *call_collect(const registry_entry *entry);

#endif

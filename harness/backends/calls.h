// Calling a variant, whether it is one of ours, a plugin from an earlier release, or a Python peer.
#ifndef BACKENDS_CALLS_H
#define BACKENDS_CALLS_H

#include "backends/device.h"
#include "core/contract.h"

// One array of a call to a Python peer. python/host/contract.py mirrors this struct and the next.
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
  void *context; // for the two functions
  bool (*supports)(void *context, const sortlab_problem *problem);
  // Sees only valid calls with at least one item. Returns the path, or null if the peer raised an exception.
  const char *(*run)(void *context, const sortlab_problem *problem, const script_array *arrays, int count,
                     void *stream);
} script;

// A variant is never offered another operation, or a feature that it has not opted in to.
bool call_supports(const registry_entry *entry, sortlab_problem problem);
size_t call_scratch_bytes(const registry_entry *entry, sortlab_problem problem);

// `build` is the entry's timed or its counting build.
sortlab_result call_run(const device *on, const registry_entry *entry, const sortlab_variant *build,
                        sortlab_problem problem, sortlab_buffers buffers, void *stream);

#endif

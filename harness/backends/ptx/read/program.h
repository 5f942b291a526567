// A kernel and the functions that it calls, decoded.
#ifndef PTX_PROGRAM_H
#define PTX_PROGRAM_H

#include "backends/ptx/read/module.h"

// Each shared array gets a stretch of addresses to itself, far larger than it is, so that no overrun lands in
// another. The first is the dynamic array. The highest bits of an address in another block of the cluster are
// that block's rank plus one.
enum {
  SHARED_STRIDE = 1 << 20,
  SHARED_MARGIN = SHARED_STRIDE / 2,
  MOST_SHARED_ARRAYS = 128,
  RANK_SHIFT = 27
};

typedef struct shared_array {
  token name;
  uint32_t address;
  size_t offset, bytes; // among the static arrays, as a GPU packs them
} shared_array;

typedef struct parameter {
  size_t offset, bytes; // in a frame, or among a kernel's arguments
} parameter;

typedef struct parameter_list {
  parameter *at, result;
  int count;
} parameter_list;

typedef struct routine {
  const definition *source;
  parameter_list parameters;
  int first, end;                     // its instructions
  int first_register, register_count; // its own, once the program is planned
  size_t frame_bytes;
} routine;

typedef struct call_site {
  int caller, callee; // routines; the callee is NOWHERE if the first input holds its address
  parameter_list arguments;
} call_site;

// The address of a function is this plus its place among the module's definitions.
#define FUNCTION_ADDRESSES ((uint64_t)0xF << 48)

typedef struct program {
  module *from;
  instruction *code;
  uint64_t (*constants)[LANES];
  routine *routines; // the kernel is the first
  call_site *calls;
  int *jump_lists; // for each brx, a count and then the targets
  shared_array *shared;
  int length, constant_count, routine_count, call_count, jump_count, shared_count;
  int register_count;
  size_t argument_bytes, static_shared_bytes;
  int most_threads, required_threads, fewest_blocks; // its launch bounds, or 0
  uint32_t cluster[3];                               // the size that it requires, or zeros
  bool reads_cluster_registers;
} program;

// Gives a module's variable a place in device memory, if it has none, and returns its address.
typedef uint64_t (*variable_placer)(module *m, definition *variable);

program program_decode(module *m, const definition *kernel, variable_placer place);

// Readies a program to run: finds where diverged lanes meet again, and lets registers share memory.
void program_plan(program *p);

// Frees the instructions, and keeps what a launch is checked against.
void program_drop_code(program *p);

#endif

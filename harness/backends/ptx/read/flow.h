// The control-flow graph of one routine.
#ifndef PTX_FLOW_H
#define PTX_FLOW_H

#include "backends/ptx/read/program.h"

typedef struct edges {
  int *to;
  int count;
} edges;

typedef struct basic_block {
  int first, end; // its instructions
  edges successors, predecessors;
} basic_block;

// The last block is empty, and follows every return. A trap leads nowhere.
typedef struct flow_graph {
  basic_block *blocks;
  int count;
  int *block_at; // of each instruction, counted from the routine's first
} flow_graph;

// Gives the routine's registers new numbers from `first_register` on. Those never live together share one.
void share_registers(program *p, routine *r, const flow_graph *g);

#endif

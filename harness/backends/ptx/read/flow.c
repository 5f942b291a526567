// Finding where the two sides of each branch meet again: at its immediate post-dominator.
#include "backends/ptx/read/flow.h"

#include "base/memory.h"

#include <stdlib.h>

static bool ends_block(const instruction *i) {
  return i->op == OP_BRA || i->op == OP_BRX || i->op == OP_RET || i->op == OP_EXIT || i->op == OP_TRAP;
}

static int targets_of(const program *p, const instruction *i, const int **targets) {
  *targets = i->op == OP_BRX ? &p->jump_lists[i->target + 1] : &i->target;
  return i->op == OP_BRX ? p->jump_lists[i->target] : i->op == OP_BRA;
}

static void connect(flow_graph *g, int from, int to) {
  APPEND(g->blocks[from].successors.to, g->blocks[from].successors.count, to);
  APPEND(g->blocks[to].predecessors.to, g->blocks[to].predecessors.count, from);
}

static flow_graph graph_of(const program *p, const routine *r) {
  const int length = r->end - r->first, *targets;
  flow_graph g = {.block_at = allocate_zeroed((size_t)length + 1, sizeof(int))};
  bool *starts = allocate_zeroed((size_t)length + 1, sizeof(bool));
  for (int pc = r->first; pc < r->end; ++pc) {
    starts[pc + 1 - r->first] |= ends_block(&p->code[pc]);
    for (int k = targets_of(p, &p->code[pc], &targets); k-- > 0;)
      starts[targets[k] - r->first] = true;
  }
  for (int at = 0; at <= length; ++at) {
    if (at == 0 || starts[at])
      APPEND(g.blocks, g.count, (basic_block){r->first + at});
    g.blocks[g.count - 1].end = r->first + at + (at < length);
    g.block_at[at] = g.count - 1;
  }
  free(starts);
  for (int b = 0; b < g.count - 1; ++b) {
    const instruction *last = &p->code[g.blocks[b].end - 1];
    for (int k = targets_of(p, last, &targets); k-- > 0;)
      connect(&g, b, g.block_at[targets[k] - r->first]);
    if (last->op == OP_RET || last->op == OP_EXIT)
      connect(&g, b, g.count - 1);
    if (!ends_block(last) || last->guard != NO_GUARD)
      connect(&g, b, b + 1);
  }
  return g;
}

// Lists the blocks that can return, in the post-order of a search backwards from the last. Returns their
// number.
static int order_backwards(const flow_graph *g, int *order) {
  int *path = allocate_zeroed((size_t)g->count, sizeof(int)),
      *tried = allocate_zeroed((size_t)g->count, sizeof(int));
  bool *seen = allocate_zeroed((size_t)g->count, sizeof(bool));
  int count = 0;
  path[0] = g->count - 1;
  for (int depth = 0; g->blocks && depth >= 0;) {
    const int b = path[depth];
    seen[b] = true;
    if (tried[b] == g->blocks[b].predecessors.count) {
      order[count++] = path[depth--];
      continue;
    }
    const int earlier = g->blocks[b].predecessors.to[tried[b]++];
    if (!seen[earlier])
      path[++depth] = earlier;
  }
  free(path);
  free(tried);
  free(seen);
  return count;
}

// By the algorithm of Cooper, Harvey and Kennedy.
static int *post_dominators(const flow_graph *g) {
  int *order = allocate_zeroed((size_t)g->count, sizeof(int)),
      *rank = allocate_zeroed((size_t)g->count, sizeof(int));
  int *meets_at = allocate_zeroed((size_t)g->count, sizeof(int));
  const int count = order_backwards(g, order);
  for (int b = 0; b < g->count; ++b)
    meets_at[b] = b == g->count - 1 ? b : NOWHERE;
  for (int k = 0; k < count; ++k)
    rank[order[k]] = k;
  for (bool changed = true; changed;) {
    changed = false;
    for (int k = count - 2; k >= 0; --k) {
      const edges *next = &g->blocks[order[k]].successors;
      int common = NOWHERE;
      for (int e = 0; e < next->count; ++e) {
        int other = next->to[e];
        if (meets_at[other] == NOWHERE)
          continue;
        common = common == NOWHERE ? other : common;
        while (common != other)
          if (rank[common] < rank[other])
            common = meets_at[common];
          else
            other = meets_at[other];
      }
      changed |= meets_at[order[k]] != common;
      meets_at[order[k]] = common;
    }
  }
  free(order);
  free(rank);
  return meets_at;
}

static void mark_joins(program *p, const routine *r, const flow_graph *g) {
  int *meets_at = post_dominators(g);
  for (int b = 0; b < g->count - 1; ++b)
    if (g->blocks[b].successors.count > 1 && meets_at[b] != NOWHERE && meets_at[b] != g->count - 1) {
      p->code[g->blocks[b].end - 1].join = g->blocks[meets_at[b]].first;
      p->code[g->blocks[meets_at[b]].first].is_join = true;
    }
  for (int pc = r->first; pc < r->end; ++pc)
    if (p->code[pc].op == OP_CALL) {
      p->code[pc].join = pc + 1;
      p->code[pc + 1].is_join = true;
    }
  free(meets_at);
}

void program_plan(program *p) {
  p->register_count = FIXED_REGISTERS;
  for (routine *r = p->routines; r < p->routines + p->routine_count; ++r) {
    if (r->first == r->end)
      continue;
    flow_graph g = graph_of(p, r);
    mark_joins(p, r, &g);
    r->first_register = p->register_count;
    share_registers(p, r, &g);
    p->register_count += r->register_count;
    for (int b = 0; b < g.count; ++b) {
      free(g.blocks[b].successors.to);
      free(g.blocks[b].predecessors.to);
    }
    free(g.blocks);
    free(g.block_at);
  }
}

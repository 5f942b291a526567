// PTX names a new register for nearly every value, and a warp's registers would outgrow the CPU's caches. So
// they share memory, by a linear scan over the stretches of code in which each is live.
#include "backends/ptx/read/flow.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct mention {
  int number, pc;
  bool overwrites; // in every lane that gets there, so that the old value is dead
  int *operand;
} mention;

typedef struct live_range {
  int first, last; // instructions
  const mention *mentions, *end;
} live_range;

static int compare_mentions(const void *a, const void *b) {
  const mention *x = a, *y = b;
  return x->number != y->number ? x->number - y->number
         : x->pc != y->pc       ? x->pc - y->pc
                                : x->overwrites - y->overwrites;
}

static int compare_starts(const void *a, const void *b) {
  const live_range *x = a, *y = b;
  return x->first != y->first ? x->first - y->first : x->mentions->number - y->mentions->number;
}

static void add_mentions(mention **list, int *count, int *operands, int operand_count, int pc,
                         bool overwrites) {
  for (int *operand = operands; operand < operands + operand_count; ++operand)
    if (*operand >= FIXED_REGISTERS)
      APPEND(*list, *count, (mention){*operand, pc, overwrites, operand});
}

static void widen(live_range *range, int pc) {
  range->first = pc < range->first ? pc : range->first;
  range->last = pc > range->last ? pc : range->last;
}

// For each block, the latest register that was found to be overwritten in it, or live on entry to it.
typedef struct block_marks {
  int overwritten, live;
} block_marks;

// From each read, walks backwards to the writes that it may see.
static void find_extent(live_range *range, const flow_graph *g, int first_pc, block_marks *marks,
                        int *pending) {
  const int number = range->mentions->number;
  int count = 0;
  for (const mention *m = range->mentions; m < range->end; ++m) {
    const int b = g->block_at[m->pc - first_pc];
    widen(range, m->pc);
    if (m->overwrites) {
      marks[b].overwritten = number;
    } else if (marks[b].overwritten != number && marks[b].live != number) {
      marks[b].live = number;
      pending[count++] = b;
    }
  }
  while (count > 0) {
    const basic_block *live = &g->blocks[pending[--count]];
    widen(range, live->first);
    for (int e = 0; e < live->predecessors.count; ++e) {
      const int b = live->predecessors.to[e];
      widen(range, g->blocks[b].end - 1);
      if (marks[b].overwritten != number && marks[b].live != number) {
        marks[b].live = number;
        pending[count++] = b;
      }
    }
  }
}

static void assign(routine *r, const live_range *ranges, int count) {
  int *busy_until = NULL;
  r->register_count = 0;
  for (const live_range *range = ranges; range < ranges + count; ++range) {
    int slot = 0;
    while (slot < r->register_count && busy_until[slot] >= range->first)
      ++slot;
    if (slot == r->register_count)
      APPEND(busy_until, r->register_count, 0);
    busy_until[slot] = range->last;
    for (const mention *m = range->mentions; m < range->end; ++m)
      *m->operand = r->first_register + slot;
  }
  free(busy_until);
}

void share_registers(program *p, routine *r, const flow_graph *g) {
  mention *mentions = NULL;
  int mention_count = 0, range_count = 0;
  for (int pc = r->first; pc < r->end; ++pc) {
    instruction *i = &p->code[pc];
    add_mentions(&mentions, &mention_count, &i->guard, 1, pc, false);
    add_mentions(&mentions, &mention_count, i->inputs, i->input_count, pc, false);
    add_mentions(&mentions, &mention_count, i->outputs, i->output_count, pc, i->guard == NO_GUARD);
  }
  if (mention_count == 0)
    return;
  qsort(mentions, (size_t)mention_count, sizeof(mention), compare_mentions);
  live_range *ranges = allocate_zeroed((size_t)mention_count, sizeof(live_range));
  block_marks *marks = allocate_zeroed((size_t)g->count, sizeof(block_marks));
  int *pending = allocate_zeroed((size_t)g->count, sizeof(int));
  for (const mention *first = mentions, *end = mentions; first < mentions + mention_count; first = end) {
    while (end < mentions + mention_count && end->number == first->number)
      ++end;
    ranges[range_count] = (live_range){first->pc, first->pc, first, end};
    find_extent(&ranges[range_count++], g, r->first, marks, pending);
  }
  qsort(ranges, (size_t)range_count, sizeof(live_range), compare_starts);
  assign(r, ranges, range_count);
  free(mentions);
  free(ranges);
  free(marks);
  free(pending);
}

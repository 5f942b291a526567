// A branch that junk decides. nvcc often turns a choice between two values into one, so if both sides only
// compute, it is no fault: whatever they compute becomes junk too.
#include "backends/ptx/run/faults.h"

enum { MOST_INSTRUCTIONS = 64 };

typedef struct region {
  const instruction *seen[MOST_INSTRUCTIONS];
  int count;
} region;

static bool is_harmless(const instruction *i) {
  return (i->op > OP_MISSING && i->op < OP_LD) || i->op == OP_BRA ||
         (i->op == OP_LD && i->space == SPACE_PARAM);
}

// Follows every path from `pc` to the join at `end`.
static bool only_computes(const instruction *code, int pc, int end, region *r) {
  while (pc != end) {
    const instruction *i = &code[pc];
    if (r->count == MOST_INSTRUCTIONS || !is_harmless(i))
      return false;
    r->seen[r->count++] = i;
    if (i->op == OP_BRA && i->guard != NO_GUARD && !only_computes(code, pc + 1, end, r))
      return false;
    pc = i->op == OP_BRA ? i->target : pc + 1;
  }
  return true;
}

static void run_to_join(warp *w, int pc, int end, uint32_t lane) {
  while (pc != end) {
    const instruction *i = &w->b->l->p->code[pc++];
    if (i->guard != NO_GUARD && (w->values[i->guard][lane] & 1) == i->guard_is_negated)
      continue;
    if (i->op == OP_BRA)
      pc = i->target;
    else
      (i->op == OP_LD ? run_load : run_computation)(w, i, 1U << lane);
  }
}

int run_doubtful_branch(warp *w, const instruction *i, uint32_t lanes) {
  const int end = i->op == OP_BRA ? i->join : w->pc + 1;
  const uint32_t line = w->doubt_lines[i->guard];
  region r = {0};
  if (end == NOWHERE || !only_computes(w->b->l->p->code, w->pc, end, &r))
    require_defined(w, i, i->guard, lanes, 1, "a branch");
  FOR_EACH_LANE (lane, lanes) {
    run_to_join(w, w->pc, end, lane);
    for (int n = 0; n < r.count; ++n)
      for (int k = 0; k < r.seen[n]->output_count; ++k) {
        const int out = r.seen[n]->outputs[k];
        set_register(w, out, lane, w->values[out][lane], ~(uint64_t)0);
        w->doubt_lines[out] = line;
      }
  }
  return end;
}

// Shuffles, votes, matches, reductions and __syncwarp. Lanes wait until all that their mask names have come
// to the same kind of instruction with the same mask, which may be at another place in the code.
#include "backends/ptx/run/compute.h"
#include "backends/ptx/run/faults.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct gathering {
  uint32_t members;
  const instruction *at[LANES];
  uint64_t inputs[3][LANES];
} gathering;

typedef struct outcome {
  uint64_t value[LANES], flag[LANES];
  uint32_t undefined; // lanes that shuffled from one that is no member
} outcome;

static uint32_t mask_of(const warp *w, const instruction *i, uint32_t lane) {
  return (uint32_t)values_of(w, i->inputs[i->input_count > 0 ? i->input_count - 1 : 0])[lane];
}

static void shuffle(const gathering *g, ptx_mode mode, outcome *out) {
  FOR_EACH_LANE (lane, g->members) {
    const int own = (int)lane, step = (int)(g->inputs[1][lane] & 31),
              segment = (int)(g->inputs[2][lane] >> 8 & 31);
    const int first = own & segment, limit = first | ((int)g->inputs[2][lane] & 31 & ~segment);
    const int wanted = mode == MODE_UP     ? own - step
                       : mode == MODE_DOWN ? own + step
                       : mode == MODE_BFLY ? own ^ step
                                           : first | (step & ~segment);
    const bool in_range = mode == MODE_UP ? wanted >= limit : wanted <= limit;
    const bool is_member = !in_range || g->members >> wanted & 1;
    out->value[lane] = g->inputs[0][in_range && is_member ? wanted : own];
    out->flag[lane] = in_range;
    out->undefined |= (uint32_t)!is_member << lane;
  }
}

static uint32_t lanes_with(const gathering *g, uint64_t value, int bits) {
  uint32_t found = 0;
  FOR_EACH_LANE (lane, g->members)
    found |= (uint32_t)(low_bits(g->inputs[0][lane] ^ value, bits) == 0) << lane;
  return found;
}

static uint64_t vote(const gathering *g, const instruction *i) {
  const uint32_t ayes = lanes_with(g, 1, 1);
  switch (i->mode) {
  case MODE_BALLOT: return ayes;
  case MODE_ALL: return ayes == g->members;
  case MODE_ANY: return ayes != 0;
  default: return ayes == 0 || ayes == g->members;
  }
}

static outcome resolve(const gathering *g) {
  const uint32_t leader = (uint32_t)__builtin_ctz(g->members);
  const instruction *i = g->at[leader];
  outcome out;
  out.undefined = 0;
  if (i->op == OP_SHFL) {
    shuffle(g, i->mode, &out);
    return out;
  }
  uint64_t common = i->op == OP_VOTE ? vote(g, i) : i->op == OP_REDUX ? g->inputs[0][leader] : leader;
  if (i->op == OP_MATCH && i->mode == MODE_ALL)
    common = lanes_with(g, g->inputs[0][leader], i->type.bits) == g->members ? g->members : 0;
  FOR_EACH_LANE (lane, i->op == OP_REDUX ? g->members & (g->members - 1) : 0)
    common = reduced(i, common, g->inputs[0][lane]);
  FOR_EACH_LANE (lane, g->members) {
    const bool is_own = i->op == OP_MATCH && i->mode == MODE_ANY;
    out.value[lane] = is_own ? lanes_with(g, g->inputs[0][lane], i->type.bits) : common;
    out.flag[lane] = i->op == OP_ELECT ? lane == leader : common != 0;
  }
  return out;
}

// A value from a lane that took no part is junk, like unwritten shared memory.
static void exchange(warp *w, gathering *g) {
  uint32_t doubt_line = 0;
  bool has_doubts = false;
  FOR_EACH_LANE (lane, g->members)
    for (int k = 0; k < 3; ++k) {
      const int operand = g->at[lane]->inputs[k];
      g->inputs[k][lane] = values_of(w, operand)[lane];
      if (doubtful_lanes_of(w, operand) >> lane & 1) {
        has_doubts = true;
        doubt_line = w->doubt_lines[operand];
      }
    }
  const outcome real = resolve(g);
  FOR_EACH_LANE (lane, has_doubts ? g->members : 0)
    for (int k = 0; k < 3; ++k)
      g->inputs[k][lane] ^= doubt_of(w, g->at[lane]->inputs[k], lane);
  outcome inverted;
  const outcome *other = &real;
  if (has_doubts) {
    inverted = resolve(g);
    other = &inverted;
  }
  FOR_EACH_LANE (lane, g->members) {
    const instruction *i = g->at[lane];
    const bool is_junk = real.undefined >> lane & 1;
    const uint64_t doubt = is_junk ? UINT32_MAX : real.value[lane] ^ other->value[lane];
    set_register(w, i->outputs[0], lane, real.value[lane], doubt);
    set_register(w, i->outputs[1], lane, real.flag[lane], real.flag[lane] ^ other->flag[lane]);
    if (doubt)
      w->doubt_lines[i->outputs[0]] = is_junk ? i->line | FROM_SHUFFLE : doubt_line;
  }
}

// Each member now follows the others, and whatever any of them followed.
static void count_sync(warp *w, uint32_t members) {
  if (!(w->live & ~members)) {
    free(w->synced);
    w->synced = NULL;
  } else if (!w->synced) {
    w->synced = allocate_zeroed(LANES, sizeof *w->synced);
    for (int k = 0; k < LANES * LANES; ++k)
      w->synced[k / LANES][k % LANES] = w->syncs;
  }
  w->syncs++;
  for (int other = 0; w->synced && other < LANES; ++other) {
    uint32_t latest = members >> other & 1 ? w->syncs : 0;
    FOR_EACH_LANE (lane, members)
      latest = w->synced[lane][other] > latest ? w->synced[lane][other] : latest;
    FOR_EACH_LANE (lane, members)
      w->synced[lane][other] = latest;
  }
}

static void complete(warp *w, gathering *g) {
  w->strayed &= ~g->members;
  if (g->at[__builtin_ctz(g->members)]->op != OP_WARP_SYNC) {
    exchange(w, g);
    return;
  }
  count_sync(w, g->members);
  w->sync_time = ++w->b->time;
  w->has_waited |= w->has_waited & g->members ? g->members : 0;
}

void settle_collectives(warp *w) {
  const instruction *code = w->b->l->p->code;
  for (uint32_t left = w->at_collective; left;) {
    const uint32_t leader = (uint32_t)__builtin_ctz(left);
    const instruction *i = &code[w->parked_at[leader]];
    const uint32_t mask = mask_of(w, i, leader);
    gathering g;
    g.members = 0;
    FOR_EACH_LANE (lane, left & mask) {
      g.at[lane] = &code[w->parked_at[lane]];
      const bool agrees =
          g.at[lane]->op == i->op && g.at[lane]->mode == i->mode && mask_of(w, g.at[lane], lane) == mask;
      g.members |= (uint32_t)agrees << lane;
    }
    left &= ~g.members;
    if (mask & w->strayed & ~w->live)
      fault(w, i, leader, "bad mask: %#x names lanes %#x, which skip the shuffle, vote or __syncwarp", mask,
            mask & w->strayed & ~w->live);
    if (g.members != (mask & w->live))
      continue;
    complete(w, &g);
    FOR_EACH_LANE (lane, g.members)
      w->parked_at[lane]++;
    w->at_collective &= ~g.members;
    w->ready |= g.members;
  }
}

// Lanes that are all here already need not be parked.
void run_collective(warp *w, const instruction *i, uint32_t lanes) {
  gathering g;
  bool are_all_here = true;
  const uint32_t first_mask = mask_of(w, i, (uint32_t)__builtin_ctz(lanes));
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t mask = mask_of(w, i, lane);
    if (!(mask >> lane & 1))
      fault(w, i, lane, "bad mask: %#x leaves out lane %u, which runs the shuffle, vote or __syncwarp", mask,
            lane);
    are_all_here &= mask == first_mask;
    g.at[lane] = i;
  }
  if (are_all_here && (first_mask & w->live) == lanes) {
    g.members = lanes;
    complete(w, &g);
  } else {
    park(w, lanes, w->pc - 1, &w->at_collective);
    settle_collectives(w);
  }
}

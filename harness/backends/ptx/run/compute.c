// Running a computation on a warp's values, and again on their doubts if they have any.
#include "backends/ptx/run/compute.h"

static computation *computation_of(const instruction *i) {
  const bool has_floats = is_float(i->type) || is_float(i->source_type);
  return has_floats && FLOAT_COMPUTATIONS[i->op] ? FLOAT_COMPUTATIONS[i->op] : INTEGER_COMPUTATIONS[i->op];
}

// Junk seldom equals a given number, and nor does its inverse. So where other junk could, it is tried
// instead.
static void try_equality(const warp *w, const instruction *i, operands *v, uint32_t lanes,
                         uint64_t (*inputs)[LANES]) {
  const uint64_t *a = values_of(w, i->inputs[0]), *b = values_of(w, i->inputs[1]);
  FOR_EACH_LANE (lane, lanes) {
    const uint64_t doubt = doubt_of(w, i->inputs[0], lane) | doubt_of(w, i->inputs[1], lane);
    const uint64_t gap = low_bits(a[lane] ^ b[lane], i->source_type.bits);
    inputs[0][lane] = gap && !(gap & ~doubt) ? v->in[1][lane] : v->in[0][lane];
  }
  v->in[0] = inputs[0];
}

// Comes before the real computation, whose outputs may be its inputs too.
static uint32_t compute_with_junk_inverted(const warp *w, const instruction *i, operands v, uint32_t lanes,
                                           uint64_t (*results)[LANES]) {
  uint64_t inputs[MAX_INPUTS][LANES];
  uint32_t line = 0;
  for (int k = 0; k < i->input_count; ++k)
    if (doubtful_lanes_of(w, i->inputs[k]) & lanes) {
      FOR_EACH_LANE (lane, lanes)
        inputs[k][lane] = v.in[k][lane] ^ doubt_of(w, i->inputs[k], lane);
      v.in[k] = inputs[k];
      line = w->doubt_lines[i->inputs[k]];
    }
  if (i->op == OP_SETP &&
      (i->comparison & ~IF_UNORDERED) == (i->comparison & IF_EQUAL ? IF_EQUAL : IF_LESS | IF_GREATER) &&
      !is_float(i->source_type))
    try_equality(w, i, &v, lanes, inputs);
  for (int k = 0; k < MAX_OUTPUTS; ++k)
    v.out[k] = results[k];
  computation_of(i)(i, &v, lanes);
  return line;
}

void run_computation(warp *w, const instruction *i, uint32_t lanes) {
  enum { INPUTS_OF_ANY = 5, OUTPUTS_OF_ANY = 2 }; // only a mov has more
  operands v;
  uint32_t doubtful = 0;
  for (int k = 0; k < INPUTS_OF_ANY || k < i->input_count; ++k) {
    v.in[k] = values_of(w, i->inputs[k]);
    doubtful |= doubtful_lanes_of(w, i->inputs[k]) & lanes;
  }
  for (int k = 0; k < OUTPUTS_OF_ANY || k < i->output_count; ++k)
    v.out[k] = w->values[i->outputs[k]];
  uint64_t inverted[MAX_OUTPUTS][LANES];
  const uint32_t line = doubtful ? compute_with_junk_inverted(w, i, v, doubtful, inverted) : 0;
  computation_of(i)(i, &v, lanes);
  for (int k = 0; k < i->output_count; ++k) {
    const int out = i->outputs[k];
    w->doubtful_lanes[out] &= ~lanes;
    FOR_EACH_LANE (lane, doubtful) {
      set_register(w, out, lane, v.out[k][lane], v.out[k][lane] ^ inverted[k][lane]);
      w->doubt_lines[out] = line;
    }
  }
}

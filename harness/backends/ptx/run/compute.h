// The instructions that compute registers from registers.
#ifndef PTX_COMPUTE_H
#define PTX_COMPUTE_H

#include "backends/ptx/run/machine.h"

// Each has a value for every lane. Outputs that the instruction does not name go to the sink.
typedef struct operands {
  uint64_t *out[MAX_OUTPUTS];
  const uint64_t *in[MAX_INPUTS];
} operands;

typedef void computation(const instruction *i, const operands *v, uint32_t lanes);

// Defines one whose result is an expression of the inputs a, b, c and d. A full warp gets a loop of its own,
// which the compiler can vectorise.
#define LANEWISE(name, expression)                                                                           \
  static inline uint64_t name##_of(const instruction *i, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {   \
    (void)i, (void)a, (void)b, (void)c, (void)d;                                                             \
    return expression;                                                                                       \
  }                                                                                                          \
  static void name(const instruction *restrict i, const operands *v, uint32_t lanes) {                       \
    uint64_t *out = v->out[0];                                                                               \
    const uint64_t *a = v->in[0], *b = v->in[1], *c = v->in[2], *d = v->in[3];                               \
    if (lanes != ALL_LANES) {                                                                                \
      FOR_EACH_LANE (lane, lanes)                                                                            \
        out[lane] = name##_of(i, a[lane], b[lane], c[lane], d[lane]);                                        \
      return;                                                                                                \
    }                                                                                                        \
    _Pragma("omp simd") for (int lane = 0; lane < LANES; ++lane) out[lane] =                                 \
        name##_of(i, a[lane], b[lane], c[lane], d[lane]);                                                    \
  }

// By opcode. The integers' also serve wherever the floats have none.
extern computation *const INTEGER_COMPUTATIONS[OP_COUNT], *const FLOAT_COMPUTATIONS[OP_COUNT];

// The outcome of comparing two integers of a type, as IF_LESS, IF_EQUAL or IF_GREATER.
static inline int integer_order(uint64_t a, uint64_t b, ptx_type type) {
  const uint64_t sign = (uint64_t)(type.kind == TYPE_SIGNED) << 63;
  const uint64_t x = (a << (64 - type.bits)) ^ sign, y = (b << (64 - type.bits)) ^ sign;
  return x < y ? IF_LESS : x == y ? IF_EQUAL : IF_GREATER;
}

// What setp and set make of a comparison and their third input.
static inline uint64_t combined(const instruction *i, bool holds, uint64_t c) {
  return i->mode == MODE_PLAIN ? holds
                               : (i->mode == MODE_AND  ? holds & c
                                  : i->mode == MODE_OR ? holds | c
                                                       : holds ^ c) &
                                     1;
}

// The step of an atomic operation or a warp reduction.
uint64_t reduced(const instruction *i, uint64_t old, uint64_t operand);
uint64_t float_sum(ptx_type type, uint64_t a, uint64_t b, bool flushes);

#endif

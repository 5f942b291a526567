// Floating point. Narrow types are computed as doubles and rounded once more, which gives the same bits as
// one rounding would, since a double has over twice their precision. Approximate instructions give the
// nearest result.
#include "backends/ptx/run/compute.h"

#include <fenv.h>
#include <math.h>

typedef struct format {
  int fraction_bits, least_exponent; // of a normal number
} format;

static inline format format_of(ptx_type t) {
  return t.bits == 64           ? (format){52, -1022}
         : t.bits == 32         ? (format){23, -126}
         : t.kind == TYPE_FLOAT ? (format){10, -14}
                                : (format){7, -126};
}

static inline uint64_t sign_of(ptx_type t) { return (uint64_t)1 << (t.bits - 1); }
static inline uint64_t infinity_of(ptx_type t) {
  return sign_of(t) - ((uint64_t)1 << format_of(t).fraction_bits);
}

static inline uint64_t flushed(uint64_t x, ptx_type t, bool flushes) {
  return flushes && !(x & infinity_of(t)) ? x & sign_of(t) : x;
}

static inline double as_double(uint64_t bits) {
  double x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline float as_float(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline double widened(uint64_t x, ptx_type t) {
  if (t.bits != 16 || t.kind == TYPE_BFLOAT)
    return t.bits == 64 ? as_double(x) : as_float((uint32_t)x << (32 - t.bits));
  const int exponent = (int)(x >> 10 & 31), fraction = (int)(x & 1023);
  const double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                      : exponent == 0 ? ldexp(fraction, -24)
                                      : ldexp(1024 + fraction, exponent - 25);
  return x & sign_of(t) ? -size : size;
}

// By the rounding mode that is in force.
static uint64_t narrowed_to_16_bits(long double x, ptx_type t) {
  const format f = format_of(t);
  const uint64_t sign = signbit(x) ? sign_of(t) : 0, infinity = infinity_of(t);
  if (x == 0 || isinf(x))
    return sign | (x == 0 ? 0 : infinity);
  const int exponent = ilogbl(x) > f.least_exponent ? ilogbl(x) : f.least_exponent;
  const uint64_t digits = (uint64_t)fabsl(nearbyintl(ldexpl(x, f.fraction_bits - exponent)));
  const uint64_t size = ((uint64_t)(exponent - f.least_exponent) << f.fraction_bits) + digits;
  const bool rounds_inward =
      fegetround() == FE_TOWARDZERO || fegetround() == (sign ? FE_UPWARD : FE_DOWNWARD);
  return sign | (size < infinity ? size : infinity - rounds_inward);
}

// Only doubles keep the payload of a NaN.
static inline uint64_t narrowed(double x, ptx_type t) {
  const float single = (float)x;
  uint64_t bits = 0;
  if (t.bits < 64 && isnan(x))
    return sign_of(t) - 1;
  if (t.bits == 16)
    return narrowed_to_16_bits(x, t);
  if (t.bits == 64)
    memcpy(&bits, &x, sizeof x);
  else
    memcpy(&bits, &single, sizeof single);
  return bits;
}

static inline double input(const instruction *i, uint64_t x, ptx_type t) {
  return widened(flushed(x, t, i->flags & FLAG_FTZ && (i->op != OP_CVT || t.bits == 32)), t);
}

static inline uint64_t output(const instruction *i, double x) {
  const double kept = !(i->flags & FLAG_SAT) ? x : x > 1 ? 1 : x > 0 ? x : 0;
  return flushed(narrowed(kept, i->type), i->type,
                 i->flags & FLAG_FTZ && (i->op != OP_CVT || i->type.bits == 32));
}

// -0 lies below +0.
static double extreme(const instruction *i, double a, double b) {
  if (isnan(a) || isnan(b))
    return i->flags & FLAG_NAN ? NAN : isnan(b) ? a : b;
  return (a < b || (a == b && signbit(a))) == (i->op == OP_MIN) ? a : b;
}

// The product is exact. An inexact sum is made odd, so that it cannot look like a tie when it is rounded
// again.
static double fused_for_16_bits(double a, double b, double c) {
  const double product = a * b, sum = product + c, from_c = sum - product;
  const double lost = (product - (sum - from_c)) + (c - from_c);
  const bool is_even = narrowed(sum, (ptx_type){TYPE_FLOAT, 64}) % 2 == 0;
  return isfinite(sum) && lost != 0 && is_even ? nextafter(sum, copysign(INFINITY, lost)) : sum;
}

static inline double exact_result(const instruction *i, double a, double b, double c) {
  switch (i->op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV: return a / b;
  case OP_MAD:
  case OP_FMA:
    return i->type.bits == 32   ? fmaf((float)a, (float)b, (float)c)
           : i->type.bits == 64 ? fma(a, b, c)
                                : fused_for_16_bits(a, b, c);
  case OP_ABS: return fabs(a);
  case OP_NEG: return -a;
  case OP_MIN:
  case OP_MAX: return extreme(i, i->input_count > 2 ? extreme(i, a, c) : a, b);
  case OP_SQRT: return sqrt(a);
  case OP_RCP: return 1 / a;
  case OP_RSQRT: return 1 / sqrt(a);
  case OP_EX2: return exp2(a);
  case OP_LG2: return log2(a);
  case OP_SIN: return sin(a);
  case OP_COS: return cos(a);
  default: return tanh(a);
  }
}

static inline uint64_t arithmetic_of_part(const instruction *i, uint64_t a, uint64_t b, uint64_t c) {
  return output(i, exact_result(i, input(i, a, i->type), input(i, b, i->type), input(i, c, i->type)));
}

static inline uint64_t arithmetic_of_whole(const instruction *i, uint64_t a, uint64_t b, uint64_t c) {
  const int half = i->type.bits % 64; // no pair has wider parts than 32 bits
  const uint64_t low = arithmetic_of_part(i, a, b, c);
  return i->type.is_pair ? low | arithmetic_of_part(i, a >> half, b >> half, c >> half) << half : low;
}

// A NaN gives 0, except that it gives only the top bit where a 64-bit type is involved.
static uint64_t as_integer(const instruction *i, double x) {
  const int magnitude_bits = i->type.bits - (i->type.kind == TYPE_SIGNED);
  const double limit = ldexp(1, magnitude_bits), least = i->type.kind == TYPE_SIGNED ? -limit : 0;
  if (isnan(x))
    return i->type.bits == 64 || i->source_type.bits == 64 ? extended(sign_of(i->type), i->type) : 0;
  x = nearbyint(x);
  return x >= limit ? low_bits(~(uint64_t)0, magnitude_bits)
         : x < 0    ? (uint64_t)(int64_t)fmax(x, least)
                    : (uint64_t)x;
}

static uint64_t from_integer(const instruction *i, uint64_t a) {
  const uint64_t bits = extended(a, i->source_type);
  const long double x = i->source_type.kind == TYPE_SIGNED ? (long double)(int64_t)bits : (long double)bits;
  if (i->type.bits == 16 && !(i->flags & FLAG_SAT))
    return narrowed_to_16_bits(x, i->type);
  return output(i, i->type.bits == 32 ? (double)(float)x : (double)x);
}

static uint64_t converted(const instruction *i, uint64_t a) {
  if (!is_float(i->source_type))
    return from_integer(i, a);
  const double x = input(i, a, i->source_type);
  return !is_float(i->type) ? as_integer(i, x) : output(i, i->flags & FLAG_TO_INTEGER ? nearbyint(x) : x);
}

static inline bool holds(const instruction *i, uint64_t a, uint64_t b) {
  if (!is_float(i->source_type))
    return i->comparison & integer_order(a, b, i->source_type);
  const double x = input(i, a, i->source_type), y = input(i, b, i->source_type);
  return i->comparison & (x < y ? IF_LESS : x == y ? IF_EQUAL : x > y ? IF_GREATER : IF_UNORDERED);
}

// True is 1.0 in a float, and all ones in an integer.
static uint64_t truth_values(const instruction *i, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t yes = is_float(i->type)        ? narrowed(1, i->type)
                       : i->source_type.is_pair ? 0xFFFF
                                                : ~(uint64_t)0;
  const uint64_t low = yes * combined(i, holds(i, a, b), c);
  return i->source_type.is_pair ? low | yes * combined(i, holds(i, a >> 16, b >> 16), c) << 16 : low;
}

// Zero counts as normal.
static bool is_of_class(const instruction *i, uint64_t a) {
  const double x = widened(a, i->type);
  const bool is_subnormal = x != 0 && !(a & infinity_of(i->type));
  switch (i->mode) {
  case MODE_FINITE: return isfinite(x);
  case MODE_INFINITE: return isinf(x);
  case MODE_NUMBER: return !isnan(x);
  case MODE_NOT_A_NUMBER: return isnan(x);
  case MODE_NORMAL: return isfinite(x) && !is_subnormal;
  default: return is_subnormal;
  }
}

LANEWISE(arithmetic, arithmetic_of_whole(i, a, b, c))
LANEWISE(conversion, i->type.is_pair ? converted(i, a) << i->type.bits | converted(i, b) : converted(i, a))
LANEWISE(set_truth, truth_values(i, a, b, c))
LANEWISE(copy_sign, (a & sign_of(i->type)) | (b & ~sign_of(i->type)))
LANEWISE(test_class, is_of_class(i, a))

static void rounded(const instruction *i, const operands *v, uint32_t lanes) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  // Called through a volatile pointer, so that the compiler cannot move the work past the changes of mode.
  computation *volatile const compute = i->op == OP_CVT ? conversion : arithmetic;
  if (i->rounding != ROUND_NEAREST)
    fesetround(modes[i->rounding]);
  compute(i, v, lanes);
  if (i->rounding != ROUND_NEAREST)
    fesetround(FE_TONEAREST);
}

// The second output is of the high halves of a pair, or else of the opposite comparison.
static void set_predicates(const instruction *i, const operands *v, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes) {
    const uint64_t a = v->in[0][lane], b = v->in[1][lane], c = v->in[2][lane];
    const bool outcome = holds(i, a, b);
    v->out[0][lane] = combined(i, outcome, c);
    v->out[1][lane] = combined(i, i->type.is_pair ? holds(i, a >> 16, b >> 16) : !outcome, c);
  }
}

// clang-format off
computation *const FLOAT_COMPUTATIONS[OP_COUNT] = {
    [OP_ADD] = rounded, [OP_SUB] = rounded, [OP_MUL] = rounded, [OP_MAD] = rounded, [OP_FMA] = rounded,
    [OP_DIV] = rounded, [OP_ABS] = rounded, [OP_NEG] = rounded, [OP_MIN] = rounded, [OP_MAX] = rounded,
    [OP_SQRT] = rounded, [OP_RCP] = rounded, [OP_RSQRT] = rounded, [OP_EX2] = rounded, [OP_LG2] = rounded,
    [OP_SIN] = rounded, [OP_COS] = rounded, [OP_TANH] = rounded, [OP_CVT] = rounded, [OP_SETP] = set_predicates,
    [OP_SET] = set_truth, [OP_COPYSIGN] = copy_sign, [OP_TESTP] = test_class};
// clang-format on

uint64_t float_sum(ptx_type type, uint64_t a, uint64_t b, bool flushes) {
  const instruction add = {OP_ADD, .type = type, .flags = flushes ? FLAG_FTZ : 0};
  return arithmetic_of_whole(&add, a, b, 0);
}

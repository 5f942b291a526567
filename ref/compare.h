// The order of keys, stated on the numbers that they stand for. It is inline for the loops over 2^28 keys.
#ifndef REF_COMPARE_H
#define REF_COMPARE_H

#include "items.h"

#include <math.h>

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

REF_INLINE double half_value(unsigned bits) {
  const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

REF_INLINE double float_value(ref_type type, const void *key) {
  if (type == REF_F16)
    return half_value((unsigned)key_bits(key, 2));
  if (type == REF_F64) {
    double value;
    memcpy(&value, key, sizeof value);
    return value;
  }
  const uint32_t bits = type == REF_BF16 ? (uint32_t)key_bits(key, 2) << 16 : (uint32_t)key_bits(key, 4);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

REF_INLINE __int128 integer_value(const ref_order *order, const void *key) {
  const unsigned __int128 bits = key_bits(key, order->width);
  if (order->type == REF_UNSIGNED || order->width == 16)
    return (__int128)bits;
  const int unused = 64 - 8 * order->width;
  return (int64_t)((uint64_t)bits << unused) >> unused;
}

// Sign and magnitude as one signed number, which orders floats of any kind by their bits.
REF_INLINE __int128 signed_magnitude(const void *key, int width) {
  const __int128 bits = (__int128)key_bits(key, width), sign = (__int128)1 << (8 * width - 1);
  return bits & sign ? sign - bits : bits;
}

REF_INLINE int compare_floats(const ref_order *order, const void *a, const void *b) {
  const double x = float_value(order->type, a), y = float_value(order->type, b);
  if (!isnan(x) && !isnan(y))
    return THREE_WAY(x, y);
  if (order->nans_by_bits)
    return THREE_WAY(signed_magnitude(a, order->width), signed_magnitude(b, order->width));
  return (isnan(x) != 0) - (isnan(y) != 0);
}

REF_INLINE unsigned __int128 bit_field(const ref_order *order, const void *key) {
  const int length = order->end_bit - order->begin_bit;
  if (length == 0)
    return 0;
  unsigned __int128 bits = key_bits(key, order->width);
  if (order->type == REF_SIGNED)
    bits ^= (unsigned __int128)1 << (8 * order->width - 1);
  return bits << (128 - order->end_bit) >> (128 - length);
}

REF_INLINE int compare_ascending(const ref_order *order, const void *a, const void *b) {
  if (order->compare)
    return order->compare(order->context, a, b);
  if (order->table)
    return THREE_WAY(order->table[key_bits(a, 4)], order->table[key_bits(b, 4)]);
  if (order->type >= REF_F16)
    return compare_floats(order, a, b);
  if (order->has_bit_range)
    return THREE_WAY(bit_field(order, a), bit_field(order, b));
  return THREE_WAY(integer_value(order, a), integer_value(order, b));
}

REF_INLINE int compare(const ref_order *order, const void *a, const void *b) {
  if (order->nans_always_last && order->type >= REF_F16 &&
      (isnan(float_value(order->type, a)) || isnan(float_value(order->type, b))))
    return compare_floats(order, a, b);
  return compare_ascending(order, order->descending ? b : a, order->descending ? a : b);
}

// Runs a statement with a private copy `own` of the order. For plain ascending keys of the usual types, that
// copy is a constant, and the compiler drops all tests of it from the statement's loops.
#define WITH_CONSTANT_ORDER(order, own, statement)                                                           \
  do {                                                                                                       \
    const bool is_plain = !(order)->descending && !(order)->has_bit_range && !(order)->table &&              \
                          !(order)->compare && !(order)->nans_by_bits && !(order)->nans_always_last;         \
    IF_ORDER_IS(order, REF_SIGNED, 1, own, statement)                                                        \
    IF_ORDER_IS(order, REF_SIGNED, 4, own, statement)                                                        \
    IF_ORDER_IS(order, REF_SIGNED, 8, own, statement)                                                        \
    IF_ORDER_IS(order, REF_UNSIGNED, 4, own, statement)                                                      \
    IF_ORDER_IS(order, REF_F32, 4, own, statement)                                                           \
    const ref_order own = *(order);                                                                          \
    statement;                                                                                               \
  } while (0)
#define IF_ORDER_IS(order, key_type, key_width, own, statement)                                              \
  if (is_plain && (order)->type == (key_type) && (order)->width == (key_width)) {                            \
    const ref_order own = {.type = (key_type), .width = (key_width)};                                        \
    statement;                                                                                               \
    break;                                                                                                   \
  }

#endif

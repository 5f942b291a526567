// Key orders and conversions, stated on the numbers that keys stand for.
#include "items.h"

#include <math.h>

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

static double half_value(unsigned bits) {
  const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

double ref_float_value(ref_type type, const void *key) {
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

__int128 ref_integer_value(const ref_order *order, const void *key) {
  const unsigned __int128 bits = key_bits(key, order->width);
  const int unused = 128 - 8 * order->width;
  return order->type == REF_SIGNED ? (__int128)(bits << unused) >> unused : (__int128)bits;
}

bool ref_is_nan(const ref_order *order, const void *key) {
  return order->type >= REF_F16 && isnan(ref_float_value(order->type, key));
}

// Sign and magnitude as one signed number, which orders floats of any kind by their bits.
static __int128 signed_magnitude(const void *key, int width) {
  const __int128 bits = (__int128)key_bits(key, width), sign = (__int128)1 << (8 * width - 1);
  return bits & sign ? sign - bits : bits;
}

static int compare_floats(const ref_order *order, const void *a, const void *b) {
  const double x = ref_float_value(order->type, a), y = ref_float_value(order->type, b);
  if (!isnan(x) && !isnan(y))
    return THREE_WAY(x, y);
  if (order->nans_by_bits)
    return THREE_WAY(signed_magnitude(a, order->width), signed_magnitude(b, order->width));
  return (isnan(x) != 0) - (isnan(y) != 0);
}

static unsigned __int128 bit_field(const ref_order *order, const void *key) {
  const int length = order->end_bit - order->begin_bit;
  if (length == 0)
    return 0;
  unsigned __int128 bits = key_bits(key, order->width);
  if (order->type == REF_SIGNED)
    bits ^= (unsigned __int128)1 << (8 * order->width - 1);
  return bits << (128 - order->end_bit) >> (128 - length);
}

static int compare_ascending(const ref_order *order, const void *a, const void *b) {
  if (order->table)
    return THREE_WAY(order->table[key_bits(a, 4)], order->table[key_bits(b, 4)]);
  if (order->type >= REF_F16)
    return compare_floats(order, a, b);
  if (order->has_bit_range)
    return THREE_WAY(bit_field(order, a), bit_field(order, b));
  return THREE_WAY(ref_integer_value(order, a), ref_integer_value(order, b));
}

int ref_compare(const ref_order *order, const void *a, const void *b) {
  return order->descending ? compare_ascending(order, b, a) : compare_ascending(order, a, b);
}

void ref_widen(const ref_order *from, const void *keys, const ref_order *to, void *out, int64_t count) {
#pragma omp parallel for if (count >= REF_PARALLEL_FROM)
  for (int64_t i = 0; i < count; ++i) {
    const char *key = (const char *)keys + i * from->width;
    char *wide = (char *)out + i * to->width;
    if (to->type == REF_F64) {
      const double value = ref_float_value(from->type, key);
      memcpy(wide, &value, sizeof value);
    } else {
      const __int128 value = ref_integer_value(from, key);
      copy_item(wide, &value, to->width);
    }
  }
}

// The order and the conversions of keys, for callers outside ref/.
#include "compare.h"

double ref_float_value(ref_type type, const void *key) { return float_value(type, key); }

__int128 ref_integer_value(const ref_order *order, const void *key) { return integer_value(order, key); }

bool ref_is_nan(const ref_order *order, const void *key) {
  return order->type >= REF_F16 && isnan(float_value(order->type, key));
}

bool ref_has_nan(const ref_order *order, const void *keys, int64_t count) {
  const ref_order own = *order;
  int found = 0;
#pragma omp parallel for reduction(| : found) firstprivate(own) if (count >= REF_PARALLEL_FROM)
  for (int64_t i = 0; i < count; ++i)
    found |= own.type >= REF_F16 && isnan(float_value(own.type, (const char *)keys + i * own.width));
  return found;
}

int ref_compare(const ref_order *order, const void *a, const void *b) { return compare(order, a, b); }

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

#include "data/keys.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const KEY_NAMES[] = {"same", "i8",   "u8",  "i16",  "u16", "i32", "u32",  "i64",
                                 "u64",  "i128", "f16", "bf16", "f32", "f64", "user", NULL};

ref_order key_order(sortlab_key type) {
  static const ref_type floats[] = {REF_F16, REF_BF16, REF_F32, REF_F64};
  if (type == SORTLAB_USER)
    return user_key_order();
  const ref_type integer = sortlab_key_is_unsigned(type) ? REF_UNSIGNED : REF_SIGNED;
  return (ref_order){.type = sortlab_key_is_float(type) ? floats[type - SORTLAB_F16] : integer,
                     .width = sortlab_key_bytes(type)};
}

static int fraction_bits(sortlab_key type) {
  static const int bits[] = {10, 7, 23, 52};
  return bits[type - SORTLAB_F16];
}

key_pattern key_infinity(sortlab_key type) {
  return ((key_pattern)1 << (8 * sortlab_key_bytes(type) - 1)) - ((key_pattern)1 << fraction_bits(type));
}

key_pattern key_from_double(sortlab_key type, double number) {
  key_pattern key = 0;
  if (type == SORTLAB_F64) {
    memcpy(&key, &number, sizeof number);
    return key;
  }
  if (type == SORTLAB_F32) {
    const float narrow = (float)number;
    memcpy(&key, &narrow, sizeof narrow);
    return key;
  }
  const int fraction = fraction_bits(type), lowest_exponent = 2 - (1 << (14 - fraction));
  key = key_infinity(type) + (isnan(number) != 0);
  if (isfinite(number)) {
    // The leading 1 of a normal number carries into the exponent field, and so does rounding up.
    const int exponent = number != 0 && ilogb(number) > lowest_exponent ? ilogb(number) : lowest_exponent;
    const key_pattern finite = ((key_pattern)(exponent - lowest_exponent) << fraction) +
                               (uint64_t)rint(ldexp(fabs(number), fraction - exponent));
    key = finite < key ? finite : key;
  }
  return key | (signbit(number) ? 0x8000 : 0);
}

static bool parse_float(sortlab_key type, const char *number, key_pattern *key, bool must_fit) {
  char *end;
  errno = 0;
  const double value = type == SORTLAB_F32 ? strtof(number, &end) : strtod(number, &end); // rounded once
  *key = key_from_double(type, value);
  const ref_order order = key_order(type);
  const bool overflowed = isinf(ref_float_value(order.type, key)) && (errno == ERANGE || !isinf(value));
  return end != number && !*end && !(overflowed && must_fit);
}

static bool append_digit(key_pattern *magnitude, int base, int digit) {
  return !__builtin_mul_overflow(*magnitude, base, magnitude) &&
         !__builtin_add_overflow(*magnitude, digit, magnitude);
}

static bool parse_hexadecimal(const char *digits, key_pattern *magnitude) {
  for (const char *c = digits; *c; ++c) {
    const int letter = tolower((unsigned char)*c);
    if (!isxdigit(letter) || !append_digit(magnitude, 16, isdigit(letter) ? letter - '0' : letter - 'a' + 10))
      return false;
  }
  return *digits != '\0';
}

// Moves the point by the exponent, without going through a double. The digits left behind it must be zeros.
static bool parse_whole_decimal(const char *number, key_pattern *magnitude) {
  enum { MOST_EXPONENT = 400 };
  static const char DIGITS[] = "0123456789";
  const long whole = (long)strspn(number, DIGITS);
  const char *fraction = number + whole + (number[whole] == '.');
  const long digits = whole + (long)strspn(fraction, DIGITS);
  const char *suffix = fraction + digits - whole;
  char *end = (char *)suffix;
  const long exponent = tolower((unsigned char)*suffix) == 'e' ? strtol(suffix + 1, &end, 10) : 0;
  if (digits == 0 || *end || end == suffix + 1 || exponent > MOST_EXPONENT || exponent < -MOST_EXPONENT)
    return false;
  for (long i = 0; i < digits || i < whole + exponent; ++i) {
    const int digit = i < whole ? number[i] - '0' : i < digits ? fraction[i - whole] - '0' : 0;
    if (i < whole + exponent ? !append_digit(magnitude, 10, digit) : digit != 0)
      return false;
  }
  return true;
}

bool key_parse(sortlab_key type, const char *number, key_pattern *key, bool must_fit) {
  if (sortlab_key_is_float(type))
    return parse_float(type, number, key, must_fit);
  const bool negative = *number == '-', is_signed = !sortlab_key_is_unsigned(type);
  const key_pattern highest = ~(key_pattern)0 >> (128 - 8 * sortlab_key_bytes(type) + is_signed);
  const key_pattern limit = !negative ? highest : is_signed ? highest + 1 : 0;
  const char *digits = number + (negative || *number == '+');
  key_pattern magnitude = 0;
  const bool is_integer = strncasecmp(digits, "0x", 2) == 0 ? parse_hexadecimal(digits + 2, &magnitude)
                                                            : parse_whole_decimal(digits, &magnitude);
  *key = negative ? -magnitude : magnitude;
  return is_integer && magnitude <= limit;
}

static void add_decimal(text *to, key_pattern magnitude) {
  if (magnitude >= 10)
    add_decimal(to, magnitude / 10);
  text_add(to, "%d", (int)(magnitude % 10));
}

void key_format(text *to, sortlab_key type, const void *key) {
  const ref_order order = key_order(type);
  if (type == SORTLAB_USER) {
    user_key_format(to, key);
    return;
  }
  if (sortlab_key_is_float(type)) {
    uint64_t bits = 0;
    memcpy(&bits, key, (size_t)order.width);
    text_add(to, "%.*g (0x%0*" PRIx64 ")", type == SORTLAB_F64 ? 17 : 9, ref_float_value(order.type, key),
             2 * order.width, bits);
    return;
  }
  const __int128 value = ref_integer_value(&order, key);
  text_add(to, "%s", value < 0 ? "-" : "");
  add_decimal(to, value < 0 ? -(key_pattern)value : (key_pattern)value);
}

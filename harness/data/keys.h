// Key types on the host: making keys from numbers, and showing them to people.
#ifndef DATA_KEYS_H
#define DATA_KEYS_H

#include "data/user_key.h"

// The bytes of a key, in the low end.
typedef unsigned __int128 key_pattern;

// Indexed by sortlab_key, and ended by null.
extern const char *const KEY_NAMES[];

static inline int key_bytes(sortlab_key type) {
  return type == SORTLAB_USER ? user_key->bytes : sortlab_key_bytes(type);
}

// The type that a distribution generates for keys of this type.
static inline sortlab_key generated_type(sortlab_key type) {
  return type == SORTLAB_USER ? SORTLAB_U64 : type;
}

static inline void key_store(array keys, int64_t i, key_pattern key) {
  switch (keys.width) {
  case 1: ((uint8_t *)keys.data)[i] = (uint8_t)key; break;
  case 2: ((uint16_t *)keys.data)[i] = (uint16_t)key; break;
  case 4: ((uint32_t *)keys.data)[i] = (uint32_t)key; break;
  case 8: ((uint64_t *)keys.data)[i] = (uint64_t)key; break;
  default: ((key_pattern *)keys.data)[i] = key;
  }
}

// The ascending order of a type.
ref_order key_order(sortlab_key type);

// For floats: the pattern of +inf, and that of a number rounded to nearest.
key_pattern key_infinity(sortlab_key type);
key_pattern key_from_double(sortlab_key type, double number);

// Reads a decimal or hexadecimal number. Returns false if it is none, or does not fit an integer type. An
// integer may be written as 4.98e+02 if that is exact. A number beyond a float type's range becomes infinite,
// unless it `must_fit`.
bool key_parse(sortlab_key type, const char *number, key_pattern *key, bool must_fit);

// Adds the value of a key; for a float also its bits, since those must be kept.
void key_format(text *to, sortlab_key type, const void *key);

#endif

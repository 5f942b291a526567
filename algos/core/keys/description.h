// What a plugin that was built with KEY=FILE tells the harness about that key.
#ifndef SORTLAB_CORE_KEYS_DESCRIPTION_H
#define SORTLAB_CORE_KEYS_DESCRIPTION_H

#include "sortlab.h"

// A number within a key. Its kind is NumPy's letter: i, u or f.
typedef struct sortlab_key_field {
  char kind;
  int bytes;
} sortlab_key_field;

typedef struct sortlab_key_description {
  const char *file;
  int bytes, alignment;
  uint8_t used_bits[SORTLAB_MOST_KEY_BYTES];        // those of padding are 0
  sortlab_key_field fields[SORTLAB_MOST_KEY_BYTES]; // in order; none if the key is no aggregate of numbers
  int field_count;

  // These two take keys at any alignment.
  bool (*less)(const void *a, const void *b);
  void (*make)(uint64_t bits, void *key);
} sortlab_key_description;

#endif

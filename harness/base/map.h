// A hash table from 64-bit keys to 64-bit values. Zeroed, it is empty.
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct map {
  struct map_entry *entries;
  size_t count, capacity;
} map;

// 0 if the key is absent.
uint64_t map_get(const map *m, uint64_t key);

// The place of a key's value, which starts as 0. It is valid until another key is added.
uint64_t *map_at(map *m, uint64_t key);

void map_free(map *m);

#endif

#include "base/map.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdbool.h>
#include <stdlib.h>

struct map_entry {
  uint64_t key, value;
  bool is_used;
};

static struct map_entry *find(const map *m, uint64_t key) {
  size_t slot = random_at(key, 0) & (m->capacity - 1);
  while (m->entries[slot].is_used && m->entries[slot].key != key)
    slot = (slot + 1) & (m->capacity - 1);
  return &m->entries[slot];
}

uint64_t map_get(const map *m, uint64_t key) { return m->count > 0 ? find(m, key)->value : 0; }

static void enlarge(map *m) {
  const size_t capacity = m->capacity ? 2 * m->capacity : 16;
  const map larger = {allocate_zeroed(capacity, sizeof(struct map_entry)), m->count, capacity};
  for (size_t i = 0; i < m->capacity; ++i)
    if (m->entries[i].is_used)
      *find(&larger, m->entries[i].key) = m->entries[i];
  free(m->entries);
  *m = larger;
}

uint64_t *map_at(map *m, uint64_t key) {
  if (2 * m->count >= m->capacity)
    enlarge(m);
  struct map_entry *entry = find(m, key);
  m->count += !entry->is_used;
  entry->key = key;
  entry->is_used = true;
  return &entry->value;
}

void map_free(map *m) {
  free(m->entries);
  *m = (map){0};
}

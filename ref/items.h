// Addressing and moving items whose widths are known only at run time.
#ifndef REF_ITEMS_H
#define REF_ITEMS_H

#include "ref.h"

#include <string.h>

#define REF_INLINE static inline __attribute__((always_inline))

// Below this many items, starting threads costs more than it saves.
enum { REF_PARALLEL_FROM = 1 << 16 };

// The switch turns the usual widths into single moves.
REF_INLINE void copy_item(void *to, const void *from, int width) {
  switch (width) {
  case 1: memcpy(to, from, 1); break;
  case 2: memcpy(to, from, 2); break;
  case 4: memcpy(to, from, 4); break;
  case 8: memcpy(to, from, 8); break;
  case 16: memcpy(to, from, 16); break;
  default: memcpy(to, from, (size_t)width);
  }
}

// The bytes of a key as a number. Like CUDA, this assumes a little-endian machine.
REF_INLINE unsigned __int128 key_bits(const void *key, int width) {
  if (width > 8) {
    unsigned __int128 wide;
    memcpy(&wide, key, sizeof wide);
    return wide;
  }
  uint8_t byte;
  uint16_t half;
  uint32_t word;
  uint64_t twice;
  switch (width) {
  case 1: memcpy(&byte, key, 1); return byte;
  case 2: memcpy(&half, key, 2); return half;
  case 4: memcpy(&word, key, 4); return word;
  default: memcpy(&twice, key, 8); return twice;
  }
}

static inline char *key_at(ref_items items, int key_width, int64_t i) {
  return (char *)items.keys + i * key_width;
}

REF_INLINE void move_item(int key_width, ref_items to, int64_t to_index, ref_items from, int64_t index) {
  copy_item(key_at(to, key_width, to_index), key_at(from, key_width, index), key_width);
  if (from.value_width > 0)
    copy_item((char *)to.values + to_index * from.value_width, (char *)from.values + index * from.value_width,
              from.value_width);
}

static inline ref_items slice(int key_width, ref_items items, int64_t begin, int64_t end) {
  if (begin > 0) {
    items.keys = key_at(items, key_width, begin);
    if (items.value_width > 0)
      items.values = (char *)items.values + begin * items.value_width;
  }
  items.count = end - begin;
  return items;
}

// The stable two-finger merge, on one thread.
void ref_merge_plain(const ref_order *order, ref_items left, ref_items right, ref_items out);

#endif

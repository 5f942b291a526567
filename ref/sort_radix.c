// The fast stable sort, on all cores. It splits by the most significant byte until a range fits the cache,
// sorts that by its next few bytes from the least significant up, and ends short ranges by insertion.
#include "items.h"

typedef unsigned __int128 u128;

enum {
  BUCKETS = 256,
  SHORT_RANGE = 32,
  CACHED_RANGE = 1 << 16,
  TASK_ITEMS = 1 << 14,
  SHARED_RANGE = 1 << 19,
  CHUNKS = 32
};

typedef struct sorter {
  ref_order order;
  ref_items sides[2]; // ranges move back and forth between these, and finish in the first
  u128 invert, keep;  // an ordinal is inverted in these bits, then cut down to those
  uint64_t infinity;
} sorter;

// An unsigned number that orders as the key does.
REF_INLINE u128 ordinal(const sorter *s, const void *key, int width) {
  if (width == 16)
    return (key_bits(key, width) ^ s->invert) & s->keep;
  uint64_t bits = (uint64_t)key_bits(key, width);
  if (s->order.table) {
    bits = s->order.table[bits];
  } else if (s->infinity) {
    const uint64_t zero = (uint64_t)1 << (8 * width - 1), magnitude = bits & (zero - 1);
    const uint64_t negative = -(bits >> (8 * width - 1));
    bits = zero + ((magnitude ^ negative) - negative);
    if (magnitude > s->infinity && !s->order.nans_by_bits)
      bits = s->order.nans_always_last && s->order.descending ? 0 : UINT64_MAX;
  }
  return (bits ^ (uint64_t)s->invert) & (uint64_t)s->keep;
}

REF_INLINE unsigned digit(const sorter *s, const char *key, int byte, int width, bool plain_integer) {
  if (plain_integer)
    return ((unsigned char)key[byte] ^ (unsigned)(s->invert >> 8 * byte)) & (unsigned)(s->keep >> 8 * byte) &
           255;
  return (uint64_t)ordinal(s, key, width) >> 8 * byte & 255;
}

// The usual widths of values get loops of their own, in which the width is a constant.
REF_INLINE void move_to_cursors(const sorter *s, ref_items from, ref_items to, int byte,
                                int64_t *restrict cursors, int width, bool plain_integer, int value_width) {
  from.value_width = value_width;
#pragma GCC unroll 4
  for (int64_t i = 0; i < from.count; ++i)
    move_item(width, to, cursors[digit(s, key_at(from, width, i), byte, width, plain_integer)]++, from, i);
}

REF_INLINE void visit_kind(const sorter *s, int side, int64_t begin, int64_t end, int byte,
                           int64_t *restrict cursors, bool move, int width, bool plain_integer) {
  const ref_items from = slice(width, s->sides[side], begin, end), to = s->sides[!side];
  if (!move) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < from.count; ++i)
      cursors[digit(s, key_at(from, width, i), byte, width, plain_integer)]++;
  } else if (from.value_width == 0) {
    move_to_cursors(s, from, to, byte, cursors, width, plain_integer, 0);
  } else if (from.value_width == 4) {
    move_to_cursors(s, from, to, byte, cursors, width, plain_integer, 4);
  } else {
    move_to_cursors(s, from, to, byte, cursors, width, plain_integer, from.value_width);
  }
}

// Counts the items of each bucket into `cursors`, or, if `move` is set, moves each to its cursor.
REF_INLINE void visit_width(const sorter *shared, int side, int64_t begin, int64_t end, int byte,
                            int64_t *cursors, bool move, int width) {
  const sorter s = *shared; // a local copy cannot alias the items, so it stays in registers
  if (s.infinity || s.order.table)
    visit_kind(&s, side, begin, end, byte, cursors, move, width, false);
  else
    visit_kind(&s, side, begin, end, byte, cursors, move, width, true);
}

static void visit(const sorter *s, int side, int64_t begin, int64_t end, int byte, int64_t *cursors,
                  bool move) {
  switch (s->order.width) {
  case 1: visit_width(s, side, begin, end, byte, cursors, move, 1); break;
  case 2: visit_width(s, side, begin, end, byte, cursors, move, 2); break;
  case 4: visit_width(s, side, begin, end, byte, cursors, move, 4); break;
  case 8: visit_width(s, side, begin, end, byte, cursors, move, 8); break;
  default: visit_width(s, side, begin, end, byte, cursors, move, 16);
  }
}

static void copy_range(const sorter *s, int side, int64_t begin, int64_t end) {
  if (end - begin >= SHARED_RANGE) {
#pragma omp taskloop grainsize(1)
    for (int c = 0; c < CHUNKS; ++c)
      copy_range(s, side, begin + (end - begin) * c / CHUNKS, begin + (end - begin) * (c + 1) / CHUNKS);
    return;
  }
  const ref_items from = slice(s->order.width, s->sides[side], begin, end);
  const ref_items to = slice(s->order.width, s->sides[!side], begin, end);
  memcpy(to.keys, from.keys, (size_t)(from.count * s->order.width));
  if (from.value_width > 0)
    memcpy(to.values, from.values, (size_t)(from.count * from.value_width));
}

static void insertion_sort(const sorter *s, int side, int64_t begin, int64_t end) {
  const int width = s->order.width, count = (int)(end - begin);
  u128 ordinals[SHORT_RANGE];
  int origins[SHORT_RANGE];
  if (side == 0)
    copy_range(s, side, begin, end);
  for (int i = 0; i < count; ++i) {
    const u128 number = ordinal(s, key_at(s->sides[1], width, begin + i), width);
    int place = i;
    for (; place > 0 && ordinals[place - 1] > number; --place) {
      ordinals[place] = ordinals[place - 1];
      origins[place] = origins[place - 1];
    }
    ordinals[place] = number;
    origins[place] = i;
  }
  for (int i = 0; i < count; ++i)
    move_item(width, s->sides[0], begin + i, s->sides[1], begin + origins[i]);
}

static void visit_chunks(const sorter *s, int side, int64_t begin, int64_t end, int byte, int chunks,
                         int64_t (*cursors)[BUCKETS], bool move) {
  if (chunks == 1) {
    visit(s, side, begin, end, byte, cursors[0], move);
    return;
  }
#pragma omp taskloop grainsize(1)
  for (int c = 0; c < chunks; ++c)
    visit(s, side, begin + (end - begin) * c / chunks, begin + (end - begin) * (c + 1) / chunks, byte,
          cursors[c], move);
}

// Groups a range by one byte, and returns the side that then holds it.
static int distribute(const sorter *s, int side, int64_t begin, int64_t end, int byte,
                      int64_t starts[BUCKETS + 1]) {
  const int chunks = end - begin >= SHARED_RANGE ? CHUNKS : 1;
  int64_t cursors[chunks][BUCKETS];
  memset(cursors, 0, sizeof cursors);
  visit_chunks(s, side, begin, end, byte, chunks, cursors, false);

  bool one_bucket = false;
  int64_t next = begin;
  for (int bucket = 0; bucket < BUCKETS; ++bucket) {
    starts[bucket] = next;
    for (int c = 0; c < chunks; ++c) {
      const int64_t count = cursors[c][bucket];
      cursors[c][bucket] = next;
      next += count;
    }
    one_bucket |= next - starts[bucket] == end - begin;
  }
  starts[BUCKETS] = end;
  if (one_bucket)
    return side;
  visit_chunks(s, side, begin, end, byte, chunks, cursors, true);
  return !side;
}

// The bits in which the ordinals of a range are not all alike.
REF_INLINE u128 differing_bits_of(const sorter *shared, ref_items items, int width) {
  const sorter s = *shared;
  const u128 first = ordinal(&s, items.keys, width);
  u128 differing = 0;
  for (int64_t i = 1; i < items.count; ++i)
    differing |= ordinal(&s, key_at(items, width, i), width) ^ first;
  return differing;
}

static u128 differing_bits(const sorter *s, int side, int64_t begin, int64_t end) {
  const int width = s->order.width;
  if (end - begin >= SHARED_RANGE) {
    u128 parts[CHUNKS], all = 0;
#pragma omp taskloop grainsize(1) shared(parts)
    for (int c = 0; c < CHUNKS; ++c) // each chunk shares an item with the next
      parts[c] = differing_bits(s, side, begin + (end - begin - 1) * c / CHUNKS,
                                begin + (end - begin - 1) * (c + 1) / CHUNKS + 1);
    for (int c = 0; c < CHUNKS; ++c)
      all |= parts[c];
    return all;
  }
  const ref_items items = slice(width, s->sides[side], begin, end);
  return width == 4   ? differing_bits_of(s, items, 4)
         : width == 8 ? differing_bits_of(s, items, 8)
                      : differing_bits_of(s, items, width);
}

// Moves down from `byte` to the first in which the keys differ, or to -1.
static int next_differing_byte(u128 differing, int byte) {
  while (byte >= 0 && (uint8_t)(differing >> 8 * byte) == 0)
    --byte;
  return byte;
}

static void sort_range(const sorter *s, int side, int64_t begin, int64_t end, int byte);

// Where the run of keys that agree with item `first` from `byte` up ends.
REF_INLINE int64_t end_of_run(const sorter *s, int64_t first, int64_t end, int byte, int width) {
  const u128 prefix = ordinal(s, key_at(s->sides[0], width, first), width) >> 8 * byte;
  int64_t last = first + 1;
  while (last < end && ordinal(s, key_at(s->sides[0], width, last), width) >> 8 * byte == prefix)
    ++last;
  return last;
}

// Takes enough bytes to tell most keys of the range apart, and then sorts each run that they leave tied.
static void sort_cached_range(const sorter *s, int side, int64_t begin, int64_t end, u128 differing) {
  enum { MOST_PASSES = 3 };
  const int wanted = end - begin > BUCKETS * BUCKETS / 8 ? MOST_PASSES : end - begin > BUCKETS / 4 ? 2 : 1;
  int bytes[MOST_PASSES], passes = 0, below = next_differing_byte(differing, s->order.width - 1);
  for (; passes < wanted && below >= 0; below = next_differing_byte(differing, below - 1))
    bytes[passes++] = below;
  int64_t starts[BUCKETS + 1];
  while (passes > 0)
    side = distribute(s, side, begin, end, bytes[--passes], starts);
  if (side == 1)
    copy_range(s, side, begin, end);
  for (int64_t first = begin, last; below >= 0 && first < end; first = last) {
    last = s->order.width == 8 ? end_of_run(s, first, end, below + 1, 8)
                               : end_of_run(s, first, end, below + 1, s->order.width);
    if (last - first > 1)
      sort_range(s, 0, first, last, below);
  }
}

// Sorts a range whose keys agree above `byte`.
static void sort_range(const sorter *s, int side, int64_t begin, int64_t end, int byte) {
  if (byte >= 0 && end - begin <= SHORT_RANGE) {
    insertion_sort(s, side, begin, end);
    return;
  }
  const u128 differing = byte > 0 ? differing_bits(s, side, begin, end) : byte == 0;
  byte = next_differing_byte(differing, byte);
  if (byte < 0) {
    if (side == 1)
      copy_range(s, side, begin, end);
    return;
  }
  if (end - begin <= CACHED_RANGE) {
    sort_cached_range(s, side, begin, end, differing);
    return;
  }
  int64_t starts[BUCKETS + 1];
  side = distribute(s, side, begin, end, byte, starts);
  for (int bucket = 0; bucket < BUCKETS;) {
    // Tiny neighbours are finished together: they are in order already, so they cost one call.
    const int64_t first = starts[bucket++];
    const bool tiny = starts[bucket] - first <= SHORT_RANGE;
    while (tiny && bucket < BUCKETS && starts[bucket + 1] - first <= SHORT_RANGE)
      ++bucket;
    const int64_t last = starts[bucket];
    if (last - first >= TASK_ITEMS) {
#pragma omp task
      sort_range(s, side, first, last, byte - 1);
      continue;
    }
    sort_range(s, side, first, last, byte - 1);
  }
}

static u128 low_bits(int count) { return count == 128 ? ~(u128)0 : ((u128)1 << count) - 1; }

void ref_sort_radix(const ref_order *order, ref_items items, ref_items spare, int64_t n) {
  static const uint64_t infinities[] = {
      [REF_F16] = 0x7C00, [REF_BF16] = 0x7F80, [REF_F32] = 0x7F800000, [REF_F64] = 0x7FF0000000000000};
  if (items.count == 0)
    return;
  const int bits = 8 * order->width;
  const sorter s = {
      .order = *order,
      .sides = {items, spare},
      .invert = (order->type == REF_SIGNED ? (u128)1 << (bits - 1) : 0) ^ (order->descending ? ~(u128)0 : 0),
      .keep = order->has_bit_range ? low_bits(order->end_bit) & ~low_bits(order->begin_bit) : low_bits(bits),
      .infinity = infinities[order->type]};
#pragma omp parallel if (items.count >= REF_PARALLEL_FROM)
#pragma omp for schedule(dynamic, TASK_ITEMS / n + 1)
  for (int64_t begin = 0; begin < items.count; begin += n)
    sort_range(&s, 0, begin, begin + n, order->width - 1);
}

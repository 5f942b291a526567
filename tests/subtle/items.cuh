// Keys and values of every type as one kind of item, so that a fault is a few lines that serve all types.
// Kernels here use the host's library, and so compile for the emulator only.
#pragma once

#include "core/order.cuh"
#include "core/variant.cuh"

#include <algorithm>
#include <cstring>
#include <vector>

namespace sortlab::subtle {

struct Item {
  u128 key, rank; // the key's bits, and a number that orders as the problem asks
  u64 value;      // for a record, its address
};
using Items = std::vector<Item>;

constexpr u32 PROMISES = SORTLAB_STABLE | SORTLAB_CAPTURABLE;
constexpr int VECTOR_BYTES = sizeof(Chunk);

inline bool serves_all(const Problem *) { return true; }

constexpr sortlab_variant described(const char *name, u32 promises = PROMISES) {
  return {.name = name, .summary = "a test of the suite", .serves = "every problem", .promises = promises};
}

inline u128 low_bits(int count) { return count > 0 ? ~u128(0) >> (128 - count) : 0; }
inline int past_vector(const void *at) { return int(uintptr_t(at) % VECTOR_BYTES); }
inline i64 length(const Items &items) { return i64(items.size()); }

inline u128 read_bits(const void *array, i64 index, int bytes) {
  u128 bits = 0;
  memcpy(&bits, static_cast<const char *>(array) + index * bytes, bytes);
  return bits;
}

inline u128 widened(u128 key, sortlab_key from, sortlab_key to) {
  if (from == to || sortlab_key_is_unsigned(from))
    return key;
  if (from == SORTLAB_F32) {
    float narrow;
    memcpy(&narrow, &key, sizeof narrow);
    const double wide = narrow;
    return read_bits(&wide, 0, sizeof wide);
  }
  const int bits = 8 * sortlab_key_bytes(from);
  return (key >> (bits - 1) ? key | ~low_bits(bits) : key) & low_bits(8 * sortlab_key_bytes(to));
}

struct ByRank {
  bool operator()(const Item &a, const Item &b) const { return a.rank < b.rank; }
};

// Items [begin, end), or as many of them as there are.
inline void sort_range(Items &items, i64 begin, i64 end) {
  std::stable_sort(items.begin() + minimum(begin, length(items)), items.begin() + minimum(end, length(items)),
                   ByRank());
}

inline bool is_in_order(const Items &items, i64 begin, i64 end) {
  return std::is_sorted(items.begin() + begin, items.begin() + minimum(end, length(items)), ByRank());
}

// What the three operations share: reading, ranking and writing items.
struct Call {
  Problem p;
  Buffers b;
  Order<u128, Kind::EITHER> order;
  int key_bytes, value_bytes;

  Call(const Problem &p, const Buffers &b)
      : p(p), b(b), order(decltype(order)::of(p)), key_bytes(sortlab_key_bytes(p.key)),
        value_bytes(sortlab_value_bytes(&p)) {}

  bool has_values() const { return value_bytes > 0; }
  bool has_records() const { return p.value == SORTLAB_VALUE_RECORD; }
  bool has_table() const { return p.comparator == SORTLAB_COMPARE_TABLE; }
  u128 magnitude(u128 key) const { return key & (order.sign - 1); }
  bool is_nan(u128 key) const { return order.has_floats() && magnitude(key) > order.infinity; }
  u128 rank(u128 key) const { return order.rank(has_table() ? b.table[key] : key); }
  void set_key(Item &item, u128 key) const { item = {key, rank(key), item.value}; }

  // Reads `count` items of one input from `first` on. Generated values count from `first_index`.
  Items load(bool right, i64 first, i64 count, i64 first_index) const {
    const sortlab_side side = sortlab_input_side(&p, right);
    const void *keys = right ? b.right_keys : b.keys_in, *values = right ? b.right_values : b.values_in;
    Items items(count);
    for (i64 i = 0; i < count; ++i) {
      Item &item = items[i];
      set_key(item, widened(read_bits(keys, first + i, sortlab_key_bytes(side.key)), side.key, p.key));
      if (has_records())
        item.value = uintptr_t(values) + (first + i) * value_bytes;
      else if (side.value_bytes > 0)
        item.value = u64(read_bits(values, first + i, side.value_bytes));
      else if (p.value == SORTLAB_VALUE_COUNTER)
        item.value = p.counter_start + u32(first_index + i) * p.counter_step;
      else
        item.value = first_index + i;
    }
    return items;
  }

  void write_keys(const Items &items, void *out, i64 first = 0) const {
    for (i64 i = 0; i < length(items); ++i)
      memcpy(static_cast<char *>(out) + (first + i) * key_bytes, &items[i].key, key_bytes);
  }

  // Writes at most `most_bytes` of each value.
  void write_values(const Items &items, void *out, i64 first = 0, int most_bytes = INT32_MAX) const {
    for (i64 i = 0; has_values() && i < length(items); ++i) {
      const void *from = &items[i].value;
      if (has_records())
        memcpy(&from, &items[i].value, sizeof from);
      memcpy(static_cast<char *>(out) + (first + i) * value_bytes, from, minimum(value_bytes, most_bytes));
    }
  }
};

} // namespace sortlab::subtle

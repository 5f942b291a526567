// What a kernel that sorts rows of fewer than 2^31 items, or the tiles of longer ones, is given.
#pragma once

#include "core/order.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"

namespace sortlab {

template <class Order>
struct RowJob {
  using Key = typename Order::Key;

  const void *keys_in;
  void *keys_out, *values_out;
  ValueSource values;
  i64 rows;
  int n, key_bytes; // keys in memory may be narrower than Key
  Order order;
  sortlab_tally *tally;

  RowJob(const Problem &p, const Buffers &b, Order order)
      : keys_in(b.keys_in), keys_out(b.keys_out), values_out(b.values_out), values(ValueSource::of(p, b)),
        rows(p.rows), n(int(p.n)), key_bytes(sortlab_key_width(&p)), order(order), tally(b.tally) {}

  // For kernels whose Key is exactly as wide as the keys.
  DEVICE const Key *in() const { return static_cast<const Key *>(keys_in); }
  DEVICE Key *out() const { return static_cast<Key *>(keys_out); }

  DEVICE bool keys_are_narrow() const { return IS_NUMBER<Key> && sizeof(Key) == 4 && key_bytes < 4; }

  DEVICE Key load(i64 i) const {
    if constexpr (IS_NUMBER<Key>)
      if (keys_are_narrow())
        return key_bytes == 1 ? static_cast<const u8 *>(keys_in)[i] : static_cast<const u16 *>(keys_in)[i];
    return in()[i];
  }

  // Writes the key that stood at `from` in a row, and its value, to `to` in the same row.
  DEVICE void store(i64 row_start, i64 to, i64 from, Key key) const {
    if constexpr (!IS_NUMBER<Key>)
      out()[row_start + to] = key; // NOLINT(bugprone-branch-clone): the later branches need a number
    else if (!keys_are_narrow())
      out()[row_start + to] = key;
    else if (key_bytes == 1)
      static_cast<u8 *>(keys_out)[row_start + to] = u8(key);
    else
      static_cast<u16 *>(keys_out)[row_start + to] = u16(key);
    values.move(values_out, row_start + to, row_start, from);
  }
};

// What all of our short-row sorts ask of a problem, beyond the length of its rows.
inline bool is_row_problem(const Problem &p, i64 rows_per_block = 1) {
  return p.comparator == SORTLAB_COMPARE_KEYS && p.rows / rows_per_block < INT32_MAX;
}

} // namespace sortlab

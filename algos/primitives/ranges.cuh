// The rows or segments of a problem, for kernels that take both.
#pragma once

#include "core/row_job.cuh"

namespace sortlab {

struct ItemRange {
  i64 begin, length;
};

struct Ranges {
  const void *offsets; // null for rows
  bool wide;
  i64 count, n;

  static Ranges of(const Problem &p, const Buffers &b) {
    return {sortlab_is_segmented(&p) ? b.offsets : nullptr, p.wide_offsets, sortlab_ranges(&p), p.n};
  }

  HOST_DEVICE i64 start(i64 i) const {
    if (!offsets)
      return i * n;
    return wide ? static_cast<const i64 *>(offsets)[i] : static_cast<const int32_t *>(offsets)[i];
  }

  // Past the last one, ranges are empty.
  DEVICE ItemRange operator[](i64 i) const {
    const i64 begin = start(minimum(i, count));
    return {begin, start(minimum(i + 1, count)) - begin};
  }
};

// What a kernel that sorts ranges is given.
template <class Order>
struct RangeJob : RowJob<Order> {
  Ranges ranges;

  RangeJob(const Problem &p, const Buffers &b, Order order)
      : RowJob<Order>(p, b, order), ranges(Ranges::of(p, b)) {}

  // Calls visit(keys_in, keys_out) with pointers to the keys as wide as they are in memory, so that a loop
  // need not test that.
  template <class Visit>
  DEVICE void with_stored_keys(Visit visit) const {
    const auto as = [&](auto key) {
      visit(static_cast<const decltype(key) *>(in_global_memory(this->keys_in)),
            static_cast<decltype(key) *>(in_global_memory(this->keys_out)));
    };
    if (!this->keys_are_narrow())
      as(typename Order::Key{});
    else if (this->key_bytes == 1)
      as(u8{});
    else
      as(u16{});
  }
};

} // namespace sortlab

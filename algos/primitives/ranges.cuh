// The rows or segments of a problem, for kernels that take both.
#pragma once

#include "core/row_job.cuh"

namespace sortlab {

struct ItemRange {
  i64 begin, length;
};

struct Ranges {
  SegmentOffsets offsets;
  i64 count, n;
  InputErrors errors;

  static Ranges of(const Problem &p, const Buffers &b) {
    return {SegmentOffsets::of(p, b), sortlab_ranges(&p), p.n, InputErrors::of(b)};
  }

  HOST_DEVICE i64 start(i64 i) const { return offsets.memory ? offsets[i] : i * n; }

  DEVICE bool are_bounds(i64 begin, i64 end) const { return (u64(begin) <= u64(end)) & (u64(end) <= u64(n)); }

  // Past the last one, ranges are empty. So is a segment with a bad offset, which is reported. The segments
  // on either side of it may then overlap.
  DEVICE ItemRange operator[](i64 i) const {
    const i64 first = minimum(i, count), next = minimum(i + 1, count), begin = start(first),
              end = start(next);
    if (!offsets.memory || are_bounds(begin, end))
      return {begin, end - begin};
    errors.report(SORTLAB_BAD_OFFSET, u64(begin) > u64(n) ? first : next);
    return {};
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

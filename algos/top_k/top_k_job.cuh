// What a top-k kernel is given, and how it writes its output.
#pragma once

#include "primitives/ranges.cuh"

namespace sortlab {

template <class Order>
struct TopKJob : RangeJob<Order> {
  i64 slots; // in the output, for each row or segment

  TopKJob(const Problem &p, const Buffers &b, Order order)
      : RangeJob<Order>(p, b, order), slots(sortlab_top_k_slots(&p)) {}

  // Writes the item at `position` of range `index` to a slot of its output.
  DEVICE void write_winner(i64 index, ItemRange range, i64 slot, i64 position) const {
    this->store(range.begin, index * slots + slot - range.begin, position,
                this->load(range.begin + position));
  }

  // The same, without reading the key again if its rank has all its bits. Those of zeros and NaNs do not.
  DEVICE void write_winner(i64 index, ItemRange range, i64 slot, i64 position,
                           typename Order::Rank rank) const {
    this->store(range.begin, index * slots + slot - range.begin, position,
                this->order.has_one_key(rank) ? this->order.key_of(rank)
                                              : this->load(range.begin + position));
  }

  // For the slots that a short segment leaves.
  DEVICE void write_filler(i64 index, i64 slot) const {
    static_assert(SORTLAB_FILLER_KEY_BYTE == 0 && SORTLAB_FILLER_VALUE_BYTE == 0xFF);
    const i64 to = index * slots + slot;
    const int words = this->values.bytes / 4;
    this->with_stored_keys([&](const auto *, auto *keys_out) { keys_out[to] = 0; });
    NO_UNROLL
    for (int word = 0; word < words; ++word)
      static_cast<u32 *>(this->values_out)[to * words + word] = ~0U;
  }
};

} // namespace sortlab

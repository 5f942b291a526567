// Gathering keys from scattered positions into a block's registers, and sorting them with a BinSorter.
#pragma once

#include "primitives/bin_sorter.cuh"

namespace sortlab {

// Nearly half of all float bit patterns are tiny numbers that real data lacks. That leaves an empty range of
// ranks on each side of zero, which would waste most of the bins. Shifting the ranks toward zero closes those
// gaps, keeps their order, and can be undone.
template <class Packing>
struct GapsAtZero {
  using Word = typename Packing::Word;
  using Rank = typename Packing::Rank;
  const Packing &packing;
  Rank zero = packing.order.rank(0), width = 0;

  DEVICE bool lie_within(Extent<Word> e) const {
    return packing.order.has_floats() && packing.rank_of(e.least) <= zero && zero <= packing.rank_of(e.most);
  }
  // For zero itself, this wraps around to the greatest number.
  DEVICE Rank room_before(Word word) const {
    return maximum(packing.rank_of(word), zero) - minimum(packing.rank_of(word), zero) - 1;
  }
  DEVICE Word toward_zero(Word word, Rank by) const {
    const Rank rank = packing.rank_of(word);
    return packing.join(rank > zero ? rank - by : rank < zero ? rank + by : rank, packing.tag_of(word));
  }
  DEVICE Word closed(Word word) const { return toward_zero(word, width); }
  DEVICE Word opened(Word word) const { return width == 0 ? word : toward_zero(word, -width); }
};

// Layout is any BinSorter with the same threads and items as the one that will sort them.
template <class Layout, class Key>
struct GatheredItems {
  static constexpr int ITEMS = Layout::ITEMS;

  int count;
  u32 positions[ITEMS];
  Key keys[ITEMS];

  template <class PositionAt, class Load>
  DEVICE GatheredItems(int count, PositionAt position_at, Load load) : count(count) {
    Layout::for_own(count, [&](int i, int slot) { positions[i] = position_at(slot); });
    Layout::for_own(count, [&](int i, int) { keys[i] = load(positions[i]); });
  }

  // Whether any of the block's keys cannot be recovered from its rank.
  template <class Order>
  DEVICE bool any_loses_bits(const Order &order) const {
    bool loses = false;
    Layout::for_own(count, [&](int i, int) { loses |= order.loses_bits(keys[i]); });
    return __syncthreads_or(loses);
  }

  // Calls emit(place, word) for each item.
  template <class Sorter, class Packing, class Emit>
  DEVICE void sort(Sorter &sorter, const Packing &packing, Emit emit) const {
    typename Packing::Word words[ITEMS];
    Layout::for_own(count, [&](int i, int) { words[i] = packing.pack(keys[i], positions[i]); });
    auto extent = sorter.prepare(words, count);
    GapsAtZero<Packing> gaps = {packing};
    if (gaps.lie_within(extent)) {
      SHARED(Key[Layout::THREADS / WARP], of_warps);
      Key room = ~Key(0);
      Layout::for_own(count, [&](int i, int) { room = minimum(room, gaps.room_before(words[i])); });
      gaps.width = block_least(room, of_warps);
      Layout::for_own(count, [&](int i, int) { words[i] = gaps.closed(words[i]); });
      extent = {gaps.closed(extent.least), gaps.closed(extent.most)};
    }
    sorter.sort(
        words, count, extent, [] {}, [&](int place, auto word) { emit(place, gaps.opened(word)); });
  }
};

} // namespace sortlab

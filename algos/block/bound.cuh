// A bound on items in the order of rank and then position, and quick tests of keys against it.
#pragma once

#include "core/order.cuh"

namespace sortlab {

// Whether a key's rank is below a limit, without computing the rank. That of a float takes so many integer
// instructions that a filter could not keep up with memory. It is for keys that are sorted by all their bits,
// and a limit from 1 to the greatest rank.
template <class Order>
struct RankTest {
  using Rank = typename Order::Rank;

  const Order &order;
  Rank limit;
  // In ascending order, the floats below a limit are one range of the positive bit patterns, which starts at
  // 0, and one of the negative ones. A descending order takes all other patterns.
  Rank positives = 0, first_negative = 0, negatives = 0;

  DEVICE RankTest(const Order &order, Rank limit) : order(order), limit(limit) {
    if constexpr (Order::IS_FLOAT) {
      const Rank end = order.flip ? order.mask - limit + 1 : limit, magnitudes = order.infinity + 1;
      const Rank too_small = end > order.sign ? 0 : minimum(order.sign - end + 1, magnitudes);
      positives = end > order.sign ? minimum(end - order.sign, magnitudes) : 0;
      first_negative = order.sign + too_small;
      negatives = magnitudes - too_small;
    }
  }

  DEVICE bool operator()(typename Order::Key key) const {
    if constexpr (Order::IS_FLOAT)
      return ((key < positives) | (Rank(key - first_negative) < negatives)) != (order.flip != 0);
    else
      return order.rank(key) < limit;
  }
};

template <class Rank>
struct Bound {
  Rank rank;
  u32 position;

  DEVICE static Bound none() { return {~Rank(0), ~0U}; }
  DEVICE bool admits(Rank other, u32 other_position) const {
    if constexpr (sizeof(Rank) == 4) // two instructions
      return (u64(other) << 32 | other_position) <= (u64(rank) << 32 | position);
    else
      return other < rank || (other == rank && other_position <= position);
  }

  // Calls visit(admits) with the cheapest admits(key, position) that serves the positions from `first` to
  // `last`. Most stretches admit all or none of the keys that tie with the bound.
  template <class Order, class Visit>
  DEVICE void with_test(const Order &order, u32 first, u32 last, Visit visit) const {
    if ((last <= position || first > position) && 0 < rank && rank < order.mask) {
      const RankTest<Order> is_below(order, rank + (last <= position));
      visit([&](typename Order::Key key, u32) { return is_below(key); });
    } else {
      visit([&](typename Order::Key key, u32 at) { return admits(order.rank(key), at); });
    }
  }
};

} // namespace sortlab

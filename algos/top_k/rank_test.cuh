// Whether a key's rank is below a limit, without computing the rank. That of a float takes so many integer
// instructions that a filter could not keep up with memory.
#pragma once

#include "core/order.cuh"

namespace sortlab {

// For keys that are sorted by all their bits, and a limit from 1 to the greatest rank.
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

} // namespace sortlab

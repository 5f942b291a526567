// Items as single unsigned words, for sorts that are not stable by themselves. A word is the key's rank, and
// where ties could be told apart, the item's position below that. No two such words are equal, so any order
// of words is the stable order of items.
#pragma once

#include "core/order.cuh"
#include "core/values.cuh"

#include <cmath>
#include <cstring>

namespace sortlab {

template <class To, class From>
DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class Order_, bool POSITIONS>
struct Packing {
  using Order = Order_;
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  using Word = std::conditional_t<!POSITIONS, Rank, std::conditional_t<sizeof(Rank) == 4, u64, u128>>;
  static constexpr bool HAS_POSITIONS = POSITIONS;
  static constexpr int RANK_BITS = 8 * sizeof(Rank);

  Order order;
  int position_shift; // moves a position to the top of its 32 bits, so that equal keys' words spread evenly
  bool keeps_all_bits;

  Packing(const sortlab_problem &p, Order order)
      : order(order), position_shift(32 - maximum(log2_ceil(p.n), 1)), keeps_all_bits(!p.has_bit_range) {}
  DEVICE explicit Packing(const Packing<Order, !POSITIONS> &other)
      : order(other.order), position_shift(other.position_shift), keeps_all_bits(other.keeps_all_bits) {}

  DEVICE Word join(Rank rank, u32 tag) const {
    if constexpr (POSITIONS)
      return Word(rank) << RANK_BITS | Rank(tag) << (RANK_BITS - 32);
    else
      return rank;
  }
  DEVICE Word pack(Key key, u32 position) const { return join(order.rank(key), position << position_shift); }
  DEVICE static Rank rank_of(Word word) { return Rank(word >> (POSITIONS ? RANK_BITS : 0)); }
  DEVICE static u32 tag_of(Word word) { return POSITIONS ? u32(Rank(word) >> (RANK_BITS - 32)) : 0; }
  DEVICE u32 position_of(Word word) const { return tag_of(word) >> position_shift; }

  // Recovers the key. If the rank has lost some of its bits (a bit range, a zero's sign or a NaN's payload),
  // it calls load(position) to read the key again.
  template <class Load>
  DEVICE Key key_of(Word word, Load load) const {
    const Rank bits = rank_of(word) ^ order.flip;
    if (POSITIONS && (!keeps_all_bits || (order.has_floats() && (bits == order.sign || bits == order.mask))))
      return load(position_of(word));
    return order.key_of(rank_of(word));
  }
};

template <class Word>
struct WordOrder {
  DEVICE Word rank(Word word) const { return word; }
  DEVICE bool less(Word a, Word b) const { return a < b; }
};

// A word that is only ever compared: by its rank, then its position.
template <class Rank>
struct ComparedWord {
  Rank rank;
  u32 tag;

  DEVICE static ComparedWord of(Rank rank, u32 position) { return {rank, position}; }
  DEVICE static ComparedWord last() { return {~Rank(0), ~0U}; }
  DEVICE u32 position() const { return tag; }
  DEVICE bool operator<(ComparedWord other) const {
    return rank != other.rank ? rank < other.rank : tag < other.tag;
  }
};

// For positions of up to 20 bits. As a double, the word is the integer 2^52 plus its rank and position. So
// where doubles are fast, words are compared and exchanged on that pipe, which is otherwise idle.
template <>
struct ComparedWord<u32> {
  static constexpr int POSITION_BITS = 20;
  static constexpr u64 TWO_TO_THE_52 = 0x4330000000000000;
  u64 bits;

  DEVICE static ComparedWord of(u32 rank, u32 position) {
    return {TWO_TO_THE_52 | u64(rank) << POSITION_BITS | position};
  }
  DEVICE static ComparedWord last() { return of(~0U, (1U << POSITION_BITS) - 1); }
  DEVICE u32 position() const { return u32(bits) % (1U << POSITION_BITS); }
  DEVICE bool operator<(ComparedWord other) const {
    return FAST_DOUBLES ? same_bits<double>(bits) < same_bits<double>(other.bits) : bits < other.bits;
  }
};

// Half the size, for ranks and positions of 16 bits.
template <>
struct ComparedWord<u16> {
  u32 bits;

  DEVICE static ComparedWord of(u32 rank, u32 position) { return {rank << 16 | position}; }
  DEVICE static ComparedWord last() { return {~0U}; }
  DEVICE u32 position() const { return u16(bits); }
  DEVICE bool operator<(ComparedWord other) const { return bits < other.bits; }
};

// Leaves the lesser word in `low`. Every double here is an integer below 2^53, so nothing is rounded.
template <class Rank>
DEVICE void put_in_order(ComparedWord<Rank> &low, ComparedWord<Rank> &high) {
  const ComparedWord<Rank> a = low, b = high;
  if constexpr (FAST_DOUBLES && std::is_same_v<Rank, u32>) {
    const double x = same_bits<double>(a), y = same_bits<double>(b), twice_excess = x - y + fabs(x - y);
    low.bits = same_bits<u64>(x - twice_excess * 0.5);
    high.bits = same_bits<u64>(y + twice_excess * 0.5);
  } else if constexpr (std::is_same_v<Rank, u16>) {
    low.bits = minimum(a.bits, b.bits);
    high.bits = (a.bits - low.bits) * opaque_one() + b.bits; // the maximum, on the idle FMA pipe
  } else {
    low = b < a ? b : a;
    high = b < a ? a : b;
  }
}

// Whether equal ranks may belong to items that differ.
inline bool ties_can_differ(const sortlab_problem &p) {
  return p.value != SORTLAB_VALUE_NONE || p.has_bit_range || sortlab_key_is_float(p.key);
}

template <bool POSITIONS, class Order>
Packing<Order, POSITIONS> packing_of(const sortlab_problem &p, Order order) {
  return {p, order};
}

// Calls visit(packing) for keys of up to 64 bits. Those of up to 32 are widened. Words have positions if
// there are values, or if `positions` says so, which may be std::false_type.
template <class AnyProblem, class Bool, class Visit>
auto with_packing(const AnyProblem &p, Bool positions, Visit visit) {
  return with_order_among<u32, u64>(p, [&](auto order) {
    return with_carried_value(p, [&](auto value) {
      constexpr bool HAS_VALUES = !std::is_same_v<decltype(value), NoValue>;
      if constexpr (!HAS_VALUES && std::is_same_v<Bool, bool>)
        if (positions)
          return visit(packing_of<true>(p, order));
      return visit(packing_of<HAS_VALUES>(p, order));
    });
  });
}

} // namespace sortlab

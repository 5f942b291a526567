// Key orders. Kernels work on a key's rank: an unsigned number that orders as the key does, with the type,
// direction and bit range folded in at run time. So one instantiation serves i32 and u32, up and down.
#pragma once

#include "core/keys/user.cuh"

namespace sortlab {

enum class Kind { INTEGER, FLOAT, EITHER };

template <class Key_, Kind KIND>
struct Order {
  using Key = Key_;
  using Rank = std::conditional_t<sizeof(Key) < 4, u32, Key>;

  static constexpr bool IS_FLOAT = KIND == Kind::FLOAT;

  Rank sign, infinity; // `infinity` is 0 for integers
  Rank flip, mask; // a rank is XORed with `flip` for its sign and direction, and cut to the bits of `mask`

  static Order of(const sortlab_problem &p) {
    // A variant's `supports` may ask for the order of keys that are too wide for it, before it refuses them.
    constexpr int WIDTH = 8 * sizeof(Rank);
    const int bits = minimum(8 * sortlab_key_bytes(p.key), WIDTH);
    const auto low_bits = [](int count) { return count ? ~Rank(0) >> maximum(WIDTH - count, 0) : 0; };
    constexpr int MANTISSA_BITS[] = {10, 7, 23, 52}; // of f16, bf16, f32 and f64
    const bool is_float = sortlab_key_is_float(p.key);
    Order order = {};
    order.sign = Rank(1) << (bits - 1);
    order.infinity = is_float ? order.sign - 1 - low_bits(MANTISSA_BITS[p.key - SORTLAB_F16]) : 0;
    order.flip =
        (is_float || sortlab_key_is_unsigned(p.key) ? 0 : order.sign) ^ (p.descending ? low_bits(bits) : 0);
    order.mask = p.has_bit_range ? low_bits(p.end_bit) & ~low_bits(p.begin_bit) : low_bits(bits);
    return order;
  }

  HOST_DEVICE bool has_floats() const {
    return KIND == Kind::FLOAT || (KIND == Kind::EITHER && infinity != 0);
  }

  // A float's rank is the middle of the range plus or minus its magnitude, so -0 and +0 get the same rank.
  // All NaNs get the highest.
  HOST_DEVICE Rank rank(Key key) const {
    Rank bits = key;
    if (has_floats()) {
      const Rank magnitude = bits & (sign - 1);
      bits = magnitude > infinity ? ~Rank(0) : bits & sign ? sign - magnitude : sign + magnitude;
    }
    return (bits ^ flip) & mask;
  }

  // Whether a float has the sign of `model`, and is neither zero nor NaN. Such keys order as their bits do,
  // or the reverse if negative, so for_keys_like can rank them as integers, which is cheaper.
  DEVICE bool is_plain_like(Key key, Key model) const {
    return Rank((key & (sign - 1)) - 1) < infinity && ((key ^ model) & sign) == 0;
  }
  DEVICE Order<Key, Kind::INTEGER> for_keys_like(Key model) const {
    return {sign, 0, model & sign ? ~flip : flip, mask};
  }

  // The inverse of rank(), for keys sorted by all their bits. Both zeros return as +0, and all NaNs as one.
  HOST_DEVICE Key key_of(Rank rank) const {
    const Rank bits = rank ^ flip;
    return Key(!has_floats() ? bits : bits >= sign ? bits - sign : (sign - bits) | sign);
  }

  // Whether only one key has this rank, if all bits are sorted. The zeros share a rank, and so do the NaNs.
  DEVICE bool has_one_key(Rank rank) const {
    return !has_floats() || ((rank ^ flip) != sign && (rank ^ flip) != mask);
  }

  // Whether key_of(rank(key)) may differ from the key: true of -0 and the NaNs.
  DEVICE bool loses_bits(Key key) const {
    return has_floats() && (key == sign || (key & (sign - 1)) > infinity);
  }

  // Calls visit(order) with an order whose type says integer or float, so that a loop need not test that.
  template <class Visit>
  DEVICE void settled(Visit visit) const {
    if (has_floats())
      visit(Order<Key, Kind::FLOAT>{sign, infinity, flip, mask});
    else
      visit(Order<Key, Kind::INTEGER>{sign, infinity, flip, mask});
  }

  HOST_DEVICE bool less(Rank a, Rank b) const { return a < b; }
};

// The costly comparator: keys index a table, and every comparison reads two entries of it. A key
// beyond the table reads its last entry, and check_table_keys reports it.
struct TableOrder {
  using Key = u32;
  using Rank = u32;
  static constexpr bool IS_FLOAT = false;

  const u32 *table;
  u32 flip, last;

  static TableOrder of(const sortlab_problem &p, const sortlab_buffers &b) {
    return {b.table, p.descending ? ~0U : 0, u32(minimum(p.table_entries - 1, UINT32_MAX))};
  }
  DEVICE u32 rank(u32 key) const { return key; }
  template <class Visit>
  DEVICE void settled(Visit visit) const {
    visit(*this);
  }
  DEVICE bool less(u32 a, u32 b) const {
    return (table[minimum(a, last)] ^ flip) < (table[minimum(b, last)] ^ flip);
  }
};

// Whether ranks order as numbers do, so that a kernel may do arithmetic on them in place of calling `less`.
template <class Order>
constexpr bool HAS_NUMERIC_RANKS = IS_NUMBER<typename Order::Rank> && !std::is_same_v<Order, TableOrder>;

#ifdef SORTLAB_USER_KEY // the functions below then have only the user's key to choose from

template <class..., class Visit>
auto with_order_among(const sortlab_problem &p, Visit visit) {
  return visit(UserOrder{{p.descending}});
}
template <class Visit>
auto with_exact_order(const sortlab_problem &p, Visit visit) {
  return with_order_among(p, visit);
}
template <class..., class Visit>
auto with_table_or_order(const sortlab_problem &p, const sortlab_buffers &, Visit visit) {
  return with_order_among(p, visit);
}

#else

// Calls visit(order) with the first of the types that is wide enough for the keys, or else the last. Integers
// and floats share an instantiation.
template <class Key, class... Wider, class Visit>
auto with_order_among(const sortlab_problem &p, Visit visit) {
  if constexpr (sizeof...(Wider) > 0)
    if (sortlab_key_bytes(p.key) > int(sizeof(Key)))
      return with_order_among<Wider...>(p, visit);
  constexpr Kind KIND = sizeof(Key) == 1 || sizeof(Key) == 16 ? Kind::INTEGER : Kind::EITHER;
  return visit(Order<Key, KIND>::of(p));
}

// Calls visit(order) with Key exactly as wide as the keys are.
template <class Visit>
auto with_exact_order(const sortlab_problem &p, Visit visit) {
  const bool is_float = sortlab_key_is_float(p.key);
  switch (sortlab_key_bytes(p.key)) {
  case 1: return visit(Order<u8, Kind::INTEGER>::of(p));
  case 2: return is_float ? visit(Order<u16, Kind::FLOAT>::of(p)) : visit(Order<u16, Kind::INTEGER>::of(p));
  case 4: return is_float ? visit(Order<u32, Kind::FLOAT>::of(p)) : visit(Order<u32, Kind::INTEGER>::of(p));
  case 8: return is_float ? visit(Order<u64, Kind::FLOAT>::of(p)) : visit(Order<u64, Kind::INTEGER>::of(p));
  default: return visit(Order<u128, Kind::INTEGER>::of(p));
  }
}

// For kernels that also take the table comparator. Without Keys, it gives the exact order.
template <class... Keys, class Visit>
auto with_table_or_order(const sortlab_problem &p, const sortlab_buffers &b, Visit visit) {
  if (p.comparator == SORTLAB_COMPARE_TABLE)
    return visit(TableOrder::of(p, b));
  if constexpr (sizeof...(Keys) > 0)
    return with_order_among<Keys...>(p, visit);
  else
    return with_exact_order(p, visit);
}

#endif

// For kernels that widen narrow keys to 32 bits as they load them.
template <class AnyProblem, class Visit>
auto with_widened_order(const AnyProblem &p, Visit visit) {
  return with_order_among<u32, u64, u128>(p, visit);
}

} // namespace sortlab

// Key orders. Kernels work on a key's rank: an unsigned number that orders as the key does, with the type,
// direction and bit range folded in at run time. So one instantiation serves i32 and u32, up and down.
#pragma once

#include "common/gpu.cuh"
#include "sortlab.h"

enum class Kind { INTEGER, FLOAT, EITHER };

template <class Key_, Kind KIND>
struct Order {
  using Key = Key_;
  using Rank = std::conditional_t<sizeof(Key) < 4, u32, Key>;

  static constexpr bool IS_FLOAT = KIND == Kind::FLOAT;

  Rank sign, infinity; // `infinity` is 0 for integers
  Rank flip, mask;

  static Order of(const sortlab_problem &p) {
    const int bits = 8 * sortlab_key_bytes(p.key);
    const auto low_bits = [](int count) { return count ? ~Rank(0) >> (8 * sizeof(Rank) - count) : 0; };
    const int fraction = p.key == SORTLAB_F16    ? 10
                         : p.key == SORTLAB_BF16 ? 7
                         : p.key == SORTLAB_F32  ? 23
                                                 : 52;
    const bool is_float = sortlab_key_is_float(p.key);
    Order order = {};
    order.sign = Rank(1) << (bits - 1);
    order.infinity = is_float ? order.sign - 1 - low_bits(fraction) : 0;
    order.flip =
        (is_float || sortlab_key_is_unsigned(p.key) ? 0 : order.sign) ^ (p.descending ? low_bits(bits) : 0);
    order.mask = p.has_bit_range ? low_bits(p.end_bit) & ~low_bits(p.begin_bit) : low_bits(bits);
    return order;
  }

  HOST_DEVICE bool has_floats() const {
    return KIND == Kind::FLOAT || (KIND == Kind::EITHER && infinity != 0);
  }

  // Floats count away from the middle by magnitude, which makes -0 and +0 meet. All NaNs take the top.
  HOST_DEVICE Rank rank(Key key) const {
    Rank bits = key;
    if (has_floats()) {
      const Rank magnitude = bits & (sign - 1);
      bits = magnitude > infinity ? ~Rank(0) : bits & sign ? sign - magnitude : sign + magnitude;
    }
    return (bits ^ flip) & mask;
  }

  // Floats of one sign, other than zeros and NaNs, order as their bits do, or the reverse if negative.
  // That is cheaper to rank, and holds for everything between two such keys.
  DEVICE bool is_plain_like(Key key, Key model) const {
    return Rank((key & (sign - 1)) - 1) < infinity && ((key ^ model) & sign) == 0;
  }
  DEVICE Order<Key, Kind::INTEGER> for_keys_like(Key model) const {
    return {sign, 0, model & sign ? ~flip : flip, mask};
  }

  // The way back, for keys sorted by all their bits. Both zeros return as +0, and all NaNs as one.
  HOST_DEVICE Key key_of(Rank rank) const {
    const Rank bits = rank ^ flip;
    return Key(!has_floats() ? bits : bits >= sign ? bits - sign : (sign - bits) | sign);
  }

  // The keys that may not come back that way: -0 and the NaNs.
  DEVICE bool loses_bits(Key key) const {
    return has_floats() && (key == sign || (key & (sign - 1)) > infinity);
  }

  // Calls visit(order) with the kind settled, for a loop that should not ask at every key.
  template <class Visit>
  DEVICE void settled(Visit visit) const {
    if (has_floats())
      visit(Order<Key, Kind::FLOAT>{sign, infinity, flip, mask});
    else
      visit(Order<Key, Kind::INTEGER>{sign, infinity, flip, mask});
  }

  HOST_DEVICE bool less(Rank a, Rank b) const { return a < b; }
};

// Calls visit(order) with keys of up to 32 bits widened to u32: three instantiations, for kernels that
// can choose the width of a load at run time.
template <class Visit>
auto with_widened_order(const sortlab_problem &p, Visit visit) {
  const int bytes = sortlab_key_bytes(p.key);
  if (bytes <= 4)
    return visit(Order<u32, Kind::EITHER>::of(p));
  return bytes == 8 ? visit(Order<u64, Kind::EITHER>::of(p)) : visit(Order<u128, Kind::INTEGER>::of(p));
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

// The costly comparator: keys index a table, and every comparison reads two entries of it.
struct TableOrder {
  using Key = u32;
  using Rank = u32;
  static constexpr bool IS_FLOAT = false;

  const u32 *table;
  u32 flip;

  static TableOrder of(const sortlab_problem &p, const sortlab_buffers &b) {
    return {b.table, p.descending ? ~0U : 0};
  }
  DEVICE u32 rank(u32 key) const { return key; }
  DEVICE bool less(u32 a, u32 b) const { return (table[a] ^ flip) < (table[b] ^ flip); }
};

// Counts one thread's comparisons, and adds them to the tally when it goes out of scope. In the timed build
// all of it compiles to nothing.
struct Counter {
  sortlab_tally *tally;
  u32 comparisons = 0, with_padding = 0;

  DEVICE explicit Counter(sortlab_tally *tally) : tally(tally) {}
  Counter(const Counter &) = delete;

  // Wraps the outcome of one comparison. `padding` says whether an operand was not input data.
  DEVICE bool operator()(bool outcome, bool padding = false) {
    if constexpr (COUNTING) {
      ++comparisons;
      with_padding += padding;
    }
    return outcome;
  }

  DEVICE ~Counter() {
    if (COUNTING && tally && comparisons > 0) {
      sortlab_tally &slot = tally[blockIdx.x % SORTLAB_TALLY_SLOTS];
      atomicAdd(&slot.comparisons, u64(comparisons));
      atomicAdd(&slot.padding_comparisons, u64(with_padding));
    }
  }
};

// The number of bits up to and including the highest that is set.
DEVICE int bit_length(u32 x) { return 32 - __clz(x); }
DEVICE int bit_length(u64 x) { return 64 - __clzll(x); }
DEVICE int bit_length(u128 x) { return x >> 64 ? 64 + bit_length(u64(x >> 64)) : bit_length(u64(x)); }

// The bits of a rank that a radix sort must look at.
inline int first_sorted_bit(const sortlab_problem &p) { return p.has_bit_range ? p.begin_bit : 0; }
inline int end_of_sorted_bits(const sortlab_problem &p) {
  return p.has_bit_range ? p.end_bit : 8 * sortlab_key_bytes(p.key);
}

constexpr int RADIX_BITS = 8, RADIX = 1 << RADIX_BITS;

inline int radix_passes(const sortlab_problem &p) {
  return ceil_div(end_of_sorted_bits(p) - first_sorted_bit(p), RADIX_BITS);
}

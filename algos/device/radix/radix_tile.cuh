// One tile of one pass of a global radix sort. The tile is first put in digit order in shared memory, so
// that each digit leaves as one contiguous run. The sorts differ only in how they learn where that run goes.
#pragma once

#include "core/digits.cuh"
#include "core/order.cuh"
#include "core/shapes.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"
#include "device/radix/interleaved.cuh"
#include "primitives/digit_ranker.cuh"

namespace sortlab {

template <class Order>
struct RadixPass {
  const typename Order::Key *keys_in;
  typename Order::Key *keys_out;
  ValueSource values;
  void *values_out;
  Order order;
  int bit;
  Interleaved pairs_in, pairs_out; // if set, these replace the separate arrays of keys and values

  // The same move, by a digit of another order of these keys.
  template <class Other>
  DEVICE RadixPass<Other> ordered_by(Other other, int its_bit) const {
    return {keys_in, keys_out, values, values_out, other, its_bit, pairs_in, pairs_out};
  }
};

// Value is NoValue, u32 or u64. Records go through the tile as their u32 positions.
template <class Order_, class Value_>
struct RadixTile {
  using Order = Order_;
  using Value = Value_;
  using Key = typename Order::Key;
  static constexpr bool PAIRS = !std::is_same_v<Value, NoValue>;
  static constexpr bool CAN_INTERLEAVE = sizeof(Key) == 4 && std::is_same_v<Value, u32>;
  static constexpr int ITEM_BYTES = maximum(int(sizeof(Key)), 4) + (PAIRS ? sizeof(Value) : 0);
  // Large tiles are faster: 32 items a thread, or as many as 64 registers and the shared memory hold.
  static constexpr int MOST_ITEMS = 32, BYTES_A_THREAD = ROOMY_SHARED_MEMORY ? 256 : 160;
  static constexpr int THREADS = RADIX, ITEMS = minimum(BYTES_A_THREAD / ITEM_BYTES, MOST_ITEMS);
  static constexpr int TILE = THREADS * ITEMS;
  static constexpr int BLOCKS_PER_SM = ITEM_BYTES == 4 ? 3 : 2;

  Key keys[TILE];
  Value values[PAIRS ? TILE : 1];
  DigitRanker<Shape<THREADS, ITEMS>, RADIX_BITS> ranker;
  i64 shifts[RADIX]; // from a digit's place in the tile to its place in the output

  // Loads a thread's items. Those past `count` are padding, and never reach the output.
  template <class T>
  DEVICE void load(const T *from, int count, T (&items)[ITEMS]) const {
    const T *own = from + ranker.slot(0);
    if (count == TILE) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        items[i] = own[i * ranker.GROUP];
    } else {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        items[i] = i * ranker.GROUP < count - ranker.slot(0) ? own[i * ranker.GROUP] : T();
    }
  }

  DEVICE void load_values(ValueSource source, i64 row_start, i64 first, int count,
                          Value (&items)[ITEMS]) const {
    if (source.stored && !source.is_record)
      return load(static_cast<const Value *>(source.stored) + row_start + first, count, items);
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      items[i] = source.counted<Value>((source.is_record ? 0 : first) + ranker.slot(i));
  }

  DEVICE void load_items(const RadixPass<Order> &pass, i64 row_start, i64 first, int count,
                         Key (&own_keys)[ITEMS], Value (&own_values)[ITEMS]) const {
    if constexpr (CAN_INTERLEAVE)
      if (pass.pairs_in) {
        const i64 begin = row_start + first;
        u64 pairs[ITEMS];
        if (pass.pairs_in.is_contiguous(begin, count)) {
          load(&pass.pairs_in[begin], count, pairs);
        } else {
          UNROLL
          for (int i = 0; i < ITEMS; ++i)
            pairs[i] = pass.pairs_in[begin + minimum(ranker.slot(i), count - 1)];
        }
        UNROLL
        for (int i = 0; i < ITEMS; ++i) {
          own_keys[i] = u32(pairs[i]);
          own_values[i] = u32(pairs[i] >> 32);
        }
        return;
      }
    load(pass.keys_in + row_start + first, count, own_keys);
    if constexpr (PAIRS)
      load_values(pass.values, row_start, first, count, own_values);
  }

  // Calls put(to, key, slot) for each item, with its place in the output.
  template <class Put>
  DEVICE void drain(const RadixPass<Order> &pass, int count, bool unrolled, Put put) const {
    const auto put_slot = [&](int slot) {
      const Key key = keys[slot];
      put(shifts[digit_of(pass.order, key, pass.bit)] + slot, key, slot);
    };
    if (unrolled && count == TILE) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        put_slot(i * THREADS + thread_index());
    } else {
      NO_UNROLL
      for (int slot = thread_index(); slot < count; slot += THREADS)
        put_slot(slot);
    }
  }

  DEVICE void write(const RadixPass<Order> &pass, i64 tile_start, int count) const {
    if constexpr (CAN_INTERLEAVE)
      if (pass.pairs_out)
        return drain(pass, count, true,
                     [&](i64 to, Key key, int slot) { pass.pairs_out[to] = u64(values[slot]) << 32 | key; });
    if constexpr (std::is_same_v<Value, u32>)
      if (pass.values.is_record)
        return drain(pass, count, false, [&](i64 to, Key key, int slot) {
          pass.keys_out[to] = key;
          pass.values.move(pass.values_out, to, tile_start, values[slot]);
        });
    drain(pass, count, true, [&](i64 to, Key key, [[maybe_unused]] int slot) {
      pass.keys_out[to] = key;
      if constexpr (PAIRS)
        static_cast<Value *>(pass.values_out)[to] = values[slot];
    });
  }

  // Moves tile `index` of a row of n. Thread d calls announce(size) as soon as it knows how many keys have
  // digit d. As late as possible it calls locate(size), which returns where in the row the first of them
  // goes.
  template <class Announce, class Locate>
  DEVICE void scatter(const RadixPass<Order> &pass, i64 row_start, i64 n, i64 index, Announce announce,
                      Locate locate) {
    const i64 first = index * TILE;
    const int count = int(minimum(n - first, TILE));
    Key own_keys[ITEMS];
    Value own_values[ITEMS];
    load_items(pass, row_start, first, count, own_keys, own_values);
    ranker.clear();

    // Extract the digits, and pack them four to a register. Padding gets the largest digit, so it sorts last.
    u32 digits[ceil_div(ITEMS, 4)] = {};
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      digits[i / 4] += digit_of(pass.order, own_keys[i], pass.bit) << i % 4 * RADIX_BITS;
    if (count < TILE) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        digits[i / 4] |= ranker.slot(i) < count ? 0 : (RADIX - 1U) << i % 4 * RADIX_BITS;
    }
    const auto digit = [&](int i) { return (digits[i / 4] >> i % 4 * RADIX_BITS) % RADIX; };

    // Count and scan the digits.
    const u32 padding = thread_index() == RADIX - 1 ? TILE - count : 0;
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      ranker.count(digit(i));
    const auto bucket = ranker.scan([&](u32 size) { announce(size - padding); });
    UNROLL
    for (u32 &four : digits)
      four *= opaque_one(); // or the compiler keeps every counter's address, and spills

    // Put the items in digit order in shared memory.
    if (warp_index() * WARP * ITEMS < count)
      ranker.place_all(digit, [&](int i, u32 place) {
        keys[place] = own_keys[i];
        if constexpr (PAIRS)
          values[place] = own_values[i];
      });

    // Write each digit's run to its place in the output.
    const i64 destination = locate(bucket.size - padding);
    shifts[threadIdx.x] = row_start + destination - bucket.start;
    __syncthreads();
    write(pass, row_start + first, count);
  }
};

// Calls visit(TypeOf<RadixTile<...>>, order) for the problem's types.
template <class AnyProblem, class Visit>
static auto with_radix_tile(const AnyProblem &p, Visit visit) {
  return with_exact_order(p, [&](auto order) {
    using Order = decltype(order);
    return with_carried_value(
        p, [&](auto value) { return visit(TypeOf<RadixTile<Order, decltype(value)>>{}, order); });
  });
}

static inline i64 radix_tiles_per_row(const Problem &p) {
  return with_radix_tile(p, [&](auto tile, auto) { return ceil_div(p.n, decltype(tile)::type::TILE); });
}

static inline bool is_radix_problem(const Problem &p) {
  return p.config <= 1 && p.comparator == SORTLAB_COMPARE_KEYS &&
         p.rows * radix_tiles_per_row(p) <= INT32_MAX;
}

constexpr int64_t RADIX_EDGES[] = {RadixTile<Order<u32, Kind::INTEGER>, NoValue>::TILE,
                                   RadixTile<Order<u64, Kind::INTEGER>, u32>::TILE, 0};

} // namespace sortlab

// One tile of a merge: both runs' shares are staged in shared memory, each thread merges a consecutive
// piece in registers, and the tile leaves in order. Values follow by position.
#pragma once

#include "core/counting.cuh"
#include "device/merge/sorted_runs.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/staging.cuh"

namespace sortlab {

struct TileJob {
  Share left, right;
  i64 out;         // where the tile starts in the output
  sortlab_key key; // of the output
  int value_bytes; // likewise
  u32 *value_tile; // room for the tile's stored values
  bool value_tile_is_shared;
};

template <class Shape, class Order, bool VALUES>
struct alignas(Chunk) MergeTile {
  using Key = typename Order::Key;
  static constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS, TILE = Shape::TILE;
  // Room to align each of the two runs, and to read the last chunk whole.
  static constexpr int SLACK = 3 * sizeof(Chunk) / sizeof(Key);

  Key keys[TILE + ITEMS + SLACK];
  u16 origins[VALUES ? TILE : 1]; // counted through the left share, then the right
  u16 left_cursors[THREADS];      // where each thread ended in the left share
  i64 splits[2];

  DEVICE static Key *stage_keys(Key *to, const MergeInput &in, Share share, sortlab_key output,
                                int edge_warp) {
    if (share.count == 0)
      return to;
    if (in.key == output)
      return stage_in<THREADS, Unrolling::LIGHT>(to, static_cast<const Key *>(in.keys) + share.first,
                                                 share.count, edge_warp);
    NO_UNROLL
    for (int i = thread_index(); i < share.count; i += THREADS)
      to[i] = read_key<Key>(in, output, share.first + i);
    return to;
  }

  DEVICE static u32 *stage_values(u32 *to, ValueSource from, Share share, bool shared, int edge_warp) {
    const int words = from.bytes / 4;
    const u32 *first = static_cast<const u32 *>(from.stored) + share.first * words;
    if (shared)
      return stage_in<THREADS, Unrolling::LIGHT>(to, first, share.count * words, edge_warp);
    for (int i = thread_index(); i < share.count * words; i += THREADS)
      to[i] = first[i];
    return to;
  }

  // Word by word, so that the writes are coalesced however wide a value is. A u32 widens with a zero.
  DEVICE void write_stored_values(const MergeJob &job, const TileJob &tile, const u32 *left,
                                  const u32 *right) const {
    const unsigned words = tile.value_bytes / 4, total = (tile.left.count + tile.right.count) * words;
    u32 *out = static_cast<u32 *>(job.values_out) + tile.out * words;
    for (unsigned i = threadIdx.x; i < total; i += THREADS) {
      const unsigned item = words <= 2 ? i >> (words - 1) : i / words, word = i - item * words;
      const bool from_right = origins[item] >= tile.left.count;
      const unsigned own_words = (from_right ? job.right : job.left).values.bytes / 4;
      const u32 *value = from_right ? right + (origins[item] - tile.left.count) * own_words
                                    : left + origins[item] * own_words;
      out[i] = word < own_words ? value[word] : 0;
    }
  }

  DEVICE void write_counted_values(const MergeJob &job, const TileJob &tile) const {
    for (int i = thread_index(); i < tile.left.count + tile.right.count; i += THREADS) {
      const int past_left = origins[i] - tile.left.count;
      job.left.values.move(job.values_out, tile.out + i, 0,
                           past_left < 0 ? tile.left.first + origins[i]
                                         : job.run + tile.right.first + past_left);
    }
  }

  // The runs are sorted, so their four ends tell whether their floats can be compared as integers.
  template <class Visit>
  DEVICE void with_cheapest_order(const Order &order, Runs runs, Visit visit) const {
    if constexpr (Order::IS_FLOAT) {
      const Key model = keys[runs.left < runs.left_end ? runs.left : runs.right];
      const auto is_plain = [&](int begin, int end) {
        return begin == end ||
               (order.is_plain_like(keys[begin], model) && order.is_plain_like(keys[end - 1], model));
      };
      if (is_plain(runs.left, runs.left_end) && is_plain(runs.right, runs.right_end))
        visit(order.for_keys_like(model));
      else
        visit(order);
    } else {
      visit(order);
    }
  }

  // What a thread has learnt about the order of the tile's output.
  struct Findings {
    bool descends = false, has_seen_own_keys = false;
  };

  // Each thread merges its piece into registers, and writes it back to the start of `keys`. If `checks`, it
  // finds whether the piece joins on to the one before, and where that is cheap also whether it is in order.
  DEVICE Findings merge_shares(Runs runs, bool checks, const Order &order, Counter &count) {
    const int left_count = runs.left_end - runs.left, items = left_count + runs.right_end - runs.right;
    const int first = thread_index() * ITEMS;
    const auto left_before = [&](int i, int from) { // the items that were taken from the left before item i
      return from < runs.right ? from - runs.left : first + i - (from - runs.right);
    };
    Key own[ITEMS] = {};
    int left_start = 0;
    Findings found;
    if (first < items)
      with_cheapest_order(order, runs, [&](const auto &cheapest) {
        merge_share<ITEMS>(keys, runs, first, cheapest, count, INT32_MAX, [&](int i, Key key, int from) {
          own[i] = key;
          if (i == 0)
            left_start = left_before(i, from);
          if (i == ITEMS - 1)
            left_cursors[threadIdx.x] = u16(left_before(i, from) + (from < runs.right));
          if constexpr (VALUES)
            origins[first + i] = u16(from < runs.right ? from - runs.left : from - runs.right + left_count);
        });
        if (!cheapest.IS_FLOAT && checks && items == TILE) {
          found.has_seen_own_keys = true;
          UNROLL
          for (int i = 1; i < ITEMS; ++i)
            found.descends |= cheapest.less(cheapest.rank(own[i]), cheapest.rank(own[i - 1]));
          // The order of the bits is that of floats only between two plain ones.
          if constexpr (Order::IS_FLOAT)
            found.descends |=
                !order.is_plain_like(own[0], own[0]) | !order.is_plain_like(own[ITEMS - 1], own[0]);
        }
      });
    __syncthreads();
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      keys[first + i] = own[i];
    __syncthreads();
    if (checks && 0 < first && first < items)
      found.descends |= (left_cursors[threadIdx.x - 1] != left_start) |
                        order.less(order.rank(own[0]), order.rank(keys[first - 1]));
    return found;
  }

  // Returns false to some thread if the job's runs are the caller's, and a share is not sorted.
  DEVICE bool merge(const MergeJob &job, const TileJob &tile, const Order &order, Counter &count) {
    const int items = tile.left.count + tile.right.count;
    const bool stored_values = VALUES && tile.value_tile;

    // Copy both shares to shared memory.
    Key *left = stage_keys(keys, job.left, tile.left, tile.key, 0);
    Key *right = stage_keys(left + tile.left.count, job.right, tile.right, tile.key, 1);
    u32 *left_values = nullptr, *right_values = nullptr;
    if (stored_values) {
      left_values = stage_values(tile.value_tile, job.left.values, tile.left, tile.value_tile_is_shared, 2);
      right_values = stage_values(left_values + tile.left.count * (job.left.values.bytes / 4),
                                  job.right.values, tile.right, tile.value_tile_is_shared, 3);
    }
    bool is_sorted = true;
    const bool is_last_thread = threadIdx.x == THREADS - 1;
    if (job.right_is_apart && threadIdx.x >= THREADS - 2) // while the copies are under way
      is_sorted = follows_in_order(is_last_thread ? job.right : job.left,
                                   is_last_thread ? tile.right : tile.left, tile.key, order);
    wait_for_async_copies();
    __syncthreads();

    // A tile with keys from only one side, as is usual for narrow types, needs no merging.
    const bool merges = VALUES || (tile.left.count > 0 && tile.right.count > 0);
    const Key *merged = merges ? keys : tile.left.count > 0 ? left : right;
    const Runs runs = {int(left - keys), int(left - keys) + tile.left.count, int(right - keys),
                       int(right - keys) + tile.right.count};
    const Findings found = merges ? merge_shares(runs, job.right_is_apart, order, count) : Findings{};

    // Write the keys, and then the values by their origins.
    if (job.keys_out)
      stage_out<THREADS, Unrolling::LIGHT>(static_cast<Key *>(job.keys_out) + tile.out, merged, items);
    if (stored_values)
      write_stored_values(job, tile, left_values, right_values);
    else if (VALUES && job.values_out)
      write_counted_values(job, tile);
    if (job.right_is_apart && !found.has_seen_own_keys)
      is_sorted &= own_part_is_sorted<THREADS>(merged, items, order);
    return is_sorted && !found.descends;
  }
};

} // namespace sortlab

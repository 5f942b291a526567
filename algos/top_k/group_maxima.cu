// Top-k of long rows in one streaming read. A first kernel keeps the best key of each 128 bytes, which is the
// maximum in a descending top-k, and further levels do the same to those. The winners can lie only in the k
// best groups, ranked by their best key and then by position. So a block for each row selects among the top
// level, and descends through the groups that it selects. The levels ignore where rows and segments end.
//
// Cost: one read of the keys, and at most 2 k groups for each row and level, on any input. The scratch is
// 1/31 of the input for 4-byte keys, and 1/7 for the widest.
#include "core/order.cuh"
#include "primitives/collectives.cuh"
#include "top_k/radix_select.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 128;

// A warp takes 32 groups. Each lane loads a chunk from 8 of them, and ends up with the best key of one.
template <class Order>
__global__ void __launch_bounds__(THREADS)
    find_best_of_groups(const typename Order::Key *level, Entries<typename Order::Key> groups,
                        typename Order::Key *next_level, Order order) {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  constexpr int STEPS = CHUNKS_IN_GROUP, GROUPS_A_STEP = WARP / CHUNKS_IN_GROUP;
  follow_previous_kernel();
  const int own_chunk = lane_index() % CHUNKS_IN_GROUP;
  const i64 first = i64(blockIdx.x) * THREADS + i64(warp_index()) * WARP + lane_index() / CHUNKS_IN_GROUP;

  // Load all chunks, then reduce each. A group that is not whole is replaced by its neighbour, and dropped.
  KeyChunk<Key> chunks[STEPS];
  UNROLL
  for (int step = 0; step < STEPS; ++step) {
    const i64 group = minimum(maximum(first + i64(step) * GROUPS_A_STEP, groups.begin), groups.end - 1);
    chunks[step].load(level + group * KEYS_IN_GROUP<Key> + own_chunk * KeyChunk<Key>::COUNT);
  }
  Rank best[STEPS];
  UNROLL
  for (int step = 0; step < STEPS; ++step) {
    best[step] = ~Rank(0);
    UNROLL
    for (const Key key : chunks[step].keys)
      best[step] = minimum(best[step], order.rank(key));
  }

  // Reduce across the lanes of a group. Each exchange halves the steps that a lane still answers for.
  UNROLL
  for (int half = STEPS / 2; half > 0; half /= 2) {
    UNROLL
    for (int i = 0; i < half; ++i) {
      const bool upper = own_chunk & half;
      best[i] =
          minimum(upper ? best[i + half] : best[i], shuffle_xor(upper ? best[i] : best[i + half], half));
    }
  }
  if (const i64 group = first + i64(own_chunk) * GROUPS_A_STEP; group >= groups.begin && group < groups.end)
    next_level[group] = order.key_of(best[0]);
}

// Calls visit(level, entries) for each level that the longest possible range could use, with the room it
// needs.
template <class Visit>
void for_each_level(const Problem &p, Visit visit) {
  const int in_group = GROUP_BYTES / sortlab_key_bytes(p.key);
  i64 longest = p.n, entries = sortlab_items(&p);
  for (int level = 1; level < MOST_GROUP_LEVELS && next_level_pays(longest, longest / in_group, p.k);
       ++level) {
    longest /= in_group;
    entries = entries / in_group + 1;
    visit(level, entries);
  }
}

bool supports(const Problem *p) { return blocks_can_select(*p) && sortlab_items(p) / THREADS <= INT32_MAX; }

size_t scratch_bytes(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  for_each_level(*p, [&](int, i64 entries) { cutter.take<char>(entries * sortlab_key_bytes(p->key)); });
  return cutter.used;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Levels levels = build_levels(p, b, stream);
  select_in_blocks(p, b, levels, 0, stream);
  return took(levels.count > 1 ? "groups" : "keys");
}

constexpr int64_t EDGES[] = {8192, 0};

} // namespace

Levels build_levels(const Problem &p, const Buffers &b, Stream stream) {
  Levels levels = Levels::of_input(p, b);
  ScratchCutter cutter = {b.scratch};
  with_exact_order(p, [&](auto order) {
    using Key = typename decltype(order)::Key;
    Entries<Key> filled = {levels.skew, levels.skew + sortlab_items(&p)};
    for_each_level(p, [&](int level, i64 entries) {
      Key *next_level = cutter.take<Key>(entries);
      filled = filled.whole_groups();
      launch(find_best_of_groups<decltype(order)>, {ceil_div(filled.end, THREADS), THREADS, 0, level > 1},
             stream, static_cast<const Key *>(levels.starts[level - 1]), filled, next_level, order);
      levels.starts[levels.count++] = next_level;
    });
  });
  return levels;
}

SORTLAB_VARIANT(top_k,
                group_maxima) = make_segmented_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "group_maxima",
    .summary =
        "one read for the best key of each 128 bytes, then a selection that reads only the best groups",
    .serves = "rows or segments, k up to 4096 (2048 for i128), every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab

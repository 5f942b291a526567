// splitter_sort as a pure comparison sort: a block sorts each sample and each bucket by merging. Keys meet
// only the comparator, so it also serves the table comparator. A merge sort would pass over the data once for
// each doubling of its runs; this passes over it two to four times.
//
// Cost: the reads, writes and bound of splitter_sort, and about log2(n) + 8 comparisons a key.
#include "core/input/table_keys.cuh"
#include "primitives/merge_path.cuh"
#include "device/splitters/plan.cuh"

namespace sortlab {
namespace {

template <class Order_>
struct BlockMerger {
  using Order = Order_;
  using Key = typename Order::Key;
  using Stage = StagedItems<Key, 512, 15>; // an odd run for each thread avoids bank conflicts
  static constexpr int THREADS = Stage::THREADS, ITEMS = Stage::ITEMS, CAPACITY = Stage::CAPACITY;
  static constexpr int SHORT_RUN = 3, USUAL_RUN = 11; // shorter runs keep more threads busy
  static constexpr bool COMPARES = true;

  Stage stage;
  u16 past_the_order[ITEMS + 1]; // a merge reads beyond its runs

  // A thread's first run, by odd-even transposition, which is stable because only neighbours swap.
  template <int RUN, class Settled>
  DEVICE static void sort_own(Key (&keys)[RUN], u32 (&slots)[RUN], int data, const Settled &order,
                              Counter &count) {
    NO_UNROLL
    for (int round = 0; round < RUN; round += 2) {
      UNROLL
      for (int pair = 0; pair < RUN - 1; ++pair) {
        const int i = 2 * pair % (RUN - 1) + 2 * pair / (RUN - 1); // the even pairs, then the odd ones
        const Key left = keys[i], right = keys[i + 1];
        const u32 left_slot = slots[i], right_slot = slots[i + 1];
        const bool swap =
            count(order.less(order.rank(right), order.rank(left)), i + 1 >= data) & (i + 1 < data);
        keys[i] = swap ? right : left;
        keys[i + 1] = swap ? left : right;
        slots[i] = swap ? right_slot : left_slot;
        slots[i + 1] = swap ? left_slot : right_slot;
      }
    }
  }

  template <int RUN, class Settled>
  DEVICE void merge_sort(const Settled &order, int size, Counter &count) {
    const int first = thread_index() * RUN;
    Key keys[RUN];
    u32 slots[RUN];
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      keys[i] = stage.keys[minimum(first + i, size - 1)];
      slots[i] = first + i;
    }
    if (first < size)
      sort_own(keys, slots, size - first, order, count);

    // Each round merges pairs of runs, each of which `threads` threads hold.
    NO_UNROLL
    for (int threads = 1; threads * RUN < size; threads *= 2) {
      __syncthreads();
      if (first < size) {
        UNROLL
        for (int i = 0; i < RUN; ++i) {
          stage.keys[first + i] = keys[i];
          stage.order[first + i] = u16(slots[i]);
        }
      }
      __syncthreads();
      const int left = (thread_index() & -(2 * threads)) * RUN, right = minimum(left + threads * RUN, size);
      if (first < size)
        merge_share<RUN>(stage.keys, {left, right, right, minimum(right + threads * RUN, size)}, first - left,
                         order, count, size, [&](int i, Key key, int from) {
                           keys[i] = key;
                           slots[i] = (&stage.order[0])[from];
                         });
    }

    // The keys go back to their slots, where the rest of the sort expects them.
    __syncthreads();
    UNROLL
    for (int i = 0; i < RUN; ++i)
      if (first + i < size) {
        stage.keys[slots[i]] = keys[i];
        stage.order[first + i] = u16(slots[i]);
      }
    __syncthreads();
  }

  // Fills in stage.order. It must follow a barrier, and ends with one.
  DEVICE void sort(const Order &order, int size, Counter &count) {
    order.settled([&](auto settled) {
      if (size <= SHORT_RUN * THREADS)
        merge_sort<SHORT_RUN>(settled, size, count);
      else if (size <= USUAL_RUN * THREADS)
        merge_sort<USUAL_RUN>(settled, size, count);
      else
        merge_sort<ITEMS>(settled, size, count);
    });
  }
};

constexpr int64_t EDGES[] = {SHORTEST_ROW, BlockMerger<TableOrder>::CAPACITY, 0};

template <class Visit>
auto with_order(const Problem &p, const Buffers &b, Visit visit) {
  if (p.comparator == SORTLAB_COMPARE_TABLE)
    return visit(TableOrder::of(p, b));
  return sortlab_key_bytes(p.key) == 4 ? visit(Order<u32, Kind::EITHER>::of(p))
                                       : visit(Order<u64, Kind::EITHER>::of(p));
}

bool supports(const Problem *p) {
  return is_splitter_problem(*p) &&
         with_order(*p, {}, [](auto order) { return fits_shared_memory<BlockMerger<decltype(order)>>(); });
}

size_t scratch_bytes(const Problem *p) {
  return supports(p)
             ? with_order(*p, {},
                          [&](auto order) { return Plan<BlockMerger<decltype(order)>>(*p, nullptr).bytes; })
             : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  check_table_keys(p, b, stream);
  return with_order(
      p, b, [&](auto order) { return enqueue_levels<BlockMerger<decltype(order)>>(p, b, order, stream); });
}

} // namespace

SORTLAB_VARIANT(sort, splitter_merge) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "splitter_merge",
    .summary =
        "a stable sample sort by comparisons alone: random splitters, then a merge sort of each bucket",
    .serves =
        "rows above 4096 with up to 3 * 2^30 keys of 32 or 64 bits in all, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab

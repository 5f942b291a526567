// A partition on one block, as a start: it walks the input a tile at a time, and scans each tile's choices.
//
// Cost: one read and one write of the data, at the speed of one multiprocessor.
#include "core/order.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"
#include "primitives/collectives.cuh"

#include <cstring>

namespace sortlab {
namespace { // or kernels of the same name in two variants would merge at link time

constexpr int THREADS = 256;
constexpr int64_t MOST_ITEMS = 1 << 16;
constexpr int64_t EDGES[] = {THREADS, 0}; // `sortlab verify` tries the sizes around these

// A rank is an unsigned number that orders as its key does, whatever the type.
template <class Order>
__global__ void partition(Problem p, Buffers b, Order order, typename Order::Key threshold,
                          ValueSource values) {
  using Key = typename Order::Key;
  SHARED(int[THREADS / WARP], warp_totals);
  const Key *keys = static_cast<const Key *>(b.keys_in);
  const auto is_selected = [&](int i) {
    if (p.select_by == SORTLAB_BY_FLAGS)
      return b.flags[i] != 0;
    return p.unbounded || order.rank(keys[i]) < order.rank(threshold);
  };
  int selected = 0; // in the tiles before this one
  for (int first = 0; first < p.n; first += THREADS) {
    const int i = first + thread_index();
    const bool chosen = i < p.n && is_selected(i);
    const Sums<int> sums = block_sums(int(chosen), warp_totals);
    if (i < p.n) {
      const int place = chosen ? selected + sums.before : i - selected - sums.before;
      static_cast<Key *>(chosen ? b.keys_out : b.rejected_keys)[place] = keys[i];
      values.move(chosen ? b.values_out : b.rejected_values, place, 0, i);
    }
    selected += sums.total;
    __syncthreads(); // before the next tile overwrites warp_totals
  }
  if (threadIdx.x == 0)
    *b.selected_count = selected;
}

// The conformance suite tries all that this accepts.
bool supports(const Problem *p) { return p->n <= MOST_ITEMS && p->discard == SORTLAB_DISCARD_NOTHING; }

// make_variant has already answered empty ranges and bad buffers.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_exact_order(p, [&](auto order) {
    typename decltype(order)::Key threshold;
    memcpy(&threshold, p.threshold, sizeof threshold);
    launch(partition<decltype(order)>, {1, THREADS}, stream, p, b, order, threshold, ValueSource::of(p, b));
    return took("one_block");
  });
}

} // namespace

SORTLAB_VARIANT(partition, new_variant) = make_variant<SORTLAB_PARTITION, supports, no_scratch, enqueue>({
    .name = "new_variant",
    .summary = "one block scans tile after tile",
    .serves = "partitions of up to 2^16 items, with both outputs",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab

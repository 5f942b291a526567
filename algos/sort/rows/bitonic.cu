// The classic bitonic network, one key per lane. Runs are sorted up and down in turn, so each pair of them
// is bitonic and can be merged by halving. Distant lanes swap, so ties end in no particular order.
//
// Cost: with n padded to 2^k, k (k + 1) / 2 shuffle steps, in each of which every lane compares once.
#include "core/counting.cuh"
#include "core/row_job.cuh"
#include "primitives/collectives.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 128;
constexpr int64_t EDGES[] = {WARP, 0};

// A comparator has no greatest key, so it never sees the padding.
template <class Rank>
DEVICE Rank padding_rank() {
  if constexpr (IS_NUMBER<Rank>)
    return ~Rank(0);
  else
    return {};
}

template <class Order>
__global__ void __launch_bounds__(THREADS) bitonic_rows(RowJob<Order> job, int log2_lanes) {
  using Rank = typename Order::Rank;
  const int width = 1 << log2_lanes, lane = thread_index() % width;
  const i64 row = (i64(blockIdx.x) * THREADS + threadIdx.x) >> log2_lanes, row_start = row * job.n;
  const u32 lanes = __ballot_sync(ALL_LANES, row < job.rows);
  if (row >= job.rows)
    return;

  Counter count(job.tally);
  int origin = lane;
  Rank rank = lane < job.n ? job.order.rank(job.load(row_start + lane)) : padding_rank<Rank>();
  // Padding loses a tie with the largest key, or it could take that key's place in the row.
  const auto less = [&](Rank a, bool a_is_padding, Rank b, bool b_is_padding) {
    if constexpr (IS_NUMBER<Rank>)
      return count(a < b || (a == b && b_is_padding && !a_is_padding), a_is_padding || b_is_padding);
    else
      return count(!a_is_padding && (b_is_padding || job.order.less(a, b)), a_is_padding || b_is_padding);
  };

  // Each step is a compare-exchange with the lane `flip` away.
  for (int run = 2; run <= width; run *= 2)
    for (int flip = run / 2; flip > 0; flip /= 2) {
      const Rank other_rank = shuffle_xor(rank, flip, lanes);
      const int other_origin = shuffle_xor(origin, flip, lanes);
      const bool is_padding = origin >= job.n, other_is_padding = other_origin >= job.n;
      const bool keep_smaller = !(lane & flip) == !(lane & run);
      if (keep_smaller ? less(other_rank, other_is_padding, rank, is_padding)
                       : less(rank, is_padding, other_rank, other_is_padding)) {
        rank = other_rank;
        origin = other_origin;
      }
    }

  // Each lane now knows where its item came from.
  if (lane < job.n)
    job.store(row_start, lane, origin, job.load(row_start + origin));
}

bool supports(const Problem *p) { return p->n <= WARP && is_row_problem(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const int log2_lanes = log2_ceil(p.n);
  return with_widened_order(p, [&](auto order) {
    launch(bitonic_rows<decltype(order)>, {ceil_div(p.rows << log2_lanes, THREADS), THREADS}, stream,
           {p, b, order}, log2_lanes);
    return took("shuffles");
  });
}

} // namespace

SORTLAB_VARIANT(sort, bitonic) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "bitonic",
    .summary = "the classic network, one key per lane",
    .serves = "rows of up to 32, every key and value type",
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_ANY_KEY,
    .edges = EDGES,
});

} // namespace sortlab

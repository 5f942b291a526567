// For sorts of floats without values that recover keys from their ranks, and so lose the sign of a zero and
// the bits of a NaN. Equal keys must stay in input order, so these two kernels copy the input's zeros and
// NaNs over their runs in the output. They return at once unless a flag says that some key has lost bits.
//
// Cost: then one more read of the keys, and another of the slices that hold such keys.
#pragma once

#include "core/order.cuh"
#include "core/variant.cuh"
#include "primitives/collectives.cuh"
#include "primitives/staging.cuh"

namespace sortlab {
namespace {

template <class Key>
struct FloatRestorer {
  static constexpr int THREADS = 512, MOST_SLICES = THREADS, ITEMS = 8, STEP = THREADS * ITEMS;

  struct Census {
    u32 before_zero, zeros, nans;
  };

  const Key *keys_in;
  Key *keys_out;
  u32 n;
  Order<Key, Kind::FLOAT> order;
  const u32 *is_needed;
  Census *censuses; // MOST_SLICES of them

  DEVICE bool is_on() const {
    follow_previous_kernel();
    return *is_needed != 0;
  }
  DEVICE u32 slice() const { return round_up(ceil_div(n, gridDim.x), STEP); }
  DEVICE u32 first() const { return minimum(blockIdx.x * slice(), n); }
  DEVICE int count() const { return int(minimum(n - first(), slice())); }
  DEVICE bool is_zero(Key key) const { return (key & (order.sign - 1)) == 0; }
  DEVICE bool is_nan(Key key) const { return (key & (order.sign - 1)) > order.infinity; }
};

template <class Key, class Job = FloatRestorer<Key>>
__global__ void __launch_bounds__(Job::THREADS) count_zeros_and_nans(Job job) {
  SHARED(u32[3][Job::THREADS / WARP], warp_totals);
  if (!job.is_on())
    return;
  typename Job::Census own = {};
  const auto zero = job.order.rank(0);
  for_each_key<Job::THREADS>(job.keys_in + job.first(), job.count(), [&](Key key) {
    own.before_zero += job.order.rank(key) < zero;
    own.zeros += job.is_zero(key);
    own.nans += job.is_nan(key);
  });
  own = {block_sums(own.before_zero, warp_totals[0]).total, block_sums(own.zeros, warp_totals[1]).total,
         block_sums(own.nans, warp_totals[2]).total};
  if (threadIdx.x == 0)
    job.censuses[blockIdx.x] = own;
}

template <class Key, class Job = FloatRestorer<Key>>
__global__ void __launch_bounds__(Job::THREADS) copy_zeros_and_nans(Job job) {
  SHARED(u32[5][Job::THREADS / WARP], warp_totals);
  if (!job.is_on() || job.censuses[blockIdx.x].zeros + job.censuses[blockIdx.x].nans == 0)
    return;

  // Add up the censuses, to find where this slice's zeros and NaNs go. In a descending sort, NaNs come first.
  const auto census = threadIdx.x < gridDim.x ? job.censuses[threadIdx.x] : typename Job::Census{};
  const bool is_earlier = threadIdx.x < blockIdx.x;
  u32 next_zero = block_sums(census.before_zero + (is_earlier ? census.zeros : 0), warp_totals[0]).total;
  u32 next_nan = block_sums(is_earlier ? census.nans : 0, warp_totals[1]).total;
  const u32 nans = block_sums(census.nans, warp_totals[2]).total;
  next_nan += job.order.flip == 0 ? job.n - nans : 0;

  // Compact the slice, a step at a time. One scan counts both kinds.
  constexpr u32 A_NAN = 1 << 16;
  NO_UNROLL
  for (int done = 0; done < job.count(); done += Job::STEP) {
    const int own_first = done + thread_index() * Job::ITEMS;
    Key keys[Job::ITEMS];
    u32 found = 0;
    UNROLL
    for (int i = 0; i < Job::ITEMS; ++i) {
      keys[i] = own_first + i < job.count() ? job.keys_in[job.first() + own_first + i] : 1;
      found += job.is_zero(keys[i]) + job.is_nan(keys[i]) * A_NAN;
    }
    const Sums<u32> sums = block_sums(found, warp_totals[3 + done / Job::STEP % 2]);
    u32 zero = next_zero + sums.before % A_NAN, nan = next_nan + sums.before / A_NAN;
    UNROLL
    for (const Key key : keys)
      if (job.is_zero(key) || job.is_nan(key))
        job.keys_out[job.is_zero(key) ? zero++ : nan++] = key;
    next_zero += sums.total % A_NAN;
    next_nan += sums.total / A_NAN;
  }
}

constexpr size_t RESTORING_BYTES = FloatRestorer<u32>::MOST_SLICES * sizeof(FloatRestorer<u32>::Census);

// For one row of up to 2^31 keys. It must follow a kernel, and needs RESTORING_BYTES of scratch.
template <class Key>
void restore_floats(const Problem &p, const Buffers &b, const u32 *is_needed, void *scratch, Stream stream) {
  using Job = FloatRestorer<Key>;
  const Job job = {static_cast<const Key *>(b.keys_in),
                   static_cast<Key *>(b.keys_out),
                   u32(p.n),
                   Order<Key, Kind::FLOAT>::of(p),
                   is_needed,
                   static_cast<typename Job::Census *>(scratch)};
  const Grid grid = {minimum(ceil_div(p.n, Job::STEP), Job::MOST_SLICES), Job::THREADS, 0, true};
  launch(count_zeros_and_nans<Key>, grid, stream, job);
  launch(copy_zeros_and_nans<Key>, grid, stream, job);
}

} // namespace
} // namespace sortlab

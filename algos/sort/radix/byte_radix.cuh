// The kernels and launches of byte_radix. byte_radix.cu gives the idea and the cost.
#pragma once

#include "block/rank.cuh"
#include "core/delegate.cuh"
#include "core/row_job.cuh"
#include "core/shapes.cuh"

namespace sortlab::by_bytes {
namespace {

using Shapes = ShapeList<Shape<32, 16>, Shape<64, 16>, Shape<128, 16>, Shape<256, 16>, Shape<512, 16>>;
using Job = RowJob<Order<u8, Kind::INTEGER>>;

constexpr int64_t ONE_BLOCK_UP_TO = 4096, EDGES[] = {ONE_BLOCK_UP_TO, 0};

template <class Shape>
struct Shared {
  BallotRanker<Shape::THREADS> ranker;
  u32 sorted[Shape::TILE]; // each key above the 16 bits of its position
};

template <class Shape>
__global__ void __launch_bounds__(Shape::THREADS) sort_byte_rows(Job job) {
  auto &shared = dynamic_shared<Shared<Shape>>();
  const i64 row_start = i64(blockIdx.x) * job.n;

  // Load the keys. Padding has the largest digit, so it sorts last.
  const WarpShares<Shape::THREADS, Shape::ITEMS, 2> own(job.n);
  const int reach = minimum(job.n - own.first, own.steps * WARP);
  const u32 padding = job.order.key_of(RADIX - 1);
  u32 entries[Shape::ITEMS];
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i)
    entries[i] = i * WARP < reach ? (job.in() + row_start + own.first)[i * WARP] : padding;

  // Number each key within its warp and digit, scan the counts, and move the keys to their places.
  shared.ranker.clear();
  own.for_each([&](int i) {
    entries[i] = entries[i] << 16 | shared.ranker.count_off(job.order.rank(entries[i]), RADIX_BITS);
  });
  shared.ranker.scan(RADIX_BITS);
  own.for_each([&](int i) {
    const u8 key = u8(entries[i] >> 16);
    shared.sorted[shared.ranker.place(job.order.rank(key), u16(entries[i]))] = key << 16 | own.slot(i);
  });
  __syncthreads();

  // Write the row. The usual values get loops of their own, which test no types.
  const auto write = [&](auto put_value) {
    for (int place = thread_index(); place < job.n; place += Shape::THREADS) {
      const u32 entry = shared.sorted[place];
      (job.out() + row_start)[place] = u8(entry >> 16);
      put_value(place, u16(entry));
    }
  };
  if (job.values.bytes == 0)
    write([](int, u32) {});
  else if (job.values.bytes == 4 && !job.values.stored)
    write([&](int to, u32 from) {
      (static_cast<u32 *>(job.values_out) + row_start)[to] = job.values.counted<u32>(from);
    });
  else
    write([&](int to, u32 from) { job.values.move(job.values_out, row_start + to, row_start, from); });
}

inline bool is_long_row(const Problem &p) { return p.rows == 1 && p.n > ONE_BLOCK_UP_TO && p.config == 0; }

// LONG_ROW is radix_in_cache.
template <const sortlab_variant &LONG_ROW>
bool supports(const Problem *p) {
  return sortlab_key_bytes(p->key) == 1 && is_row_problem(*p) &&
         (is_long_row(*p) ? Delegate{LONG_ROW}.supports(*p) : Shapes::config_for_row(*p) != 0);
}

template <const sortlab_variant &LONG_ROW>
size_t scratch_bytes(const Problem *p) {
  return is_long_row(*p) ? Delegate{LONG_ROW}.scratch_bytes(*p) : 0;
}

template <const sortlab_variant &LONG_ROW>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (is_long_row(p))
    return Delegate{LONG_ROW}.run(p, b, stream);
  // While the GPU has room, more threads mean fewer steps.
  const bool has_room = p.config == 0 && p.rows <= multiprocessors();
  return Shapes::with(has_room ? Shapes::COUNT : Shapes::config_for_row(p), [&](auto shape) {
    using Shape = decltype(shape);
    launch(sort_byte_rows<Shape>, {p.rows, Shape::THREADS, sizeof(Shared<Shape>)}, stream,
           {p, b, decltype(Job::order)::of(p)});
    return took(Shape::NAME.chars);
  });
}

} // namespace
} // namespace sortlab::by_bytes

// cub::DeviceBatchedTopK, which gives each row one block. It picks its kernel by a compile-time bound on the
// length, so it gets the least power of two that holds the row.
#include "peers/top_k/cub_top_k.cuh"

#include <cub/device/device_batched_topk.cuh>
#include <cuda/iterator>
#include <thrust/iterator/transform_iterator.h>

namespace sortlab {
namespace {

constexpr int SHORTEST_BOUND = 128, LONGEST_ROW = 8192;

template <class T>
struct StartOfRow {
  T *first;
  i64 stride;
  HOST_DEVICE T *operator()(i64 row) const { return first + row * stride; }
};

template <class T>
auto rows_of(T *first, i64 stride) {
  return thrust::make_transform_iterator(thrust::counting_iterator<i64>(0), StartOfRow<T>{first, stride});
}

template <int BOUND>
cudaError_t call_within(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  if constexpr (BOUND < LONGEST_ROW)
    if (p.n > BOUND)
      return call_within<2 * BOUND>(p, b, temporary, bytes, stream);
  namespace ex = cuda::execution;
  using TopK = cub::DeviceBatchedTopK;
  const auto env = cuda::std::execution::env{
      cuda::stream_ref{stream}, ex::require(ex::determinism::not_guaranteed, ex::tie_break::unspecified,
                                            ex::output_ordering::unsorted)};
  const int slots = int(sortlab_top_k_slots(&p));
  const auto n = cuda::args::immediate{int(p.n), cuda::args::bounds<1, BOUND>()};
  const auto k = cuda::args::immediate{slots, cuda::args::bounds<1, BOUND>()};
  const auto indices = cuda::make_constant_iterator(thrust::counting_iterator<u32>(0));
  u32 *indices_out = static_cast<u32 *>(b.values_out);
  return CubTopKKeys::with(p, b, [&](const auto *keys, auto *keys_out, auto) {
    const auto in = rows_of(keys, p.n);
    const auto out = rows_of(keys_out, slots);
    const auto values_out = rows_of(indices_out, slots);
    return p.descending ? TopK::MaxPairs(temporary, bytes, in, out, indices, values_out, n, k, p.rows, env)
                        : TopK::MinPairs(temporary, bytes, in, out, indices, values_out, n, k, p.rows, env);
  });
}

constexpr auto call = call_within<SHORTEST_BOUND>;

bool supports(const Problem *p) {
  return is_cub_top_k_type(*p) && p->rows <= INT32_MAX && p->n <= LONGEST_ROW;
}

constexpr char PATH[] = "DeviceBatchedTopK";

} // namespace

SORTLAB_VARIANT(top_k, cub_batched_top_k) =
    make_variant<SORTLAB_TOP_K, supports, cub_scratch_bytes<call>, cub_enqueue<call, PATH>>({
        .name = "cub_batched_top_k",
        .summary = "cub::DeviceBatchedTopK",
        .serves = "rows of up to 8192 f32 or bf16 keys, with index values",
        .promises = CUB_TOP_K_PROMISES,
        .float_order = SORTLAB_NANS_UNSUPPORTED,
    });

} // namespace sortlab

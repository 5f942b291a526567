// cub::DeviceTopK, for one row. Its indices come from an iterator, so they cost no pass of their own.
#include "peers/top_k/cub_top_k.cuh"

#include <cub/device/device_topk.cuh>

namespace sortlab {
namespace {

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  namespace ex = cuda::execution;
  const auto env = cuda::std::execution::env{
      cuda::stream_ref{stream}, ex::require(ex::determinism::not_guaranteed, ex::output_ordering::unsorted)};
  const thrust::counting_iterator<u32> indices(0);
  const int n = int(p.n), k = int(sortlab_top_k_slots(&p));
  u32 *indices_out = static_cast<u32 *>(b.values_out);
  return CubTopKKeys::with(p, b, [&](const auto *keys, auto *keys_out, auto) {
    return p.descending
               ? cub::DeviceTopK::MaxPairs(temporary, bytes, keys, keys_out, indices, indices_out, n, k, env)
               : cub::DeviceTopK::MinPairs(temporary, bytes, keys, keys_out, indices, indices_out, n, k, env);
  });
}

bool supports(const Problem *p) { return is_cub_top_k_type(*p) && p->rows <= 1 && p->n <= INT32_MAX; }

constexpr char PATH[] = "DeviceTopK";

} // namespace

SORTLAB_VARIANT(top_k, cub_top_k) =
    make_variant<SORTLAB_TOP_K, supports, cub_scratch_bytes<call>, cub_enqueue<call, PATH>>({
        .name = "cub_top_k",
        .summary = "cub::DeviceTopK",
        .serves = "one row of fewer than 2^31 f32 or bf16 keys, with index values",
        .promises = CUB_TOP_K_PROMISES,
        .float_order = SORTLAB_NANS_UNSUPPORTED,
    });

} // namespace sortlab

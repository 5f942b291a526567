// FlashInfer's top-k, from the headers in its wheel. Its blocks meet in row states, which must start as
// zeros. A row must fit the shared memory of the whole GPU, here an H100's, or they wait for ever.
#include "core/wrap.cuh"

#include <flashinfer/math.cuh>
#include <flashinfer/topk.cuh>

SORTLAB_FLAGS("--expt-relaxed-constexpr -w")

SORTLAB_WRAP(top_k, flashinfer_top_k, .keys = "f32", .values = "index", .orders = "desc", .shapes = "rows",
             .most_n = 7000000, .alignment = 16, .scratch_bytes = 1 << 20, .promises = SORTLAB_UNORDERED,
             .float_order = SORTLAB_NANS_UNSUPPORTED) {
  using namespace flashinfer::sampling;
  cudaMemsetAsync(call.scratch, 0, call.scratch_bytes, call.stream);
  TopKDispatch(call.keys_in, call.values_out, call.keys_out, call.rows, call.k, call.n,
               (RadixRowState *)call.scratch, false, false, TopKTieBreak::None, call.stream);
}

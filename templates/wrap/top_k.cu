// A wrapper around plain CUDA. Replace the kernel and its launch by an #include of your code and a call of
// it, and declare what that serves. docs/own_code.md lists all that can be declared.
#include "core/wrap.cuh"

// SORTLAB_INCLUDE("their/include")
// SORTLAB_SOURCES("their/top_k.cu")
// SORTLAB_FLAGS("--extended-lambda")

__global__ void new_variant_kernel(const float *in, int *indices, int n, int k) {
  const float *row = in + blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int place = 0;
    for (int other = 0; other < n; ++other)
      place += row[other] > row[i] || (row[other] == row[i] && other < i);
    if (place < k)
      indices[blockIdx.x * k + place] = i;
  }
}

SORTLAB_WRAP(top_k, new_variant, .keys = "f32", .values = "index", .orders = "desc", .shapes = "rows",
             .most_n = 256, .promises = SORTLAB_INDICES_ONLY, .float_order = SORTLAB_NANS_UNSUPPORTED) {
  new_variant_kernel<<<call.rows, 128, 0, call.stream>>>(call.keys_in, call.values_out, call.n, call.k);
}

// A wrapper around plain CUDA. Replace the kernel and its launch by an #include of your code and a call of
// it, and declare what that serves. docs/own_code.md lists all that can be declared.
#include "core/wrap.cuh"

// SORTLAB_INCLUDE("their/include")
// SORTLAB_SOURCES("their/sort.cu")
// SORTLAB_FLAGS("--extended-lambda")

template <class Key>
__global__ void new_variant_kernel(const Key *in, Key *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int place = 0;
    for (int other = 0; other < n; ++other)
      place += in[other] < in[i] || (in[other] == in[i] && other < i);
    out[place] = in[i];
  }
}

SORTLAB_WRAP(sort, new_variant, .keys = "i32 u32 f32", .most_n = 256,
             .float_order = SORTLAB_NANS_UNSUPPORTED) {
  new_variant_kernel<<<1, 128, 0, call.stream>>>(call.keys_in, call.keys_out, call.n);
}

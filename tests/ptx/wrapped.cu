// Wrappers with each kind of declaration, around one plain kernel. Those named wrong_ must fail.
#include "core/wrap.cuh"

#include <stdexcept>

// Each thread writes one key, or its index, or both, to its stable place, if that is below k.
template <class Key>
__global__ void place_keys(const Key *in, const int *offsets, int n, int k, bool descending, Key *out,
                           int *indices) {
  const int first = offsets ? offsets[blockIdx.x] : blockIdx.x * n,
            length = offsets ? offsets[blockIdx.x + 1] - first : n;
  const int to = offsets ? first : blockIdx.x * k;
  for (int i = threadIdx.x; i < length; i += blockDim.x) {
    int place = 0;
    for (int other = 0; other < length; ++other) {
      const Key a = in[first + other], b = in[first + i];
      place += (descending ? b < a : a < b) || (a == b && other < i);
    }
    if (out && place < k)
      out[to + place] = in[first + i];
    if (indices && place < k)
      indices[to + place] = i;
  }
}

template <class Key>
void their_sort(const Key *in, Key *out, int n, cudaStream_t stream = nullptr) {
  place_keys<Key><<<1, 32, 0, stream>>>(in, nullptr, n, n, false, out, nullptr);
}

SORTLAB_WRAP(sort, of_any_shape, .keys = "i8 u64", .values = "index", .orders = "asc desc",
             .shapes = "rows segments", .most_n = 100, .promises = SORTLAB_STABLE) {
  place_keys<<<call.offsets ? call.segments : call.rows, 32, 0, call.stream>>>(
      call.keys_in, call.offsets, call.n, call.n, call.descending, call.keys_out, call.values_out);
}

SORTLAB_WRAP(top_k, of_indices, .keys = "f32", .values = "index", .orders = "desc", .most_n = 128,
             .n_multiple_of = 4, .most_k = 16, .alignment = 16, .promises = SORTLAB_INDICES_ONLY,
             .float_order = SORTLAB_NANS_UNSUPPORTED) {
  place_keys<float>
      <<<1, 32, 0, call.stream>>>(call.keys_in, nullptr, call.n, call.k, true, nullptr, call.values_out);
}

SORTLAB_WRAP(top_k, wrong_indices, .keys = "i32", .values = "index", .orders = "desc", .most_n = 128,
             .promises = SORTLAB_INDICES_ONLY) {
  place_keys<int>
      <<<1, 32, 0, call.stream>>>(call.keys_in, nullptr, call.n, call.k, false, nullptr, call.values_out);
}

SORTLAB_WRAP(sort, on_default_stream, .keys = "u32", .most_n = 128, .n_is_power_of_two = true,
             .promises = SORTLAB_DEFAULT_STREAM) {
  their_sort(call.keys_in, call.keys_out, call.n);
}

SORTLAB_WRAP(sort, in_place, .keys = "u32", .least_n = 2, .most_n = 128, .in_place = true,
             .promises = SORTLAB_DEFAULT_STREAM | SORTLAB_ALLOCATES | SORTLAB_WAITS) {
  unsigned *copy;
  cudaMalloc(&copy, call.n * sizeof *copy);
  cudaMemcpy(copy, call.keys_in, call.n * sizeof *copy, cudaMemcpyDeviceToDevice);
  their_sort(copy, call.keys_in, call.n);
  cudaFree(copy);
}

SORTLAB_WRAP(sort, wrong_undeclared_stream, .keys = "u32") {
  their_sort(call.keys_in, call.keys_out, call.n);
}

SORTLAB_WRAP(sort, wrong_undeclared_wait, .keys = "u32") {
  their_sort(call.keys_in, call.keys_out, call.n, call.stream);
  cudaStreamSynchronize(call.stream);
}

SORTLAB_WRAP(sort, wrong_throws, .keys = "u32") {
  throw std::runtime_error("no room for " + std::to_string(call.n));
}

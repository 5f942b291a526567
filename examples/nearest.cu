// Sorts records by a comparator with <sortlab/sort.cuh>: nvcc -std=c++17 -I PREFIX/include nearest.cu
#include <cstdio>
#include <sortlab/sort.cuh>

struct Hit {
  int id;
  float distance;
};

struct Nearer {
  __device__ bool operator()(const Hit &a, const Hit &b) const { return a.distance < b.distance; }
};

static bool failed(cudaError_t status) {
  if (status != cudaSuccess)
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

int main() {
  constexpr int N = 3;
  Hit hits[N] = {{1, 2.5F}, {2, 0.5F}, {3, 7.0F}}, *on_gpu = nullptr;
  void *scratch = nullptr;
  size_t bytes = 0;
  if (failed(cudaMalloc(&on_gpu, sizeof hits)) ||
      failed(cudaMemcpy(on_gpu, hits, sizeof hits, cudaMemcpyHostToDevice)) ||
      failed(sortlab::sort_keys(nullptr, bytes, on_gpu, N, Nearer{})) ||
      failed(cudaMalloc(&scratch, bytes)) ||
      failed(sortlab::sort_keys(scratch, bytes, on_gpu, N, Nearer{})) ||
      failed(cudaMemcpy(hits, on_gpu, sizeof hits, cudaMemcpyDeviceToHost)))
    return 1;
  printf("nearest: %d\n", hits[0].id);
  return failed(cudaFree(scratch)) || failed(cudaFree(on_gpu));
}

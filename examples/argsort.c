// cc argsort.c $(pkg-config --cflags --libs sortlab) -o argsort
#include <cuda_runtime_api.h>
#include <sortlab.h>
#include <stdio.h>

int main(void) {
  float keys[] = {2.5F, -1, 9, 2.5F, 0};
  uint32_t order[5];
  const sortlab_problem problem = {sizeof problem,      SORTLAB_SORT, SORTLAB_F32,
                                   SORTLAB_VALUE_INDEX, .rows = 1,    .n = 5};
  sortlab_buffers buffers = {sizeof buffers, .scratch_bytes = sortlab_sort_auto.scratch_bytes(&problem)};
  void *input;
  if (cudaMalloc(&input, sizeof keys) || cudaMalloc(&buffers.keys_out, sizeof keys) ||
      cudaMalloc(&buffers.values_out, sizeof order) || cudaMalloc(&buffers.scratch, buffers.scratch_bytes) ||
      cudaMemcpy(input, keys, sizeof keys, cudaMemcpyHostToDevice))
    return fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(cudaGetLastError())), 1;
  buffers.keys_in = input;

  const sortlab_result result = sortlab_sort_auto.run(&problem, &buffers, NULL); // on the default stream
  if (result.status == SORTLAB_LAUNCH_FAILED) // as on a GPU that the library was not built for
    return fprintf(stderr, "CUDA refused the sort: %s\n", result.path), 1;
  if (result.status != SORTLAB_OK ||
      cudaMemcpy(keys, buffers.keys_out, sizeof keys, cudaMemcpyDeviceToHost) ||
      cudaMemcpy(order, buffers.values_out, sizeof order, cudaMemcpyDeviceToHost))
    return fprintf(stderr, "the sort failed with status %d\n", result.status), 1;
  for (int i = 0; i < 5; ++i)
    printf("%g came from %u\n", keys[i], order[i]);
  return 0;
}

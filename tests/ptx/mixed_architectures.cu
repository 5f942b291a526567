// Compiled twice into one program, for two GPUs whose tiles differ. The linker keeps one copy of each inline
// function, so none of <sortlab/sort.cuh> may depend on the GPU.
#include "../pieces/testing.cuh"

#include <sortlab/sort.cuh>

using namespace sortlab;

void SORT() {
  const auto keys = random_keys<u16>(30000, UNIFORM);
  auto sorted = keys;
  std::sort(sorted.begin(), sorted.end());
  const OnDevice<u16> on_gpu(keys);
  const OnDevice<int> values(keys.size());
  size_t bytes = 0;
  EXPECT(sort_pairs(nullptr, bytes, on_gpu.at, values.at, keys.size()) == cudaSuccess);
  const OnDevice<char> scratch(bytes);
  EXPECT(sort_pairs(scratch.at, bytes, on_gpu.at, values.at, keys.size()) == cudaSuccess);
  EXPECT(on_gpu.read() == sorted);
}

#ifdef OTHER_SORT
void OTHER_SORT();

int main() {
  SORT();
  OTHER_SORT();
}
#endif

// A C program, linked with the emulator. Its structs end where readable memory ends, so a library that reads
// past their `size` crashes.
#include <sortlab.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *at_end_of_memory(const void *bytes, size_t count) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  return memcpy(pages + page - count, bytes, count);
}

static void try(const char *what, const sortlab_variant *variant, sortlab_problem problem) {
  const int32_t keys[] = {5, -1, 9, 2};
  int32_t out[] = {0, 0, 0, 0};
  const sortlab_buffers buffers = {sizeof buffers, .keys_in = keys, .keys_out = out};
  const sortlab_problem *placed = at_end_of_memory(&problem, problem.size ? problem.size : sizeof problem);
  const bool supported = variant->supports(placed) && variant->scratch_bytes(placed) == 0;
  const sortlab_result result = variant->run(placed, at_end_of_memory(&buffers, sizeof buffers), NULL);
  printf("%s: supported %d, status %d, %d %d %d %d\n", what, supported, result.status, out[0], out[1], out[2],
         out[3]);
  if (problem.size == 0)
    puts(result.path);
}

int main(void) {
  sortlab_problem problem = {sizeof problem, SORTLAB_SORT, SORTLAB_I32,
                             .rows = 1,      .n = 4,       .descending = true};
  try("whole", &sortlab_sort_auto, problem);
  try("as a merge", &sortlab_merge_auto, problem);
  try("as a partition", &sortlab_partition_auto, problem);
  problem.size = offsetof(sortlab_problem, descending);
  try("cut short", &sortlab_sort_auto, problem);
  problem.size = 0;
  try("no size", &sortlab_sort_auto, problem);
  return 0;
}

#include "base/memory.h"

#include "base/fail.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *checked(void *memory, size_t bytes) {
  if (!memory)
    fail("out of host memory: could not get %zu bytes", bytes);
  return memory;
}

void *allocate_zeroed(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size), count * size);
}

char *copy_string(const char *string) { return checked(strdup(string), strlen(string)); }

void *grow(void *list, size_t count, size_t size) {
  const int full = (count & (count - 1)) == 0; // capacities are powers of two
  const size_t bytes = (count ? 2 * count : 1) * size;
  return full ? checked(realloc(list, bytes), bytes) : list;
}

// Keeps freed memory in the heap, where its pages stay mapped.
__attribute__((constructor)) static void recycle_large_blocks(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

array array_new(int64_t count, int width) {
  array items = {NULL, count, width};
  const size_t bytes = array_bytes(items);
  items.data = checked(bytes <= host_memory_bytes() ? malloc(bytes ? bytes : 1) : NULL, bytes);
  if (bytes >= 2 * (size_t)HUGE_PAGE) {
    const size_t skip = -(uintptr_t)items.data % HUGE_PAGE;
    madvise((char *)items.data + skip, bytes - skip, MADV_HUGEPAGE);
  }
  return items;
}

array array_copy(array source) {
  const array copy = array_new(source.count, source.width);
  copy_bytes(copy.data, source.data, array_bytes(source));
  return copy;
}

void array_reverse(array items) {
#pragma omp parallel for if (items.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < items.count / 2; ++i) {
    char *low = array_at(items, i), *high = array_at(items, items.count - 1 - i);
    int byte = 0;
    for (uint32_t a, b; byte + 4 <= items.width; byte += 4) {
      memcpy(&a, low + byte, 4);
      memcpy(&b, high + byte, 4);
      memcpy(low + byte, &b, 4);
      memcpy(high + byte, &a, 4);
    }
    for (; byte < items.width; ++byte) {
      const char held = low[byte];
      low[byte] = high[byte];
      high[byte] = held;
    }
  }
}

void array_free(array *items) {
  free(items->data);
  *items = (array){0};
}

void copy_bytes(void *to, const void *from, size_t bytes) {
#pragma omp parallel for if (bytes > HUGE_PAGE)
  for (size_t done = 0; done < bytes; done += HUGE_PAGE)
    memcpy((char *)to + done, (const char *)from + done, bytes - done < HUGE_PAGE ? bytes - done : HUGE_PAGE);
}

// The least limit of this process's control group and those above it, as a container or Slurm sets them.
static size_t group_limit(void) {
  char group[512] = "", path[640];
  size_t least = SIZE_MAX;
  FILE *file = fopen("/proc/self/cgroup", "r");
  while (file && fgets(path, sizeof path, file))
    sscanf(path, "0::%511s", group);
  if (file)
    fclose(file);
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    size_t limit;
    *end = '\0';
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
    if (!(file = fopen(path, "r")))
      continue;
    if (fscanf(file, "%zu", &limit) == 1 && limit < least)
      least = limit;
    fclose(file);
  }
  return least;
}

size_t host_memory_bytes(void) {
  static size_t bytes;
  if (bytes == 0) {
    const size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                 limit = group_limit();
    bytes = installed < limit ? installed : limit;
  }
  return bytes;
}

// Dealing out items: those of a tile to the threads of a block, and those of an array to the blocks of a
// grid.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// Thread t has the slots t, t + THREADS and so on, so that loads are coalesced. The loops are unrolled, and i
// can index registers.
template <int THREADS, int ITEMS, int GROUP = 1>
struct Striped {
  DEVICE static int slot_of(int i) { return i * THREADS + thread_index(); }
  DEVICE static bool is_real(int i, int count) { return i * THREADS < count - thread_index(); }

  // Calls visit(i, slot) for the thread's slots below `count`. A FULL tile needs no test.
  template <bool FULL = false, class Visit>
  DEVICE static void for_real(int count, Visit visit) {
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      if (FULL || slot_of(i) < count)
        visit(i, slot_of(i));
  }

  // The same where registers are short. The compiler cannot keep these slots or tests for a later loop.
  template <class Visit>
  DEVICE static void for_real_lean(int count, Visit visit) {
    int slot = thread_index();
    UNROLL
    for (int i = 0; i < ITEMS && slot < count; ++i, slot += int(blockDim.x))
      visit(i, slot);
  }

  // The same for GROUP slots at a time, with no branch between them. Slots past the end become the last one.
  template <class Visit>
  DEVICE static void for_own(int count, Visit visit) {
    UNROLL
    for (int first = 0; first < ITEMS && first * THREADS < count; first += GROUP) {
      UNROLL
      for (int i = first; i < first + GROUP; ++i)
        visit(i, minimum(slot_of(i), count - 1));
    }
  }
};

// One of `parts` slices of n items. They are as equal as they can be if they start on whole cache lines.
template <class Index>
struct Slice {
  Index first;
  int count;

  DEVICE Slice(Index n, u32 part, u32 parts) {
    const Index size = round_up(ceil_div(n, parts), 128);
    first = minimum(part * size, n);
    count = int(minimum(n - first, size));
  }
};

} // namespace sortlab

// Counting comparisons, in the second build of a variant that compares.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

// Counts one thread's comparisons, and adds them to the tally when it goes out of scope. In the timed build
// all of it compiles to nothing.
struct Counter {
  sortlab_tally *tally;
  u32 comparisons = 0, with_padding = 0;

  DEVICE explicit Counter(sortlab_tally *tally) : tally(tally) {}
  Counter(const Counter &) = delete;

  // Wraps the outcome of one comparison. `padding` says whether an operand was not input data.
  DEVICE bool operator()(bool outcome, bool padding = false) {
    if constexpr (COUNTING) {
      ++comparisons;
      with_padding += padding;
    }
    return outcome;
  }

  DEVICE ~Counter() {
    if (COUNTING && tally && comparisons > 0) {
      sortlab_tally &slot = tally[blockIdx.x % SORTLAB_TALLY_SLOTS];
      atomicAdd(&slot.comparisons, u64(comparisons));
      atomicAdd(&slot.padding_comparisons, u64(with_padding));
    }
  }
};

} // namespace sortlab

// The kernels for the classes of length depend on the survey, but not on each other. Each therefore starts
// as the blocks of the one before run out, and fills the multiprocessors that those leave idle.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// Zeroed before the survey.
struct SurveyOutcome {
  enum { UNKNOWN, USABLE, SPOILT };
  u32 has_bad_offset; // the survey writes this
  u32 state;          // and the first kernel after it this
};

struct ClassTurn {
  bool is_first;
  SurveyOutcome *survey;

  // On the host, for each launch in order.
  ClassTurn take() {
    const ClassTurn own = *this;
    is_first = false;
    return own;
  }

  // Waits for the survey, and returns whether its lists are usable. A later kernel's own wait would last
  // until the kernel before it ends, so the first kernel passes the survey's writes on through a flag. All of
  // its blocks have started by then, so the flag is sure to come.
  DEVICE bool begin() const {
    if (is_first)
      wait_for_previous_kernel();
    let_next_kernel_start();
    u32 state = SurveyOutcome::UNKNOWN;
    if (is_first) {
      state = survey->has_bad_offset ? SurveyOutcome::SPOILT : SurveyOutcome::USABLE;
      if (blockIdx.x == 0 && threadIdx.x == 0)
        publish_with_release(&survey->state, state);
      return state == SurveyOutcome::USABLE;
    }
    // Only one thread acquires, because that empties the L1 cache which other blocks are using.
    for (SpinWait spin;
         threadIdx.x == 0 && (state = observe_with_acquire(&survey->state)) == SurveyOutcome::UNKNOWN;)
      spin.pause();
    return !__syncthreads_or(state == SurveyOutcome::SPOILT);
  }

  // So that whatever waits for this kernel has waited for all before it. A kernel ends with its last block,
  // so one block is enough, and the others can make room.
  DEVICE static void end() {
    if (blockIdx.x == 0)
      wait_for_previous_kernel();
  }
};

} // namespace sortlab

// The kernels for the classes of length depend on the survey, but not on each other. Each therefore starts
// as the blocks of the one before run out, and fills the multiprocessors that those leave idle.
#pragma once

#include "core/input/errors.cuh"

namespace sortlab {

struct ClassTurn {
  bool is_first;
  InputErrors errors;
  u32 *survey_is_over; // zeroed before the survey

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
    if (is_first && blockIdx.x == 0 && threadIdx.x == 0)
      publish_with_release(survey_is_over, 1);
    for (SpinWait spin; !is_first && observe_with_acquire(survey_is_over) == 0;)
      spin.pause();
    return !errors.were_reported();
  }

  // So that whatever waits for this kernel has waited for all before it. A kernel ends with its last block,
  // so one block is enough, and the others can make room.
  DEVICE static void end() {
    if (blockIdx.x == 0)
      wait_for_previous_kernel();
  }
};

} // namespace sortlab

// The kernels for the classes of length depend on the survey, but not on each other. Each therefore starts
// as the blocks of the one before run out, and fills the multiprocessors that those leave idle.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

struct ClassTurn {
  const u32 *has_bad_offset; // the survey's finding
  int launches = 0;

  // On the host, for each launch in order. The first is an ordinary one, so the survey has ended before any
  // of these kernels starts. They cannot wait for it themselves, since that wait is for the kernel just
  // before.
  bool next_may_overlap() { return launches++ > 0; }

  // Returns whether the survey's lists are usable.
  DEVICE bool begin() const {
    let_next_kernel_start();
    return *has_bad_offset == 0;
  }

  // So that whatever waits for this kernel has waited for all before it. A kernel ends with its last block,
  // so one block is enough, and the others can make room.
  DEVICE static void end() {
    if (blockIdx.x == 0)
      wait_for_previous_kernel();
  }
};

} // namespace sortlab

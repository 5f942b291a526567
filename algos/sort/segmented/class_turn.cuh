// The kernels for the classes of length depend on the survey, but not on each other. Each therefore starts
// as the blocks of the one before run out, and fills the multiprocessors that those leave idle.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

struct ClassTurn {
  bool is_first;

  // On the host, for each launch in order.
  ClassTurn take() {
    const ClassTurn own = *this;
    is_first = false;
    return own;
  }

  // The later kernels cannot start before the first has seen the survey end and its writes reach memory. They
  // rely on that to read the lists, since a wait of their own would last until the kernel before them ends.
  DEVICE void begin() const {
    if (is_first)
      wait_for_previous_kernel();
    let_next_kernel_start();
  }

  // So that whatever waits for this kernel has waited for all before it. A kernel ends with its last block,
  // so one block is enough, and the others can make room.
  DEVICE static void end() {
    if (blockIdx.x == 0)
      wait_for_previous_kernel();
  }
};

} // namespace sortlab

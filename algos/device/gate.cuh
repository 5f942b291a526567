// Choosing between sorts on the device: the host enqueues them all, and a word that an earlier kernel wrote
// lets one of them run.
//
// Cost: one or two microseconds for each kernel that is shut out.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

struct Gate {
  const u32 *flag; // null if there is no other sort
  u32 open;

  DEVICE bool is_open() const { return !flag || *flag == open; }

  // How a kernel behind the gate starts.
  DEVICE bool lets_in() const {
    follow_previous_kernel();
    return is_open();
  }
};

} // namespace sortlab

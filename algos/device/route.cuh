// Recording the way that a call took on the device. It costs a launch, but only if the caller asks for it.
#pragma once

#include "core/variant.cuh"

namespace sortlab {

template <class Describe>
static __global__ void write_route(Describe describe, char *route) {
  int length = 0;
  describe([&](bool was_taken, const char *name) {
    if (was_taken && length > 0 && length < SORTLAB_ROUTE_BYTES - 1)
      route[length++] = '+';
    while (was_taken && *name && length < SORTLAB_ROUTE_BYTES - 1)
      route[length++] = *name++;
  });
}

// On the device, describe(add) calls add(was_taken, name) for each way. Returns the notes for `took`.
template <class Describe>
static u32 record_route(const Buffers &b, Describe describe, Stream stream) {
  if (b.route)
    launch(write_route<Describe>, {1, 1}, stream, describe, b.route);
  return SORTLAB_HAS_ROUTE;
}

} // namespace sortlab

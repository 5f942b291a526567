// Thrust's sort, from the CUDA toolkit. It sorts in place on the default stream, allocates its own scratch,
// and waits.
#include "core/wrap.cuh"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

SORTLAB_WRAP(sort, thrust_sort, .keys = "u32 f32", .in_place = true,
             .promises = SORTLAB_DEFAULT_STREAM | SORTLAB_ALLOCATES | SORTLAB_WAITS,
             .float_order = SORTLAB_NANS_BY_BITS) {
  thrust::sort(thrust::device, call.keys_in, call.keys_in + call.n);
}

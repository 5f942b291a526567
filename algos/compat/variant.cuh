// What common/variant.cuh offered before make_variant and Delegate.
#pragma once

#include "core/delegate.cuh"

inline bool buffers_are_sound(const sortlab_problem &p, const sortlab_buffers &b, sortlab_layout layout,
                              size_t scratch_bytes) {
  return sortlab_buffers_are_valid(&p, &b, layout, scratch_bytes);
}

inline bool problem_is_sound(const sortlab_problem &p) { return sortlab_problem_is_valid(&p); }

// A vtable's `run`, for a variant that fills in the rest of its vtable itself. It opts in to no feature.
template <auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE, sortlab_layout LAYOUT = SORTLAB_TWO_OUTPUTS>
sortlab_result checked(const sortlab_problem *problem, const sortlab_buffers *buffers, void *stream) {
  const sortlab_problem p = sortlab_read_problem(problem);
  if (p.features != 0)
    return sortlab::refused(SORTLAB_UNSUPPORTED);
  return sortlab::run_checked<SUPPORTS, SCRATCH_BYTES, ENQUEUE>(p, sortlab_read_buffers(buffers), LAYOUT,
                                                                sortlab::Stream(stream));
}

inline sortlab_result delegate(const sortlab_variant &to, sortlab_problem problem,
                               const sortlab_buffers &buffers, sortlab::Stream stream) {
  return sortlab::Delegate{to}.run(problem, buffers, stream);
}

// Handing a call to another variant.
#pragma once

#include "core/variant.cuh"

// Gives this file another variant's vtable as `name`, in the same build.
#define SORTLAB_USES(op, name)                                                                               \
  extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name);                                                 \
  static const sortlab_variant &name = SORTLAB_SYMBOL(op, name)

namespace sortlab {

// A variant in one of its configs. The config of the problem that it is given is the caller's, and is
// ignored.
struct Delegate {
  const sortlab_variant &variant;
  int config = 0;

  Problem configured(Problem p) const {
    p.config = config;
    return p;
  }
  bool supports(const Problem &p) const {
    const Problem own = configured(p);
    return variant.supports(&own);
  }
  size_t scratch_bytes(const Problem &p) const {
    const Problem own = configured(p);
    return variant.scratch_bytes(&own);
  }

  // The variant's name becomes the path. Its own path is stored in `own_path`, unless that is null.
  sortlab_result run(const Problem &p, const Buffers &b, Stream stream,
                     const char **own_path = nullptr) const {
    if (!may_enqueue())
      return failed(CallScope::first_refusal());
    const Problem own = configured(p);
    sortlab_result result = variant.run(&own, &b, stream);
    // A variant in another library keeps its own record of refusals.
    if (result.status == SORTLAB_LAUNCH_FAILED && CallScope::is_open())
      CallScope::note({sortlab_cuda_error(result), result.path});
    if (result.status != SORTLAB_OK)
      return result;
    if (own_path)
      *own_path = result.path;
    result.path = variant.name;
    result.notes |= variant.promises & SORTLAB_COMPARES ? 0 : SORTLAB_NO_COMPARATOR;
    return result;
  }
};

} // namespace sortlab

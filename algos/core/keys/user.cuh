// A user's key. `make KEY=FILE` compiles variants a second time, with SORTLAB_USER_KEY defined. In
// such a build, a variant serves that key and no other.
#pragma once

#include "core/keys/comparator.cuh"
#include "sortlab.h"

#ifdef SORTLAB_USER_KEY

#include <cmath>

#include "sortlab_user_key.cuh" // written by mk/key.mk; it includes the file

static_assert(sizeof(Key) <= SORTLAB_MOST_KEY_BYTES, "a Key may have up to 64 bytes");

namespace sortlab {

struct UserLess {
  bool descending;

  DEVICE bool operator()(const ::Key &a, const ::Key &b) const {
    return descending ? ::less(b, a) : ::less(a, b);
  }
};

using UserOrder = ComparatorOrder<::Key, UserLess>;

inline bool is_key_of_this_build(const sortlab_problem &p) {
  return p.key == SORTLAB_USER && p.key_bytes == sizeof(::Key) && p.key_alignment == alignof(::Key);
}

} // namespace sortlab

#else

namespace sortlab {

inline bool is_key_of_this_build(const sortlab_problem &p) { return p.key != SORTLAB_USER; }

} // namespace sortlab

#endif

// What common/tuning.cuh offered before Delegate and choose_from.
#pragma once

#include "core/tuning.cuh"

using Choice = sortlab::Delegate;

// Static, so that a plugin with a common/tuned.inc of its own gets that table.
static inline Choice tuned_or(const sortlab_variant &by_rule, const sortlab_problem &p,
                              std::initializer_list<const sortlab_variant *> candidates) {
  static constexpr sortlab::Tuned TABLE[] = {
#include "common/tuned.inc"
      {}};
  return sortlab::choose_from(TABLE, by_rule, p, candidates);
}

// The table that `make tune` writes: which variant was fastest for a kind of problem on an architecture.
#pragma once

#include "core/delegate.cuh"

#include <cstring>
#include <initializer_list>

namespace sortlab {

// One line of the table.
struct Tuned {
  int architecture;
  sortlab_op op;
  int key_bytes;
  bool floats, with_values, in_rows;
  i64 above, up_to; // of n
  const char *variant, *config;

  bool covers(const Problem &p) const {
    constexpr i64 FILLS_THE_GPU = 1 << 20; // rows are tuned with the GPU full
    return op == p.op && above < p.n && p.n <= up_to && key_bytes == sortlab_key_bytes(p.key) &&
           floats == sortlab_key_is_float(p.key) && with_values == (p.value != SORTLAB_VALUE_NONE) &&
           in_rows == (p.rows > 1) && (!in_rows || sortlab_items(&p) >= FILLS_THE_GPU) && !p.has_bit_range &&
           p.value != SORTLAB_VALUE_RECORD;
  }
};

constexpr Tuned TUNED_TABLE[] = {
#include "core/tuned.inc"
    {}};

// From 1; 0 for the empty name; -1 if the variant has no such config any more.
inline int config_named(const sortlab_variant &variant, const char *name) {
  for (int i = 0; *name && variant.configs && variant.configs[i].name; ++i)
    if (strcmp(variant.configs[i].name, name) == 0)
      return i + 1;
  return *name ? -1 : 0;
}

// The table's choice, or else `by_rule`. Only the `candidates` can be chosen, since they keep what `auto`
// promises. It is static, so that a plugin with a table of its own gets that table.
static inline Delegate choose_from(const sortlab_variant &by_rule, const Problem &p,
                                   std::initializer_list<const sortlab_variant *> candidates) {
  for (const Tuned *line = TUNED_TABLE; line->variant; ++line)
    if (line->covers(p) && line->architecture == architecture())
      for (const sortlab_variant *candidate : candidates) {
        const Delegate choice = {*candidate, config_named(*candidate, line->config)};
        if (strcmp(candidate->name, line->variant) == 0 && choice.config >= 0 && choice.supports(p))
          return choice;
      }
  return {by_rule};
}

} // namespace sortlab

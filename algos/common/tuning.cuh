// What `auto` runs: the winner that `make tune` measured on this architecture, or else what its own rules
// say.
#pragma once

#include "common/variant.cuh"

#include <cstring>
#include <initializer_list>

#ifdef __CUDACC__
inline int architecture() {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
         device_attribute(cudaDevAttrComputeCapabilityMinor);
}
#else
inline int architecture() { return 90; } // the emulator has an H100's limits, and so takes its paths
#endif

struct Tuned {
  int architecture;
  sortlab_op op;
  int key_bytes;
  bool floats, with_values, in_rows;
  i64 above, up_to; // of n
  const char *variant, *config;

  // Rows are tuned with the GPU full.
  bool covers(const Problem &p) const {
    return op == p.op && above < p.n && p.n <= up_to && key_bytes == sortlab_key_bytes(p.key) &&
           floats == sortlab_key_is_float(p.key) && with_values == (p.value != SORTLAB_VALUE_NONE) &&
           in_rows == (p.rows > 1) && (!in_rows || sortlab_items(&p) >= 1 << 20) && !p.has_bit_range &&
           p.value != SORTLAB_VALUE_RECORD;
  }
};

// A variant in one of its configs.
struct Choice {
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
  // The variant's name becomes the path.
  sortlab_result run(const Problem &p, const Buffers &b, Stream stream) const {
    const Problem own = configured(p);
    sortlab_result result = variant.run(&own, &b, stream);
    result.path = variant.name;
    result.notes |= variant.promises & SORTLAB_COMPARES ? 0 : SORTLAB_NO_COMPARATOR;
    return result;
  }
};

// From 1; 0 for the empty name; -1 if the variant has no such config any more.
inline int config_named(const sortlab_variant &variant, const char *name) {
  for (int i = 0; *name && variant.configs && variant.configs[i].name; ++i)
    if (strcmp(variant.configs[i].name, name) == 0)
      return i + 1;
  return *name ? -1 : 0;
}

// Only the `candidates` can be chosen, since they keep what `auto` promises. It is static so that a loaded
// variant with a table of its own does not get ours.
static inline Choice tuned_or(const sortlab_variant &by_rule, const Problem &p,
                              std::initializer_list<const sortlab_variant *> candidates) {
  static constexpr Tuned TABLE[] = {
#include "common/tuned.inc"
      {}};
  for (const Tuned *line = TABLE; line->variant; ++line)
    if (line->covers(p) && line->architecture == architecture())
      for (const sortlab_variant *candidate : candidates) {
        const Choice choice = {*candidate, config_named(*candidate, line->config)};
        if (strcmp(candidate->name, line->variant) == 0 && choice.config >= 0 && choice.supports(p))
          return choice;
      }
  return {by_rule};
}

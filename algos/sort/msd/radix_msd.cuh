// The launches of radix_msd, which by_sample and radix_msd_stable combine with their own. All are enqueued,
// and a word in device memory says which of them do the work. Those that return a number return notes for
// `took`.
#pragma once

#include "core/variant.cuh"

namespace sortlab::msd {

// The bits of that word, which is the first of the scratch. Without any, the MSD passes sort.
constexpr u32 NOT_BY_MSD = 1;      // alone, it calls for the LSD fallback
constexpr u32 MANY_LSD_PASSES = 2; // both together call for splitters
constexpr u32 BY_COPY = 4;         // with the first, the input was in order, and nothing is left to do

// This config takes the way of the largest arrays, so that small ones can test it.
constexpr int AS_IF_HUGE = 1;

// The state comes first in the scratch, and the rest is free if it hands the job over.
size_t msd_state_bytes(const Problem &p);
size_t msd_scratch_bytes(const Problem *p);
bool msd_can_hand_over(const Problem &p);
// It hands the job over if its fallback would cost more than `most_passes`.
u32 enqueue_msd(const Problem &p, const Buffers &b, bool wants_msd, float most_passes, Stream stream);

struct Buckets {
  u32 count, capacity;
  bool are_large = false;

  int low_bits() const { return log2_ceil(count) / 2; }
};

// For a sort with passes of its own: the kernels before them, and those after.
bool msd_can_count(const Problem &p, Buckets buckets);
void enqueue_msd_count(const Problem &p, const Buffers &b, Buckets buckets, float cost_in_lsd_passes,
                       Stream stream);
u32 enqueue_msd_fallback(const Problem &p, const Buffers &b, Stream stream);

} // namespace sortlab::msd

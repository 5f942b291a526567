// The launches of radix_msd and of splitter_sort, which by_sample and radix_msd_stable combine. All are
// enqueued, and a word in device memory says which of them do the work.
//
// Defined in algos/sort/msd/radix_msd.cu algos/sort/sample/splitter_sort.cu
#pragma once

#include "core/variant.cuh"

namespace sortlab {

// The bits of that word, which is the first of the scratch. Without any, the MSD passes sort.
constexpr u32 NOT_BY_MSD = 1;      // alone, it calls for the LSD fallback
constexpr u32 MANY_LSD_PASSES = 2; // both together call for splitters

// In radix_msd, splitter_sort and by_sample, this config takes the route of the largest arrays, so that small
// ones can test it.
constexpr int AS_IF_HUGE = 1;

// From radix_msd.cu. Its state comes first in the scratch, and the rest is free if it hands the job over.
size_t msd_state_bytes(const Problem &p);
size_t msd_scratch_bytes(const Problem &p);
bool msd_can_hand_over(const Problem &p);
void enqueue_msd_or_hand_over(const Problem &p, const Buffers &b, bool wants_msd, Stream stream);

struct Buckets {
  u32 count, capacity;
  bool are_large = false;

  int low_bits() const { return log2_ceil(count) / 2; }
};

// Also from radix_msd.cu, for a sort with passes of its own: the kernels before them, and those after.
bool msd_can_count(const Problem &p, Buckets buckets);
void enqueue_msd_count(const Problem &p, const Buffers &b, Buckets buckets, float cost_in_lsd_passes,
                       Stream stream);
void enqueue_msd_fallback(const Problem &p, const Buffers &b, Stream stream);

// From splitter_sort.cu, for 64-bit keys. The kernels return at once unless *flag is `open`.
int splitter_levels(const Problem &p);
void enqueue_gated_splitter_sort(const Problem &p, const Buffers &b, const u32 *flag, u32 open,
                                 Stream stream);

} // namespace sortlab

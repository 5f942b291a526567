// Least-significant-digit radix sort with one pass over the data for each digit, after Adinets and
// Merrill's Onesweep. One kernel counts all digits up front. In a pass, each tile learns from its
// predecessors, by look-back, where its keys of each digit go. The first pass takes values straight from
// their source, so indices are never stored unsorted, and no pass writes to the input.
//
// Cost: one read of the keys, then one read and one write of keys and values for each 8 bits in which
// the keys differ.
#include "common/copy_rows.cuh"
#include "common/one_pass_radix.cuh"

namespace {

bool supports(const Problem *p) { return is_radix_problem(*p); }

size_t scratch_bytes(const Problem *p) {
  return sortlab_items(p) > 0 && radix_passes(*p) > 0 ? OnePassScratch(*p, nullptr).bytes : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (radix_passes(p) == 0)
    return copy_rows(p, b, stream);
  const OnePassScratch scratch(p, b.scratch);
  fill_bytes(b.scratch, 0, scratch.zeroed_bytes, stream);
  with_radix_tile(p, [&](auto tile, auto order) {
    enqueue_one_pass_sort<typename decltype(tile)::type, false>(p, b, scratch, order, nullptr, stream);
  });
  return took(scratch.statuses.name());
}

} // namespace

SORTLAB_VARIANT(sort, radix_one_pass) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "radix_one_pass",
    .summary = "radix sort with one pass for each digit, by look-back",
    .serves = "any rows and n, every key and value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Offsets::CONFIGS,
    .edges = RADIX_EDGES,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};

// Least-significant-digit radix sort with one pass over the data for each digit, after Adinets and
// Merrill's Onesweep. One kernel counts all digits up front. In a pass, each tile learns from its
// predecessors, by look-back, where its keys of each digit go. The first pass takes values straight from
// their source, so indices are never stored unsorted, and no pass writes to the input.
//
// Cost: one read of the keys, then one read and one write of keys and values for each 8 bits in which
// the keys differ.
#include "device/copy_rows.cuh"
#include "device/radix/one_pass_sort.cuh"

namespace sortlab {
namespace {

bool supports(const Problem *p) { return is_radix_problem(*p); }

size_t scratch_bytes(const Problem *p) {
  return radix_passes(*p) > 0 ? OnePassScratch(*p, nullptr).bytes : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (radix_passes(p) == 0)
    return copy_rows(p, b, stream);
  return with_radix_tile(p, [&](auto tile, auto order) {
    return sort_by_digits<typename decltype(tile)::type>(p, b, order, stream);
  });
}

} // namespace

SORTLAB_VARIANT(sort, radix_one_pass) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "radix_one_pass",
    .summary = "radix sort with one pass for each digit, by look-back",
    .serves = "any rows and n, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Offsets::CONFIGS,
    .edges = RADIX_EDGES,
});

} // namespace sortlab

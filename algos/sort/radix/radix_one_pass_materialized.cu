// radix_one_pass, but generated values are first written to memory and then sorted like any others. The
// difference between the two is exactly what a first pass that reads from a counter saves.
//
// Cost: that of radix_one_pass, plus one write and one read of the values, and scratch to hold them.
#include "core/delegate.cuh"
#include "device/copy_rows.cuh"

namespace sortlab {

SORTLAB_USES(sort, radix_one_pass);

namespace {

const Delegate SORT = {radix_one_pass};

bool supports(const Problem *p) { return p->config == 0 && SORT.supports(*p); }

size_t scratch_bytes(const Problem *p) { return generated_value_bytes(*p) + SORT.scratch_bytes(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return SORT.run(with_stored_values(p), store_generated_values(p, b, stream), stream);
}

} // namespace

SORTLAB_VARIANT(sort,
                radix_one_pass_materialized) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "radix_one_pass_materialized",
    .summary = "radix_one_pass with the indices written to memory first",
    .serves = "any rows and n, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
});

} // namespace sortlab

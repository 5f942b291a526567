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

size_t value_bytes(const Problem &p) {
  return sortlab_value_is_stored(p.value)
             ? 0
             : round_up(size_t(sortlab_items(&p)) * sortlab_value_bytes(&p), SORTLAB_SCRATCH_ALIGNMENT);
}

bool supports(const Problem *p) { return p->config == 0 && SORT.supports(*p); }

size_t scratch_bytes(const Problem *p) { return value_bytes(*p) + SORT.scratch_bytes(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  Buffers inner = b;
  if (value_bytes(p) > 0) {
    materialize_values(p, b, b.scratch, stream);
    inner.values_in = b.scratch;
    inner.scratch = static_cast<char *>(b.scratch) + value_bytes(p);
    inner.scratch_bytes -= value_bytes(p);
  }
  return SORT.run(with_stored_values(p), inner, stream);
}

} // namespace

constexpr sortlab_variant DECLARED = {
    .name = "radix_one_pass_materialized",
    .summary = "radix_one_pass with the indices written to memory first",
    .serves = "any rows and n, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
};

SORTLAB_VARIANT(sort, radix_one_pass_materialized) =
    make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>(DECLARED);

} // namespace sortlab

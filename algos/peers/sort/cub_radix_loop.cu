// cub::DeviceRadixSort on one row after another, which is how a CUB user sorts a few long rows.
#include "device/copy_rows.cuh"
#include "peers/sort/cub_radix.cuh"

namespace sortlab {
namespace {

// Each row takes about ten launches. With more rows, the segmented sorts are many times faster.
constexpr i64 MOST_ROWS = 256;

Problem one_row_of(const Problem &p) {
  Problem row = with_stored_values(p);
  row.rows = 1;
  return row;
}

bool supports(const Problem *p) {
  const Problem row = one_row_of(*p);
  return p->rows <= MOST_ROWS && cub_radix_supports(&row);
}

size_t scratch_bytes(const Problem *p) {
  return generated_value_bytes(*p) + cub_radix_scratch_bytes(one_row_of(*p), CubInput::CONST);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Buffers all = store_generated_values(p, b, stream);
  for (i64 row = 0; row < p.rows; ++row) {
    const i64 keys_before = row * p.n * sortlab_key_bytes(p.key),
              values_before = row * p.n * sortlab_value_bytes(&p);
    Buffers own = all;
    own.keys_in = static_cast<const char *>(all.keys_in) + keys_before;
    own.keys_out = static_cast<char *>(all.keys_out) + keys_before;
    own.values_in = static_cast<const char *>(all.values_in) + values_before;
    own.values_out = static_cast<char *>(all.values_out) + values_before;
    cub_radix_enqueue(one_row_of(p), own, CubInput::CONST, stream);
  }
  return took("DeviceRadixSort");
}

} // namespace

SORTLAB_VARIANT(sort, cub_radix_loop) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "cub_radix_loop",
    .summary = "cub::DeviceRadixSort on each row in turn",
    .serves = "up to 256 rows of the keys that cub_radix serves, with any values but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_BY_BITS,
});

} // namespace sortlab

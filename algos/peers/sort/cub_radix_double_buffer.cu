// cub::DeviceRadixSort on a DoubleBuffer: it may overwrite its input, and needs no scratch copy of it.
#include "peers/sort/cub_radix.cuh"

namespace sortlab {
namespace {

size_t scratch_bytes(const Problem *p) { return cub_radix_scratch_bytes(*p, CubInput::OVERWRITTEN); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return cub_radix_enqueue(p, b, CubInput::OVERWRITTEN, stream);
}

} // namespace

SORTLAB_VARIANT(sort, cub_radix_double_buffer) =
    make_variant<SORTLAB_SORT, cub_radix_supports, scratch_bytes, enqueue>({
        .name = "cub_radix_double_buffer",
        .summary = "cub::DeviceRadixSort on a DoubleBuffer",
        .serves = CUB_RADIX_SERVES,
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_OVERWRITES_INPUT | SORTLAB_PEER,
        .float_order = SORTLAB_NANS_BY_BITS,
    });

} // namespace sortlab

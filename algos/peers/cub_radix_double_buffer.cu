// cub::DeviceRadixSort on a DoubleBuffer: it may overwrite its input, and needs no scratch copy of it.
#include "peers/cub_radix.cuh"

namespace {

size_t scratch_bytes(const Problem *p) { return cub_radix_scratch_bytes(*p, CubInput::OVERWRITTEN); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return cub_radix_enqueue(p, b, CubInput::OVERWRITTEN, stream);
}

} // namespace

SORTLAB_VARIANT(sort, cub_radix_double_buffer) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "cub_radix_double_buffer",
    .summary = "cub::DeviceRadixSort on a DoubleBuffer",
    .serves = "one row of fewer than 2^31 i8, u32, u64 or f32 keys, alone or with u32 or index values",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_OVERWRITES_INPUT | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_BY_BITS,
    .supports = cub_radix_supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<cub_radix_supports, scratch_bytes, enqueue>,
};

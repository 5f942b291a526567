// cub::DevicePartition: one buffer, with the rejected items reversed at its rear.
#include "peers/cub_partition.cuh"

namespace {

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  return with_partition_types(p, b, [&](const auto *keys, auto below, auto n) {
    auto *out = static_cast<decltype(below.threshold) *>(b.keys_out);
    return p.select_by == SORTLAB_BY_FLAGS
               ? cub::DevicePartition::Flagged(temporary, bytes, keys, b.flags, out, b.selected_count, n,
                                               stream)
               : cub::DevicePartition::If(temporary, bytes, keys, out, b.selected_count, n, below, stream);
  });
}

} // namespace

SORTLAB_VARIANT(partition, cub_partition) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "cub_partition",
    .summary = "cub::DevicePartition",
    .serves = "signed integers, u32, f32 or f64, without values and with nothing discarded",
    .op = SORTLAB_PARTITION,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .layout = SORTLAB_REVERSED_REAR,
    .configs = Offsets::CONFIGS,
    .supports = supports,
    .scratch_bytes = cub_scratch_bytes<call>,
    .run = checked<supports, cub_scratch_bytes<call>, enqueue<call>, SORTLAB_REVERSED_REAR>,
};

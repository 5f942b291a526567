// cub::DevicePartition: one buffer, with the rejected items reversed at its rear.
#include "peers/partition/cub_partition.cuh"

namespace sortlab::cub_partitions {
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

SORTLAB_VARIANT(partition, cub_partition) =
    make_variant<SORTLAB_PARTITION, supports, cub_scratch_bytes<call>, enqueue<call>, SORTLAB_REVERSED_REAR>({
        .name = "cub_partition",
        .summary = "cub::DevicePartition",
        .serves = "signed integers, u32, f32 or f64, without values and with nothing discarded",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS | SORTLAB_PEER,
        .float_order = SORTLAB_NANS_UNSUPPORTED,
        .configs = Offsets::CONFIGS,
    });

} // namespace sortlab::cub_partitions

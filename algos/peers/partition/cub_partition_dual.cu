// The dispatch behind thrust::stable_partition_copy: CUB's partition with two distinct outputs. It has no
// public entry in CUB, and Thrust's waits for the count, so this calls the dispatch layer as Thrust does.
#define CCCL_IGNORE_DEPRECATED_API // newer releases deprecate that layer
#include "peers/partition/cub_partition.cuh"

namespace sortlab::cub_partitions {
namespace {

template <class Key, class Flags, class Predicate, class Offset>
cudaError_t dispatch(const Buffers &b, void *temporary, size_t &bytes, const Key *keys, Flags flags,
                     Predicate predicate, Offset n, Stream stream) {
  using Outputs = cub::detail::select::partition_distinct_output_t<Key *, Key *>;
  const Outputs outputs = {static_cast<Key *>(b.keys_out), static_cast<Key *>(b.rejected_keys)};
  return cub::DispatchSelectIf<const Key *, Flags, Outputs, i64 *, Predicate, cub::NullType, Offset,
                               cub::SelectImpl::Partition>::Dispatch(temporary, bytes, keys, flags, outputs,
                                                                     b.selected_count, predicate,
                                                                     cub::NullType{}, n, stream);
}

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  return with_partition_types(p, b, [&](const auto *keys, auto below, auto n) {
    return p.select_by == SORTLAB_BY_FLAGS
               ? dispatch(b, temporary, bytes, keys, b.flags, cub::NullType{}, n, stream)
               : dispatch(b, temporary, bytes, keys, static_cast<cub::NullType *>(nullptr), below, n, stream);
  });
}

} // namespace

SORTLAB_VARIANT(partition, cub_partition_dual) =
    make_variant<SORTLAB_PARTITION, supports, cub_scratch_bytes<call>, enqueue<call>>({
        .name = "cub_partition_dual",
        .summary = "CUB's two-output partition, as Thrust calls it",
        .serves = "signed integers, u32, f32 or f64, without values and with nothing discarded",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS | SORTLAB_PEER,
        .float_order = SORTLAB_NANS_UNSUPPORTED,
        .configs = Offsets::CONFIGS,
    });

} // namespace sortlab::cub_partitions

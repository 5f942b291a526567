// cub::DeviceRadixSort with a const input. It takes only pointers, so indices are written first, as part
// of its work.
#include "peers/cub_radix.cuh"

#include "common/copy_rows.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace {

// The first buffer of each pair holds the input. `in_second` comes back with where the result is.
struct Call {
  void *keys[2], *values[2];
  void *temporary;
  size_t bytes;
  bool in_second;
};

template <class Key>
cudaError_t sort_as(const Problem &p, CubInput input, Call &call, Stream stream) {
  using Sort = cub::DeviceRadixSort;
  cub::DoubleBuffer<Key> keys(static_cast<Key *>(call.keys[0]), static_cast<Key *>(call.keys[1]));
  cub::DoubleBuffer<u32> values(static_cast<u32 *>(call.values[0]), static_cast<u32 *>(call.values[1]));
  const int n = int(p.n), begin = first_sorted_bit(p), end = end_of_sorted_bits(p);
  const auto sort_keys = [&](auto &&...buffers) {
    return p.descending
               ? Sort::SortKeysDescending(call.temporary, call.bytes, buffers..., n, begin, end, stream)
               : Sort::SortKeys(call.temporary, call.bytes, buffers..., n, begin, end, stream);
  };
  const auto sort_pairs = [&](auto &&...buffers) {
    return p.descending
               ? Sort::SortPairsDescending(call.temporary, call.bytes, buffers..., n, begin, end, stream)
               : Sort::SortPairs(call.temporary, call.bytes, buffers..., n, begin, end, stream);
  };
  const bool pairs = p.value != SORTLAB_VALUE_NONE;
  if (input == CubInput::CONST)
    return pairs ? sort_pairs(keys.Current(), keys.Alternate(), values.Current(), values.Alternate())
                 : sort_keys(keys.Current(), keys.Alternate());
  const cudaError_t status = pairs ? sort_pairs(keys, values) : sort_keys(keys);
  call.in_second = keys.selector == 1;
  return status;
}

auto sorter_for(sortlab_key key) -> decltype(&sort_as<u32>) {
  switch (key) {
  case SORTLAB_I8: return sort_as<int8_t>;
  case SORTLAB_U32: return sort_as<u32>;
  case SORTLAB_U64: return sort_as<u64>;
  case SORTLAB_F32: return sort_as<float>;
  default: return nullptr;
  }
}

size_t index_bytes(const Problem &p) {
  return p.value == SORTLAB_VALUE_INDEX ? round_up(p.n * sizeof(u32), 256) : 0;
}

size_t scratch_bytes(const Problem *p) { return cub_radix_scratch_bytes(*p, CubInput::CONST); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return cub_radix_enqueue(p, b, CubInput::CONST, stream);
}

} // namespace

bool cub_radix_supports(const Problem *p) {
  return sorter_for(p->key) && p->comparator == SORTLAB_COMPARE_KEYS && p->rows <= 1 && p->n <= INT32_MAX &&
         radix_passes(*p) > 0 && (p->value == SORTLAB_VALUE_NONE || has_32_bit_values(*p));
}

size_t cub_radix_scratch_bytes(const Problem &p, CubInput input) {
  if (sortlab_items(&p) == 0)
    return 0;
  Call query = {};
  sorter_for(p.key)(p, input, query, nullptr);
  return index_bytes(p) + query.bytes;
}

sortlab_result cub_radix_enqueue(const Problem &p, const Buffers &b, CubInput input, Stream stream) {
  Call call = {{const_cast<void *>(b.keys_in), b.keys_out},
               {const_cast<void *>(b.values_in), b.values_out},
               static_cast<char *>(b.scratch) + index_bytes(p),
               b.scratch_bytes - index_bytes(p),
               true};
  if (p.value == SORTLAB_VALUE_INDEX) {
    call.values[0] = b.scratch;
    // CUB's rule on current GPUs: up to a few thousand keys take one kernel, and more a pass for each 8 bits.
    // After an even number the result is in the first buffer, so the indices should start in the output.
    if (input == CubInput::OVERWRITTEN && call.bytes > 256 && radix_passes(p) % 2 == 0)
      exchange(call.values[0], call.values[1]);
    materialize_values(p, b, call.values[0], stream);
  }
  const cudaError_t status = sorter_for(p.key)(p, input, call, stream);
  if (p.value == SORTLAB_VALUE_INDEX && call.values[call.in_second] != b.values_out)
    copy_bytes(b.values_out, call.values[call.in_second], p.n * sizeof(u32), stream);
  const u32 in_input = SORTLAB_KEYS_IN_INPUT | (p.value == SORTLAB_VALUE_U32 ? SORTLAB_VALUES_IN_INPUT : 0);
  return cub_result(status, call.in_second ? "result_in_output" : "result_in_input",
                    call.in_second ? 0 : in_input);
}

SORTLAB_VARIANT(sort, cub_radix) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "cub_radix",
    .summary = "cub::DeviceRadixSort with a const input",
    .serves = "one row of fewer than 2^31 i8, u32, u64 or f32 keys, alone or with u32 or index values",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_BY_BITS,
    .supports = cub_radix_supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<cub_radix_supports, scratch_bytes, enqueue>,
};

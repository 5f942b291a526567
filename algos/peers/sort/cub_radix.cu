// cub::DeviceRadixSort with a const input, with the faster of 32- and 64-bit counts for each type, in
// small arrays and in large ones.
#include "peers/sort/cub_radix.cuh"

#include "core/digits.cuh"
#include "device/copy_rows.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace sortlab {
namespace {

// The types and sizes for which the sweep found a 64-bit count faster.
constexpr struct {
  sortlab_key key;
  int value_bytes;
  bool is_large;
} WIDE_COUNTS[] = {
#include "peers/sort/cub_radix.inc"
    {}};

constexpr bool wants_wide_count(sortlab_key key, int value_bytes, bool is_large) {
  for (const auto &type : WIDE_COUNTS)
    if (type.key == key && type.value_bytes == value_bytes && type.is_large == is_large)
      return true;
  return false;
}

// The first buffer of each pair holds the input. `in_second` comes back with where the result is.
struct Call {
  void *keys[2], *values[2];
  void *temporary;
  size_t bytes;
  bool in_second;
};

template <class Key, class Value, class Count>
cudaError_t call_cub(const Problem &p, Count n, CubInput input, Call &call, Stream stream) {
  using Sort = cub::DeviceRadixSort;
  constexpr bool PAIRS = !std::is_same_v<Value, cub::NullType>;
  cub::DoubleBuffer<Key> keys(static_cast<Key *>(call.keys[0]), static_cast<Key *>(call.keys[1]));
  cub::DoubleBuffer<Value> values(static_cast<Value *>(call.values[0]), static_cast<Value *>(call.values[1]));
  const int begin = first_sorted_bit(p), end = end_of_sorted_bits(p);
  const auto sort = [&](auto &&...buffers) {
    if constexpr (PAIRS)
      return p.descending
                 ? Sort::SortPairsDescending(call.temporary, call.bytes, buffers..., n, begin, end, stream)
                 : Sort::SortPairs(call.temporary, call.bytes, buffers..., n, begin, end, stream);
    else
      return p.descending
                 ? Sort::SortKeysDescending(call.temporary, call.bytes, buffers..., n, begin, end, stream)
                 : Sort::SortKeys(call.temporary, call.bytes, buffers..., n, begin, end, stream);
  };
  const bool keeps_input = input == CubInput::CONST;
  cudaError_t status;
  if constexpr (PAIRS)
    status = keeps_input ? sort(keys.Current(), keys.Alternate(), values.Current(), values.Alternate())
                         : sort(keys, values);
  else
    status = keeps_input ? sort(keys.Current(), keys.Alternate()) : sort(keys);
  call.in_second = keeps_input || keys.selector == 1;
  return status;
}

template <class Named, class Value, int VALUE_BYTES = sizeof(Value)>
cudaError_t sort_with(const Problem &p, CubInput input, Call &call, Stream stream) {
  return with_count<wants_wide_count(Named::NAME, VALUE_BYTES, false),
                    wants_wide_count(Named::NAME, VALUE_BYTES, true)>(
      p, [&](auto n) { return call_cub<typename Named::type, Value>(p, n, input, call, stream); });
}

using Keys = KeyTypes<SORTLAB_I8, SORTLAB_I32, SORTLAB_U32, SORTLAB_I64, SORTLAB_U64, SORTLAB_F16,
                      SORTLAB_BF16, SORTLAB_F32, SORTLAB_F64>;

cudaError_t sort(const Problem &p, CubInput input, Call &call, Stream stream) {
  return Keys::with(p, {}, [&](auto, auto, auto named) {
    switch (sortlab_value_bytes(&p)) {
    case 0: return sort_with<decltype(named), cub::NullType, 0>(p, input, call, stream);
    case 4: return sort_with<decltype(named), u32>(p, input, call, stream);
    default: return sort_with<decltype(named), u64>(p, input, call, stream);
    }
  });
}

size_t scratch_bytes(const Problem *p) { return cub_radix_scratch_bytes(*p, CubInput::CONST); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return cub_radix_enqueue(p, b, CubInput::CONST, stream);
}

} // namespace

bool cub_radix_supports(const Problem *p) {
  return Keys::has(p->key) && p->comparator == SORTLAB_COMPARE_KEYS && p->rows <= 1 && p->n <= INT32_MAX &&
         radix_passes(*p) > 0 && p->value != SORTLAB_VALUE_COUNTER && p->value != SORTLAB_VALUE_RECORD;
}

size_t cub_radix_scratch_bytes(const Problem &p, CubInput input) {
  Call query = {};
  answered(sort(p, input, query, nullptr));
  return generated_value_bytes(p) + query.bytes;
}

sortlab_result cub_radix_enqueue(const Problem &p, const Buffers &b, CubInput input, Stream stream) {
  const bool indices = generated_value_bytes(p) > 0;
  Call call = {.keys = {const_cast<void *>(b.keys_in), b.keys_out},
               .values = {indices ? b.scratch : const_cast<void *>(b.values_in), b.values_out},
               .temporary = static_cast<char *>(b.scratch) + generated_value_bytes(p),
               .bytes = b.scratch_bytes - generated_value_bytes(p),
               .in_second = true};
  if (indices) {
    // CUB sorts up to a few thousand keys in one kernel, which needs no scratch, and more in a pass for each
    // 8 bits. After an even number the result is in the first buffer, so the indices should start in the
    // output.
    if (input == CubInput::OVERWRITTEN && call.bytes > SORTLAB_SCRATCH_ALIGNMENT && radix_passes(p) % 2 == 0)
      exchange(call.values[0], call.values[1]);
    materialize_values(p, b, call.values[0], stream);
  }
  if (may_enqueue())
    accepted(sort(p, input, call, stream));
  if (indices && call.values[call.in_second] != b.values_out)
    copy_bytes(b.values_out, call.values[call.in_second], p.n * sortlab_value_bytes(&p), stream);
  const u32 in_input =
      SORTLAB_KEYS_IN_INPUT | (sortlab_value_is_stored(p.value) ? SORTLAB_VALUES_IN_INPUT : 0);
  return call.in_second ? took("result_in_output") : took("result_in_input", in_input);
}

SORTLAB_VARIANT(sort, cub_radix) = make_variant<SORTLAB_SORT, cub_radix_supports, scratch_bytes, enqueue>({
    .name = "cub_radix",
    .summary = "cub::DeviceRadixSort with a const input",
    .serves = CUB_RADIX_SERVES,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_BY_BITS,
    .configs = SWEEPING ? COUNT_WIDTHS : nullptr,
});

} // namespace sortlab

// Wrapping CUDA code that was written without sortlab. A wrapper declares what the code serves, and calls it:
//
//   SORTLAB_WRAP(sort, theirs, .keys = "i32 f32", .most_n = 1 << 20) { their_sort(call.keys_in, ...); }
//
// docs/own_code.md explains the fields.
#pragma once

#include "core/variant.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <exception>
#include <string>
#include <string_view>

// The build reads these, each from the start of a line.
#define SORTLAB_FLAGS(...)
#define SORTLAB_INCLUDE(...)
#define SORTLAB_SOURCES(...)

namespace sortlab::wrap {

// A field that is left out is zero, which means the first of its names, or no limit.
struct Declared {
  const char *keys, *values, *orders, *shapes;
  int64_t least_n, most_n, n_multiple_of;
  bool n_is_power_of_two;
  int64_t most_k;
  uint32_t alignment;
  size_t scratch_bytes, scratch_per_item;
  bool in_place;
  uint32_t promises;
  sortlab_float_order float_order;
};

template <class Key_, class Value_>
struct Call {
  using Key = Key_;
  using Value = Value_; // void if there are none
  static constexpr bool has_values = !std::is_void_v<Value>;

  Key *keys_in, *keys_out, *right_keys, *rejected_keys;
  Value *values_in, *values_out, *right_values, *rejected_values;
  const int *offsets;
  const uint8_t *flags;
  int64_t *selected_count;
  int rows, n, segments, k, left_n;
  bool descending;
  void *scratch;
  size_t scratch_bytes;
  cudaStream_t stream;
};

// In the orders of sortlab_key and sortlab_value. Indices are signed, as most libraries have them.
constexpr std::string_view KEY_NAMES[] = {"",    "i8",  "u8",   "i16", "u16",  "i32", "u32",
                                          "i64", "u64", "i128", "f16", "bf16", "f32", "f64"};
constexpr std::string_view VALUE_NAMES[] = {"none", "u32", "u64", "index", "index64"};
constexpr std::string_view ORDER_NAMES[] = {"asc", "desc"}, SHAPE_NAMES[] = {"row", "rows", "segments"};
template <int I, class First, class... Rest>
struct Nth : Nth<I - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
  using type = First;
};
template <int KEY>
using KeyType = typename Nth<KEY, void, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t,
                             uint64_t, __int128, __half, __nv_bfloat16, float, double>::type;
template <int VALUE>
using ValueType = typename Nth<VALUE, void, uint32_t, uint64_t, int32_t, int64_t>::type;

// A bit for each name in a list that spaces or commas separate. 0 if one is unknown.
template <size_t COUNT>
constexpr uint32_t set_of(const char *given, const std::string_view (&names)[COUNT]) {
  const std::string_view list = given ? given : names[0];
  uint32_t set = 0;
  for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    for (end = start; end < list.size() && list[end] != ' ' && list[end] != ',';)
      ++end;
    size_t found = 0;
    while (found < COUNT && names[found] != list.substr(start, end - start))
      ++found;
    if (end > start && found == COUNT)
      return 0;
    set |= uint32_t(end > start) << found;
  }
  return set;
}

// Makes a stream wait for what is on another.
inline void follow(cudaStream_t follower, cudaStream_t leader) {
  cudaEvent_t event;
  if (follower == leader || cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess)
    return;
  cudaEventRecord(event, leader);
  cudaStreamWaitEvent(follower, event, 0);
  cudaEventDestroy(event);
}

template <sortlab_op OP, const Declared &D, class Body>
struct Wrapper {
  static constexpr uint32_t KEYS = set_of(D.keys, KEY_NAMES), VALUES = set_of(D.values, VALUE_NAMES),
                            ORDERS = set_of(D.orders, ORDER_NAMES), SHAPES = set_of(D.shapes, SHAPE_NAMES);
  static_assert(KEYS != 0, ".keys takes some of: i8 u8 i16 u16 i32 u32 i64 u64 i128 f16 bf16 f32 f64");
  static_assert(VALUES != 0, ".values takes some of: none u32 u64 index index64");
  static_assert(ORDERS != 0, ".orders takes asc, desc or both");
  static_assert(SHAPES != 0, ".shapes takes some of: row rows segments");
  static_assert(SORTLAB_SCRATCH_ALIGNMENT % (D.alignment ? D.alignment : 1) == 0,
                ".alignment takes a power of two up to 256");
  static constexpr uint32_t ROW = 1, ROWS = 2, SEGMENTS = 4;

  static bool supports(const Problem *p) {
    const bool is_ragged = sortlab_is_segmented(p);
    const bool is_plain = !p->has_bit_range && !p->comparator && !p->discard && !p->left_key &&
                          !p->right_key && !p->left_value && !p->right_value &&
                          !(is_ragged && p->wide_offsets) &&
                          (OP != SORTLAB_PARTITION || p->select_by == SORTLAB_BY_FLAGS);
    const bool size_fits =
        D.least_n <= p->n && (!D.most_n || p->n <= D.most_n) && p->n % maximum(D.n_multiple_of, 1) == 0 &&
        !(D.n_is_power_of_two && p->n & (p->n - 1)) && p->rows <= INT32_MAX &&
        sortlab_items(p) <= INT32_MAX && p->segments < INT32_MAX &&
        (OP != SORTLAB_TOP_K || ((!D.most_k || p->k <= D.most_k) && sortlab_output_items(p) <= INT32_MAX));
    return is_plain && size_fits && KEYS >> p->key & 1 && VALUES >> p->value & 1 &&
           ORDERS >> p->descending & 1 &&
           SHAPES & (is_ragged     ? SEGMENTS
                     : p->rows > 1 ? ROWS
                                   : ROW | ROWS);
  }

  static size_t scratch_bytes(const Problem *p) {
    return D.scratch_bytes + D.scratch_per_item * sortlab_items(p);
  }

  // Only the declared types are instantiated.
  template <int KEY = SORTLAB_F64, int VALUE = SORTLAB_VALUE_INDEX64>
  static void call_body(const Problem &p, const Buffers &b, Stream stream) {
    if constexpr (KEYS >> KEY & VALUES >> VALUE & 1) {
      using Key = KeyType<KEY>;
      using Value = ValueType<VALUE>;
      if (p.key == KEY && p.value == VALUE)
        Body::run(Call<Key, Value>{(Key *)b.keys_in,
                                   (Key *)b.keys_out,
                                   (Key *)b.right_keys,
                                   (Key *)b.rejected_keys,
                                   (Value *)b.values_in,
                                   (Value *)b.values_out,
                                   (Value *)b.right_values,
                                   (Value *)b.rejected_values,
                                   (const int *)b.offsets,
                                   b.flags,
                                   b.selected_count,
                                   int(p.rows),
                                   int(p.n),
                                   int(p.segments),
                                   int(sortlab_top_k_slots(&p)),
                                   int(p.left_n),
                                   p.descending,
                                   b.scratch,
                                   b.scratch_bytes,
                                   stream});
    }
    if constexpr (VALUE > 0)
      call_body<KEY, VALUE - 1>(p, b, stream);
    else if constexpr (KEY > SORTLAB_I8)
      call_body<KEY - 1>(p, b, stream);
  }

  static sortlab_result enqueue(const Problem &p, const Buffers &b, Stream given) {
    for (int role = 0; D.alignment > 1 && role < SORTLAB_ROLE_COUNT; ++role)
      if (uintptr_t(sortlab_get_buffer(&b, sortlab_role(role))) & (D.alignment - 1))
        return refused(SORTLAB_BAD_BUFFERS);
    const Stream stream = D.promises & SORTLAB_DEFAULT_STREAM ? nullptr : given;
    follow(stream, given);
    try {
      call_body(p, b, stream);
    } catch (const std::exception &error) {
      static thread_local std::string reason;
      reason = error.what();
      return failed({cudaErrorUnknown, reason.c_str()});
    }
    follow(given, stream);
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
      return failed({error, cudaGetErrorString(error)});
    const u32 in_input =
        SORTLAB_KEYS_IN_INPUT | (sortlab_value_is_stored(p.value) ? SORTLAB_VALUES_IN_INPUT : 0);
    return took("wrapped", D.in_place ? in_input : 0);
  }

  static constexpr sortlab_variant variant(const char *name, const char *declaration) {
    const uint32_t only_enqueues =
        D.promises & SORTLAB_DEFAULT_STREAM ? SORTLAB_NEVER_WAITS : SORTLAB_CAPTURABLE;
    return make_variant<OP, supports, scratch_bytes, enqueue, SORTLAB_TWO_OUTPUTS,
                        (SHAPES & SEGMENTS ? SORTLAB_SEGMENTED : 0)>(
        {.name = name,
         .summary = "a wrapper",
         .serves = declaration,
         .promises = D.promises | (D.in_place ? SORTLAB_OVERWRITES_INPUT : 0) |
                     (D.promises & (SORTLAB_WAITS | SORTLAB_ALLOCATES) ? 0 : only_enqueues),
         .float_order = D.float_order,
         .alignment = D.alignment});
  }
};

constexpr sortlab_op sort = SORTLAB_SORT, top_k = SORTLAB_TOP_K, merge = SORTLAB_MERGE,
                     partition = SORTLAB_PARTITION;

} // namespace sortlab::wrap

// The braces that follow are the body of a function template, whose argument is `call`.
#define SORTLAB_WRAP(op, name, ...)                                                                          \
  namespace {                                                                                                \
  constexpr sortlab::wrap::Declared op##_##name##_declared = {__VA_ARGS__};                                  \
  struct op##_##name##_body {                                                                                \
    template <class Call>                                                                                    \
    static void run(Call call);                                                                              \
  };                                                                                                         \
  }                                                                                                          \
  SORTLAB_VARIANT(op, name) =                                                                                \
      sortlab::wrap::Wrapper<sortlab::wrap::op, op##_##name##_declared, op##_##name##_body>::variant(        \
          #name, #__VA_ARGS__);                                                                              \
  template <class Call>                                                                                      \
  void op##_##name##_body::run(Call call)

// What the calls of sort.cuh run. Every choice of a type is made at compile time, so that a program compiles
// only the kernels that it can launch.
//
// Cost: that of the sort or merge that is chosen. Values that are not aligned words of 4 or 8 bytes travel as
// indices and are gathered at the end, and a sort in place first copies its input.
#pragma once

#include "device/merge/merge_pass.cuh"
#include "device/merge/merge_sort.cuh"
#include "device/radix/one_pass_sort.cuh"
#include "device/splitters/plan.cuh"
#include "sortlab/typed_orders.cuh"
#include "sortlab/typed_tables.cuh"

#ifndef SORTLAB_USER_KEY // a variant that is built for a user's key has no numbers to sort
#include "sortlab/typed_sorts.cuh"
#endif

namespace sortlab::typed {
namespace {

// Whether the kernels can carry such a value as it is.
template <class V>
constexpr bool IS_WORD = IS_ALIGNED_TO_ITS_SIZE<V> && (sizeof(V) == 4 || sizeof(V) == 8);
template <class V>
constexpr bool HAS_VALUES = !std::is_same_v<V, NoValue>;
template <class V>
constexpr bool IS_GATHERED = HAS_VALUES<V> && !IS_WORD<V>;
template <class V>
constexpr sortlab_value VALUE_OF = !HAS_VALUES<V>   ? SORTLAB_VALUE_NONE
                                   : IS_GATHERED<V> ? SORTLAB_VALUE_INDEX
                                   : sizeof(V) == 4 ? SORTLAB_VALUE_U32
                                                    : SORTLAB_VALUE_U64;

template <class Order, class V>
using MergesFor = Merges<Order, HAS_VALUES<V> ? Carrying::PAIRS : Carrying::KEYS>;

// Each of these calls use(scratch bytes, enqueue) for its algorithm.

template <class V, class Order, class Use>
cudaError_t by_merging(const Problem &p, Order order, Use use) {
  constexpr bool ORIGINS = HAS_VALUES<V> || IS_NUMBER<typename Order::Key>; // a rank may lack bits of its key
  const MergeSort<Padding::SKIPPED, MergeSortShape<typename Order::Key>, Order, ORIGINS, MergesFor<Order, V>>
      sort = {order, {order}};
  return use(sort.scratch_bytes(p), [&](const Buffers &b, Stream stream) { sort.enqueue(p, b, stream); });
}

template <class V, class Order, class Use>
cudaError_t by_digits(Problem p, Order order, Use use) {
  using Carried = std::conditional_t < !HAS_VALUES<V>, NoValue,
        std::conditional_t < IS_WORD<V> && sizeof(V) == 8, u64, u32 >>
      ;
  if (radix_passes(p) == 0) { // the order's mask is empty, so one pass copies the keys
    p.begin_bit = 0;
    p.end_bit = 1;
  }
  return use(OnePassScratch(p, nullptr).bytes, [&](const Buffers &b, Stream stream) {
    sort_by_digits<RadixTile<Order, Carried>>(p, b, order, stream);
  });
}

// What `auto` takes. Its last resort is the radix sort, which also serves the one type that sortlab.h lacks.
template <class K, class V, class Use>
cudaError_t with_sort_of_numbers(const Problem &p, Use use) {
  if constexpr (!std::is_same_v<K, u128>)
    if (const Delegate sort =
            choices::choose(choices::TYPED_LINES<Sorts<BitsOf<K>, IS_FLOAT<K>, VALUE_OF<V>>>, p);
        &sort.variant != &LEFT_OUT)
      return use(sort.scratch_bytes(p), [&](const Buffers &b, Stream stream) { sort.run(p, b, stream); });
  return by_digits<V>(p, order_of_numbers<K>(p), use);
}

template <class K, class V, class Less, class Use>
cudaError_t with_sort_by_comparator(const Problem &p, Less less, Use use) {
  const ComparatorOrder<K, Less> order = {less};
  const sortlab_variant *chosen = &choices::choose(choices::COMPARATOR_LINES<Marks>, p).variant;
  if (chosen == &RANK_SORT)
    return use(0, [&](const Buffers &b, Stream stream) { by_ranks::enqueue_in(order, p, b, stream); });

  if constexpr (sizeof(K) >= 4) {
    using Sorter = BucketMergeSort<ComparatorOrder<K, Less>>;
    if (chosen == &SPLITTER_MERGE && SplitterPlan<Sorter>::supports(p))
      return use(SplitterPlan<Sorter>::scratch_bytes(p),
                 [&](const Buffers &b, Stream stream) { sort_by_splitters<Sorter>(p, b, order, stream); });
  }
  return by_merging<V>(p, order, use);
}

template <class K, class V, class By>
Problem problem_of(sortlab_op op, i64 n) {
  static_assert(sizeof(K) <= SORTLAB_MOST_KEY_BYTES,
                "a key may have up to 64 bytes; sort indices to larger ones");
  static_assert(std::is_trivially_copyable_v<V> || key_type<V>() != SORTLAB_USER,
                "values must be trivially copyable");
  Problem p = {sizeof p, op};
  p.key = std::is_same_v<By, Natural> || std::is_same_v<By, BitRange> ? key_type<K>() : SORTLAB_USER;
  p.key_bytes = sizeof(K);
  p.key_alignment = alignof(K);
  p.value = VALUE_OF<V>;
  p.rows = 1;
  p.n = n;
  return p;
}

// One thread for each word of the output, so that the writes are coalesced.
template <class Word, int WORDS>
__global__ void gather_values(const u32 *indices, const Word *left, const Word *right, i64 left_n, Word *out,
                              i64 n) {
  for (i64 word = i64(blockIdx.x) * blockDim.x + threadIdx.x; word < n * WORDS;
       word += i64(gridDim.x) * blockDim.x) {
    const i64 from = indices[word / WORDS];
    out[word] =
        from < left_n ? left[from * WORDS + word % WORDS] : right[(from - left_n) * WORDS + word % WORDS];
  }
}

// The arguments that every call has. Only a merge has a right side, and only a sort may be in place.
template <class K, class V>
struct Call {
  void *scratch;
  size_t &scratch_bytes;
  const K *keys_in;
  K *keys_out;
  const V *values_in;
  V *values_out;
  i64 n;
  bool is_in_place = false;
  const K *right_keys = nullptr;
  const V *right_values = nullptr;
  i64 right_n = 0;

  bool has_valid_counts() const {
    return n >= 0 && right_n >= 0 && n + right_n <= (IS_GATHERED<V> ? i64(1) << 32 : i64(1) << 40);
  }

  // Answers a query for the scratch, or checks the buffers and enqueues the work.
  template <class Enqueue>
  cudaError_t run(const Problem &p, Stream stream, size_t own_bytes, Enqueue enqueue) const {
    ScratchCutter cutter = {static_cast<char *>(scratch) + -uintptr_t(scratch) % SORTLAB_SCRATCH_ALIGNMENT};
    K *key_copy = cutter.take<K>(is_in_place ? n : 0);
    V *value_copy = cutter.take<V>(is_in_place && HAS_VALUES<V> ? n : 0);
    u32 *indices = cutter.take<u32>(IS_GATHERED<V> ? p.n : 0);
    Buffers b = {sizeof b, is_in_place ? key_copy : keys_in, is_in_place ? value_copy : values_in, right_keys,
                 right_values};
    b.keys_out = keys_out;
    b.values_out = IS_GATHERED<V> ? static_cast<void *>(indices) : values_out;
    b.scratch = cutter.take<char>(i64(own_bytes));
    b.scratch_bytes = own_bytes;

    // The extra bytes allow any alignment, and keep the size from being 0, for which cudaMalloc gives null.
    const size_t needed = cutter.used + SORTLAB_SCRATCH_ALIGNMENT;
    if (!scratch)
      scratch_bytes = needed;
    if (!scratch || p.n == 0)
      return cudaError_t(CallScope::first_refusal().code);
    if (scratch_bytes < needed || !arrays_are_valid(p, b))
      return cudaErrorInvalidValue;
    if (is_in_place)
      copy_bytes(key_copy, keys_out, n * sizeof(K), stream);
    if (is_in_place && HAS_VALUES<V>)
      copy_bytes(value_copy, values_out, n * sizeof(V), stream);
    enqueue(b, stream);
    if constexpr (IS_GATHERED<V>) {
      using Word = typename Opaque<V>::Word;
      constexpr int THREADS = 256, WORDS = Opaque<V>::WORDS;
      launch(gather_values<Word, WORDS>, {minimum(ceil_div(p.n * WORDS, THREADS), INT32_MAX), THREADS},
             stream, indices, static_cast<const Word *>(b.values_in),
             static_cast<const Word *>(b.right_values), n, reinterpret_cast<Word *>(values_out), p.n);
    }
    return cudaError_t(CallScope::first_refusal().code);
  }

  // Gathered values are no buffers of the problem. So they are checked as the keys of a second one, and
  // against the keys.
  bool arrays_are_valid(const Problem &p, const Buffers &b) const {
    const auto is_valid = [&](const Problem &problem, const Buffers &buffers) {
      return sortlab_check_buffers(&problem, &buffers, SORTLAB_TWO_OUTPUTS, b.scratch_bytes) == SORTLAB_OK;
    };
    Problem of_values = p;
    of_values.key = SORTLAB_USER;
    of_values.key_bytes = sizeof(V);
    of_values.key_alignment = alignof(V);
    Buffers values = b;
    values.keys_in = b.values_in;
    values.right_keys = b.right_values;
    values.keys_out = values_out;
    const auto overlaps = [&](const void *keys, i64 count) {
      return uintptr_t(keys) < uintptr_t(values_out + p.n) &&
             uintptr_t(values_out) < uintptr_t(keys) + count * sizeof(K) && count > 0;
    };
    return is_valid(p, b) && (!IS_GATHERED<V> || (is_valid(of_values, values) && !overlaps(keys_out, p.n) &&
                                                  !overlaps(keys_in, n) && !overlaps(right_keys, right_n)));
  }

  template <bool DESCENDING, class By>
  cudaError_t sort(By by, Stream stream) const {
    if (!has_valid_counts())
      return cudaErrorInvalidValue;
    const CallScope scope;
    Problem p = problem_of<K, V, By>(SORTLAB_SORT, n);
    p.descending = DESCENDING;
    const auto use = [&](size_t bytes, auto enqueue) { return run(p, stream, bytes, enqueue); };
    if constexpr (std::is_same_v<By, BitRange>) {
      static_assert(key_type<K>() != SORTLAB_USER, "a range of bits needs keys that are numbers");
      if (by.begin < 0 || by.begin > by.end || by.end > 8 * int(sizeof(K)))
        return cudaErrorInvalidValue;
      p.has_bit_range = by.end - by.begin < 8 * int(sizeof(K));
      p.begin_bit = by.begin;
      p.end_bit = by.end;
    }
    if (n == 0)
      return use(0, [](const Buffers &, Stream) {});
    if constexpr (std::is_same_v<By, BitRange> && IS_FLOAT<K>)
      if (p.has_bit_range)
        return by_digits<V>(p, FloatBitsOrder<BitsOf<K>>{Order<BitsOf<K>, Kind::INTEGER>::of(p)}, use);
    if constexpr (std::is_same_v<By, BitRange> || std::is_same_v<By, Natural>)
      return with_sort_of_numbers<K, V>(p, use);
    else if constexpr (DESCENDING)
      return with_sort_by_comparator<K, V>(p, Reversed<By>{by}, use);
    else
      return with_sort_by_comparator<K, V>(p, by, use);
  }

  template <class By>
  cudaError_t merge(By by, Stream stream) const {
    static_assert(!std::is_same_v<By, BitRange>, "a merge takes a comparator, but no range of bits");
    if (!has_valid_counts())
      return cudaErrorInvalidValue;
    const CallScope scope;
    Problem p = problem_of<K, V, By>(SORTLAB_MERGE, n + right_n);
    p.left_n = n;
    const auto merge_in = [&](auto order) {
      const bool is_fused = &choices::choose(choices::MERGE_LINES<Marks>, p).variant == &FUSED_MERGE;
      const SplitSearch search = is_fused ? SplitSearch::FUSED : SplitSearch::OWN_KERNEL;

      const MergesFor<decltype(order), V> merges = {order};
      return run(p, stream, merges.scratch_bytes(p, p.n, search), [&](const Buffers &b, Stream) {
        merges.enqueue(p, b, MergeJob::of(p, b), search, b.scratch, false, stream);
      });
    };
    if constexpr (std::is_same_v<By, Natural>)
      return merge_in(order_of_numbers<K>(p));
    else
      return merge_in(ComparatorOrder<K, By>{by});
  }
};

// A literal 0 for the default stream arrives as an integer.
template <class T = Stream>
Stream as_stream(T stream = {}) {
  if constexpr (std::is_integral_v<T>)
    return reinterpret_cast<Stream>(uintptr_t(stream)); // NOLINT(performance-no-int-to-ptr)
  else
    return stream;
}

// Calls visit(order, stream) for the arguments after a call's count.
template <class K, class Visit, class First = Stream, class... Rest>
cudaError_t with_options(Visit visit, First first = {}, Rest... rest) {
  const auto with_range = [&](auto begin) {
    const auto ending = [&](int end, auto... stream) {
      return visit(BitRange{int(begin), end}, as_stream(stream...));
    };
    if constexpr (sizeof...(Rest) == 0)
      return ending(8 * sizeof(K));
    else
      return ending(rest...);
  };
  if constexpr (std::is_integral_v<First> || std::is_enum_v<First>)
    return with_range(first);
  else if constexpr (!std::is_convertible_v<First, Stream>)
    return visit(first, as_stream(rest...));
  else if constexpr (key_type<K>() == SORTLAB_USER)
    return visit(OperatorLess{}, as_stream<Stream>(first, rest...));
  else
    return visit(Natural{}, as_stream<Stream>(first, rest...));
}

template <bool DESCENDING, class K, class V, class... Options>
cudaError_t sort(Call<K, V> call, Options... options) {
  return with_options<K>([&](auto by, Stream stream) { return call.template sort<DESCENDING>(by, stream); },
                         options...);
}

template <class K, class V, class... Options>
cudaError_t merge(Call<K, V> call, Options... options) {
  return with_options<K>([&](auto by, Stream stream) { return call.merge(by, stream); }, options...);
}

// Stands for the values of a call that has only keys in a cub::DoubleBuffer.
struct NoValueBuffers {
  int selector = 0;

  static NoValue *Current() { return nullptr; }
  static NoValue *Alternate() { return nullptr; }
};

template <bool DESCENDING, class Keys, class Values, class... Options>
cudaError_t sort_buffers(void *scratch, size_t &bytes, Keys &keys, Values &&values, i64 n,
                         Options... options) {
  using K = std::remove_pointer_t<decltype(keys.Current())>;
  using V = std::remove_pointer_t<decltype(values.Current())>;
  const cudaError_t status = sort<DESCENDING>(
      Call<K, V>{scratch, bytes, keys.Current(), keys.Alternate(), values.Current(), values.Alternate(), n},
      options...);
  keys.selector ^= scratch && status == cudaSuccess;
  values.selector ^= scratch && status == cudaSuccess;
  return status;
}

} // namespace
} // namespace sortlab::typed

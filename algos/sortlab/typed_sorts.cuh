// The variants that `auto` takes for one row of numbers, compiled for one type of key and value.
#pragma once

#include "sort/msd/by_sample.cuh"
#include "sort/msd/radix_msd_stable.cuh"
#include "sort/radix/byte_radix.cuh"
#include "sort/radix/counting_sort.cuh"
#include "sort/radix/counting_sort_16.cuh"
#include "sort/radix/radix_in_cache.cuh"
#include "sort/sample/sample_sort.cuh"
#include "sort/sample/splitter_sort.cuh"
#include "sortlab/typed_tables.cuh"

namespace sortlab {

// Key is the unsigned type of the keys' width.
template <class Key, bool IS_FLOAT, sortlab_value VALUE>
struct TypedProblem : Problem {
  TypedProblem(const Problem &p) : Problem(p) {}
};

template <class Key, bool IS_FLOAT, sortlab_value VALUE>
constexpr bool HAS_ONLY_STORED_VALUES<TypedProblem<Key, IS_FLOAT, VALUE>> =
    VALUE == SORTLAB_VALUE_U32 || VALUE == SORTLAB_VALUE_U64;

template <class First, class... Wider, class Key, bool IS_FLOAT, sortlab_value VALUE, class Visit>
auto with_order_among(const TypedProblem<Key, IS_FLOAT, VALUE> &p, Visit visit) {
  if constexpr (sizeof...(Wider) > 0 && sizeof(Key) > sizeof(First))
    return with_order_among<Wider...>(p, visit);
  else
    return with_order_among<First>(static_cast<const Problem &>(p), visit);
}

template <class Key, bool IS_FLOAT, sortlab_value VALUE, class Visit>
auto with_exact_order(const TypedProblem<Key, IS_FLOAT, VALUE> &p, Visit visit) {
  constexpr Kind KIND = IS_FLOAT ? Kind::FLOAT : Kind::INTEGER;
  return visit(Order<Key, KIND>::of(p));
}

template <class Key, bool IS_FLOAT, sortlab_value VALUE, class Visit>
auto with_carried_value(const TypedProblem<Key, IS_FLOAT, VALUE> &, Visit visit) {
  using Word = std::conditional_t<VALUE == SORTLAB_VALUE_U64, u64, u32>;
  return visit(std::conditional_t<VALUE == SORTLAB_VALUE_NONE, NoValue, Word>{});
}

namespace typed {
namespace {

template <auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE>
constexpr sortlab_variant SORT = make_variant<SORTLAB_SORT, SUPPORTS, SCRATCH_BYTES, ENQUEUE>(
    {.name = "typed", .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE});

template <class Key, bool IS_FLOAT, sortlab_value VALUE>
struct Sorts {
  using P = TypedProblem<Key, IS_FLOAT, VALUE>;

  static constexpr const sortlab_variant &named(std::string_view name) {
    constexpr int BYTES = sizeof(Key);
    constexpr bool KEYS_ALONE = VALUE == SORTLAB_VALUE_NONE, HAS_WORDS = BYTES == 4 || BYTES == 8;
    if (name == "rank_sort")
      return SORT<by_ranks::supports, no_scratch, by_ranks::enqueue<P>>;
    if constexpr (BYTES <= 8) {
      constexpr auto &IN_CACHE = SORT<in_cache::supports, in_cache::scratch_bytes, in_cache::enqueue<P>>;
      if (name == "radix_in_cache")
        return IN_CACHE;
      if constexpr (BYTES == 1)
        if (name == "byte_radix")
          return SORT<by_bytes::supports<IN_CACHE>, by_bytes::scratch_bytes<IN_CACHE>,
                      by_bytes::enqueue<IN_CACHE>>;
    }
    if constexpr (BYTES == 1 && KEYS_ALONE)
      if (name == "counting_sort")
        return SORT<counted_8::supports, counted_8::scratch_bytes, counted_8::enqueue<P>>;
    if constexpr (BYTES == 2 && KEYS_ALONE)
      if (name == "counting_sort_16")
        return SORT<counted_16::supports, counted_16::scratch_bytes, counted_16::enqueue<P>>;
    if constexpr (HAS_WORDS)
      if (name == "sample_sort")
        return SORT<two_launches::supports, two_launches::scratch_bytes, two_launches::enqueue<P>>;
    if constexpr (HAS_WORDS && !HAS_ONLY_STORED_VALUES<P>)
      if (name == "radix_msd")
        return SORT<msd::msd_supports, msd::msd_scratch_bytes, msd::enqueue_alone<P>>;
    if constexpr (BYTES == 4 && VALUE == SORTLAB_VALUE_U32)
      if (name == "radix_msd_stable")
        return SORT<msd::stable::supports, msd::msd_scratch_bytes, msd::stable::enqueue<P>>;
    if constexpr (BYTES == 8) {
      if (name == "by_sample")
        return SORT<msd::or_splitters::supports, msd::or_splitters::scratch_bytes,
                    msd::or_splitters::enqueue<P>>;
      if (name == "splitter_sort")
        return SORT<by_splitters::supports, by_splitters::scratch_bytes, by_splitters::enqueue<P>>;
    }
    return LEFT_OUT;
  }
};

} // namespace
} // namespace typed
} // namespace sortlab

// What three variants of the merge sort share. They differ in what the last, partial tile of a row does with
// its padding.
#pragma once

#include "core/input/table_keys.cuh"
#include "device/merge/merge_kernels.cuh"
#include "device/merge/merge_sort.cuh"

namespace sortlab::merge_sort {
namespace {

#ifdef SORTLAB_USER_KEY

using Shapes = ShapeList<MergeSortShape<UserOrder::Key>>;

template <class Use>
auto with_tile(const Problem &p, const Buffers &, Use use) {
  const UserOrder order = {{p.descending}};
  return Shapes::with(maximum(p.config, 1), [&](auto shape) {
    return p.value == SORTLAB_VALUE_NONE ? use(shape, order, std::false_type{})
                                         : use(shape, order, std::true_type{});
  });
}

#else

using Shapes = ShapeList<Shape<256, 17>, Shape<512, 15>, Shape<512, 33>>;
// The large tile saves two rounds, but only 32-bit ranks fit it.
constexpr int USUAL_CONFIG = 1, LARGE_CONFIG = 3;
constexpr i64 LARGE_TILES_ABOVE = 1 << 22;

// Calls use(shape, order, whether the tile carries positions).
template <class Use>
auto with_tile(const Problem &p, const Buffers &b, Use use) {
  const bool ranks_suffice = p.value == SORTLAB_VALUE_NONE && !sortlab_key_is_float(p.key) &&
                             !p.has_bit_range && sortlab_key_bytes(p.key) >= 4;
  const bool has_bare_32_bit_keys =
      ranks_suffice && sortlab_key_bytes(p.key) == 4 && p.comparator == SORTLAB_COMPARE_KEYS;
  const int fastest =
      has_bare_32_bit_keys && p.n > LARGE_TILES_ABOVE && ROOMY_SHARED_MEMORY ? LARGE_CONFIG : USUAL_CONFIG;
  return Shapes::with(p.config ? p.config : fastest, [&](auto shape) {
    const std::true_type with_origins;
    const std::false_type without;
    if (has_bare_32_bit_keys)
      return use(shape, Order<u32, Kind::INTEGER>::of(p), without);
    if constexpr (decltype(shape)::TILE == Shapes::CONFIGS[LARGE_CONFIG - 1].tile)
      return decltype(use(shape, Order<u32, Kind::INTEGER>{}, without)){};
    else if (p.comparator == SORTLAB_COMPARE_TABLE)
      return use(shape, TableOrder::of(p, b), with_origins);
    else if (sortlab_key_bytes(p.key) <= 4)
      return use(shape, Order<u32, Kind::EITHER>::of(p), with_origins);
    else
      return ranks_suffice ? use(shape, Order<u64, Kind::INTEGER>::of(p), without)
                           : use(shape, Order<u64, Kind::EITHER>::of(p), with_origins);
  });
}

#endif

template <Padding PADDING, class Visit>
auto with_sort(const Problem &p, const Buffers &b, Visit visit) {
  return with_tile(p, b, [&](auto shape, auto order, auto origins) {
    return visit(
        MergeSort<PADDING, decltype(shape), decltype(order), decltype(origins)::value, CompiledMerges>{order,
                                                                                                       {}});
  });
}

template <Padding PADDING>
bool supports(const Problem *p) {
  return p->key != SORTLAB_I128 && with_sort<PADDING>(*p, {}, [&](auto sort) { return sort.supports(*p); });
}

template <Padding PADDING>
size_t scratch_bytes(const Problem *p) {
  return with_sort<PADDING>(*p, {}, [&](auto sort) { return sort.scratch_bytes(*p); });
}

template <Padding PADDING>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  check_table_keys(p, b, stream);
  return with_sort<PADDING>(p, b, [&](auto sort) { return sort.enqueue(p, b, stream); });
}

template <Padding PADDING>
constexpr sortlab_variant variant(const char *name, const char *summary) {
  return make_variant<SORTLAB_SORT, supports<PADDING>, scratch_bytes<PADDING>, enqueue<PADDING>>({
      .name = name,
      .summary = summary,
      .serves =
          "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
          "integers alone",
      .promises =
          SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT | SORTLAB_ANY_KEY,
      .configs = Shapes::CONFIGS,
  });
}

} // namespace
} // namespace sortlab::merge_sort

// The tables of `auto`, with the header's own variants in place of the library's.
#pragma once

#include "core/tuning.cuh"
#include "sort/rows/rank_sort.cuh"

#include <string_view>

namespace sortlab {
namespace typed {
namespace {

// The table passes it over, since it promises nothing.
constexpr sortlab_variant LEFT_OUT = {};

// In typed_sorts.cuh.
template <class Key, bool IS_FLOAT, sortlab_value VALUE>
struct Sorts;

// For a merge or a comparator, the header launches the kernels itself. It asks the table only which line
// wins, and tells these stand-ins for the variants apart by their addresses.
template <auto SUPPORTS, int IDENTITY = 0>
constexpr sortlab_variant MARK = {.promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE, .supports = SUPPORTS};

inline bool any_problem(const Problem *) { return true; }
constexpr auto &FUSED_MERGE = MARK<any_problem, 1>, &SPLITTER_MERGE = MARK<any_problem, 2>,
               &RANK_SORT = MARK<by_ranks::supports>, &ANOTHER = MARK<any_problem>;

struct Marks {
  static constexpr const sortlab_variant &named(std::string_view name) {
    return name == "merge_path_fused"  ? FUSED_MERGE
           : name == "splitter_merge"  ? SPLITTER_MERGE
           : name == "rank_sort"       ? RANK_SORT
           : name == "warp_merge_skip" ? LEFT_OUT
                                       : ANOTHER;
  }
};

} // namespace
} // namespace typed

namespace choices {
namespace {

#pragma push_macro("CHOICE")
#undef CHOICE
#define CHOICE(op, name, ...) {Sorts::named(#name), __VA_ARGS__},
template <class Sorts>
constexpr Line TYPED_LINES[] = {
#include "sort/choices.inc"
};
template <class Sorts>
constexpr Line COMPARATOR_LINES[] = {
#include "sort/choices_for_any_key.inc"
};
template <class Sorts>
constexpr Line MERGE_LINES[] = {
#include "merge/choices.inc"
};

#pragma pop_macro("CHOICE")

} // namespace
} // namespace choices
} // namespace sortlab

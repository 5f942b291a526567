// A merge sort of row numbers through the comparator of a table.
#pragma once

#include "core/keys/table.cuh"
#include "device/merge/merge_pass.cuh"
#include "device/merge/merge_sort.cuh"

namespace sortlab {
namespace {

// Each comparison waits for several loads from global memory, so a thread gets few rows.
struct ComparedRows {
  using RowOrder = ComparatorOrder<u32, RowLess>;
  using Sort = MergeSort<Padding::SKIPPED, Shape<256, 5>, RowOrder, false, Merges<RowOrder, Carrying::KEYS>>;

  static Problem problem(i64 count) {
    Problem p = {sizeof p, SORTLAB_SORT, SORTLAB_U32, SORTLAB_VALUE_NONE, 1, count};
    return p;
  }

  static size_t scratch_bytes(i64 count) { return Sort::scratch_bytes(problem(count)); }

  static sortlab_result sort(const Table *table, const u32 *rows, u32 *sorted, i64 count, void *scratch,
                             sortlab_tally *tally, Stream stream) {
    Buffers b = {sizeof b, rows};
    b.keys_out = sorted;
    b.scratch = scratch;
    b.tally = tally;
    const RowOrder order = {{table}};
    return Sort{order, {order}}.enqueue(problem(count), b, stream);
  }
};

} // namespace
} // namespace sortlab

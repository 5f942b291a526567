// The kernels between two rounds of an order-by. They find the groups of rows that still tie. Small groups
// are only marked, for small_groups.cuh. Large ones are listed back to back, each with the next word of its
// rows, as the segments of the next sort.
#pragma once

#include "order_by/small_groups.cuh"
#include "primitives/merge_path.cuh"

namespace sortlab {
namespace {

constexpr int TIE_THREADS = 256, MOST_TIE_BLOCKS = 4096;

// The rows that take part in a round, after its sort. In the first round they are all rows, in one group.
struct SortedRows {
  i64 round, n;
  const u64 *words;
  const u32 *rows;
  const u32 *places, *groups, *count; // where each goes in the output, and its group before the sort

  DEVICE u32 size() const { return round == 0 ? u32(n) : *count; }
  DEVICE u32 place(u32 i) const { return round == 0 ? i : places[i]; }

  // It looks just far enough to each side to tell a large group.
  DEVICE TieMark mark_of(u32 i, u32 size, const RowWords &of_rows) const {
    const u64 word = words[i];
    const auto ties = [&](u32 j) { return words[j] == word && (round == 0 || groups[j] == groups[i]); };
    const u32 low = i - minimum(i, SMALL_GROUP), high = minimum(i + SMALL_GROUP + 1, size);
    u32 begin = i, end = i + 1;
    if (!of_rows.is_last(word) && i > 0 && ties(i - 1))
      begin = ties(low) ? low : first_where(low + 1, i - 1, ties);
    if (!of_rows.is_last(word) && end < size && end - begin <= SMALL_GROUP && ties(end))
      end = ties(high - 1) ? high : first_where(i + 2, high - 1, [&](u32 j) { return !ties(j); });
    return {u8(i - begin), u8(minimum(end - begin, SMALL_GROUP + 1)), u16(minimum(round + 1, UINT16_MAX))};
  }
};

// The next round's rows, before its sort.
struct TiedRows {
  u64 *words;
  u32 *rows, *places, *groups, *count;
  int32_t *offsets;
  i64 segments; // that the sort will be given; those past the last group are empty
};

// A block's share of a round's rows. A count has the rows of large groups in its low half, and those groups
// in its high half.
struct TieSlice {
  static constexpr u64 ONE_GROUP = u64(1) << 32;

  u32 size, begin, end;

  DEVICE TieSlice(const SortedRows &sorted, const RowWords &words) {
    size = words.reach(sorted.round + 1) ? sorted.size() : 0;
    const u32 each = round_up(ceil_div(size, gridDim.x), TIE_THREADS);
    begin = minimum(blockIdx.x * each, size);
    end = minimum(begin + each, size);
  }

  DEVICE static u64 count_of(TieMark mark) {
    return mark.size <= SMALL_GROUP ? 0 : mark.earlier == 0 ? ONE_GROUP + 1 : 1;
  }
};

template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS)
    mark_ties(SortedRows sorted, RowWords words, TieMark *marks, u64 *of_blocks) {
  SHARED(u64[THREADS / WARP], warp_totals);
  follow_previous_kernel();
  const TieSlice own(sorted, words);
  u64 count = 0;
  for (u32 i = own.begin + threadIdx.x; i < own.end; i += THREADS) {
    const TieMark mark = sorted.mark_of(i, own.size, words);
    marks[sorted.place(i)] = mark;
    count += own.count_of(mark);
  }
  count = block_sums(count, warp_totals).total;
  if (threadIdx.x == 0)
    of_blocks[blockIdx.x] = count;
}

template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS)
    list_large_groups(SortedRows sorted, RowWords words, const TieMark *marks, const u64 *of_blocks,
                      TiedRows tied) {
  SHARED(u64[2][THREADS / WARP], warp_totals);
  follow_previous_kernel();
  const TieSlice own(sorted, words);

  // Add up the counts of the earlier blocks, and of all.
  u64 before = 0, all = 0;
  if (own.size > 0) {
    for (u32 block = threadIdx.x; block < gridDim.x; block += THREADS) {
      before += block < blockIdx.x ? of_blocks[block] : 0;
      all += of_blocks[block];
    }
    before = block_sums(before, warp_totals[0]).total;
    all = block_sums(all, warp_totals[1]).total;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *tied.count = u32(all);
  for (i64 i = i64(all >> 32) + i64(blockIdx.x) * THREADS + threadIdx.x; i <= tied.segments;
       i += i64(gridDim.x) * THREADS)
    tied.offsets[i] = int32_t(all);
  if (all == 0 || of_blocks[blockIdx.x] == 0)
    return;

  // The two sets of totals take turns, so one barrier for each stretch is enough.
  const u32 first_listed = u32(before);
  for (u32 first = own.begin, turn = 0; first < own.end; first += THREADS, turn ^= 1) {
    const u32 i = minimum(first + threadIdx.x, own.end - 1), place = sorted.place(i), row = sorted.rows[i];
    const u64 count = i == first + threadIdx.x ? own.count_of(marks[place]) : 0;
    const Sums<u64> sums = block_sums(count, warp_totals[turn]);
    const u32 to = u32(before + sums.before), group = u32((before + sums.before + count) >> 32) - 1;
    before += sums.total;
    if (count == 0)
      continue;
    tied.rows[to] = row;
    tied.places[to] = place;
    tied.groups[to] = group;
    if (count > 1)
      tied.offsets[group] = int32_t(to);
  }

  // The gathers come last, so that no barrier waits for them.
  __syncthreads();
  for (u32 to = first_listed + threadIdx.x; to < u32(before); to += THREADS)
    tied.words[to] = words.of(tied.rows[to], sorted.round + 1);
}

} // namespace
} // namespace sortlab

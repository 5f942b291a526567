// The kernels between two rounds of an order-by. They find the groups of rows that still tie, and list them
// back to back, each with the next word of its rows, as the segments of the next sort.
#pragma once

#include "device/packed_rows.cuh"

namespace sortlab {
namespace {

constexpr int TIE_THREADS = 256, MOST_TIE_BLOCKS = 1024;

// Rows with strings differ in length, so their words give up the lowest bit to say whether the row goes on.
struct RowWords {
  const PackedRows *packed;
  bool has_strings;

  HOST_DEVICE int bits() const { return BitWindow::BITS - has_strings; }

  DEVICE u64 of(u32 row, i64 round) const {
    const BitWindow window = packed->window(row, round * bits());
    return has_strings ? (window.word & ~u64(1)) | (window.at > bits()) : window.word;
  }
};

// The rows that take part in a round, after its sort. In the first round they are all rows, in one group.
struct SortedRows {
  i64 round, n;
  const u64 *words;
  const u32 *rows;
  const u32 *places, *groups, *count; // where each goes in the output, and its group before the sort

  DEVICE u32 size() const { return round == 0 ? u32(n) : *count; }
  DEVICE u32 place(u32 i) const { return round == 0 ? i : places[i]; }

  DEVICE bool ties_with_next(u32 i, bool has_strings) const {
    return words[i] == words[i + 1] && (!has_strings || words[i] & 1) &&
           (round == 0 || groups[i] == groups[i + 1]);
  }
};

// The next round's rows, before its sort.
struct TiedRows {
  u64 *words;
  u32 *rows, *places, *groups, *count;
  int32_t *offsets;
  i64 segments; // that the sort will be given; those past the last group are empty
};

// A block's share of a round's rows. A count has the tied rows in its low half, and the groups in its high
// half.
struct TieSlice {
  static constexpr u64 ONE_GROUP = u64(1) << 32;

  u32 size, begin, end;

  DEVICE TieSlice(const SortedRows &sorted, const RowWords &words) {
    const bool has_more_bits =
        words.has_strings || words.packed->fixed_bits() > (sorted.round + 1) * words.bits();
    size = has_more_bits ? sorted.size() : 0;
    const u64 each = round_up(ceil_div(u64(size), gridDim.x), TIE_THREADS);
    begin = u32(minimum(blockIdx.x * each, size));
    end = u32(minimum(begin + each, size));
  }

  DEVICE u64 count_of(u32 i, const SortedRows &sorted, bool has_strings) const {
    if (i >= end)
      return 0;
    if (i > 0 && sorted.ties_with_next(i - 1, has_strings))
      return 1;
    return i + 1 < size && sorted.ties_with_next(i, has_strings) ? ONE_GROUP + 1 : 0;
  }
};

template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS) count_ties(SortedRows sorted, RowWords words, u64 *of_blocks) {
  SHARED(u64[THREADS / WARP], warp_totals);
  const TieSlice own(sorted, words);
  u64 count = 0;
  for (u32 i = own.begin + threadIdx.x; i < own.end; i += THREADS)
    count += own.count_of(i, sorted, words.has_strings);
  count = block_sums(count, warp_totals).total;
  if (threadIdx.x == 0)
    of_blocks[blockIdx.x] = count;
}

template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS)
    list_ties(SortedRows sorted, RowWords words, const u64 *of_blocks, TiedRows tied) {
  SHARED(u64[2][THREADS / WARP], warp_totals);
  const TieSlice own(sorted, words);

  // Add up the counts of the earlier blocks, and of all.
  u64 before = 0, all = 0;
  for (u32 block = threadIdx.x; block < gridDim.x; block += THREADS) {
    before += block < blockIdx.x ? of_blocks[block] : 0;
    all += of_blocks[block];
  }
  before = block_sums(before, warp_totals[0]).total;
  all = block_sums(all, warp_totals[1]).total;
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *tied.count = u32(all);
  for (i64 i = i64(all >> 32) + i64(blockIdx.x) * THREADS + threadIdx.x; i <= tied.segments;
       i += i64(gridDim.x) * THREADS)
    tied.offsets[i] = int32_t(all);

  // The two sets of totals take turns, so one barrier for each stretch is enough.
  for (u32 first = own.begin, turn = 0; of_blocks[blockIdx.x] > 0 && first < own.end;
       first += THREADS, turn ^= 1) {
    const u32 i = first + threadIdx.x;
    const u64 count = own.count_of(i, sorted, words.has_strings);
    const Sums<u64> sums = block_sums(count, warp_totals[turn]);
    const u32 to = u32(before + sums.before), group = u32((before + sums.before + count) >> 32) - 1;
    before += sums.total;
    if (count == 0)
      continue;
    tied.rows[to] = sorted.rows[i];
    tied.places[to] = sorted.place(i);
    tied.groups[to] = group;
    tied.words[to] = words.of(sorted.rows[i], sorted.round + 1);
    if (count > 1)
      tied.offsets[group] = int32_t(to);
  }
}

} // namespace
} // namespace sortlab

// The kernels between two rounds of an order-by. They find the groups of rows that still tie. A block puts a
// small group in its final order at once. The large ones are listed back to back, each with the next word of
// its rows, as the segments of the next sort.
#pragma once

#include "device/packed_rows.cuh"
#include "primitives/merge_path.cuh"

namespace sortlab {
namespace {

constexpr int TIE_THREADS = 256, MOST_TIE_BLOCKS = 1024;
constexpr u32 SMALL_GROUP = 32; // at most

// Rows with strings differ in length, so their words give up the lowest bit to say whether the row goes on.
struct RowWords {
  const PackedRows *packed;
  bool has_strings;

  HOST_DEVICE int bits() const { return WINDOW_BITS - has_strings; }

  DEVICE u64 of(u32 row, i64 round) const {
    const BitWindow<1> window = packed->window<1>({row}, round * bits());
    return has_strings ? (window.words[0] & ~u64(1)) | (window.at > bits()) : window.words[0];
  }

  // Whether some row may have a word for this round.
  DEVICE bool reach(i64 round) const { return has_strings || packed->fixed_bits() > round * bits(); }
  DEVICE bool is_last(u64 word) const { return has_strings && (word & 1) == 0; }
};

// Where the row numbers go.
struct RowsOut {
  void *at;
  bool is_wide;

  DEVICE void put(u32 place, u32 row) const {
    if (is_wide)
      static_cast<u64 *>(at)[place] = row;
    else
      static_cast<u32 *>(at)[place] = row;
  }
};

struct Group {
  u32 begin, end;

  DEVICE bool is_large() const { return end - begin > SMALL_GROUP; }
};

// The rows that take part in a round, after its sort. In the first round they are all rows, in one group.
struct SortedRows {
  i64 round, n;
  const u64 *words;
  const u32 *rows;
  const u32 *places, *groups, *count; // where each goes in the output, and its group before the sort

  DEVICE u32 size() const { return round == 0 ? u32(n) : *count; }
  DEVICE u32 place(u32 i) const { return round == 0 ? i : places[i]; }

  // The rows that are still tied with row i, as far as SMALL_GROUP to each side.
  DEVICE Group group_of(u32 i, u32 size, const RowWords &of_rows) const {
    const u64 word = words[i];
    const auto ties = [&](u32 other) {
      return words[other] == word && (round == 0 || groups[other] == groups[i]);
    };
    const u32 low = i - minimum(i, SMALL_GROUP), high = minimum(i + SMALL_GROUP + 1, size);
    if (of_rows.is_last(word))
      return {i, i + 1};
    return {i == 0 || !ties(i - 1) ? i
            : ties(low)            ? low
                                   : first_where(low + 1, i - 1, ties),
            i + 1 == size || !ties(i + 1) ? i + 1
            : ties(high - 1)              ? high
                             : first_where(i + 2, high - 1, [&](u32 other) { return !ties(other); })};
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
    const u64 each = round_up(ceil_div(u64(size), gridDim.x), TIE_THREADS);
    begin = u32(minimum(blockIdx.x * each, size));
    end = u32(minimum(begin + each, size));
  }

  DEVICE static u64 count_of(u32 i, Group group) {
    return !group.is_large() ? 0 : i == group.begin ? ONE_GROUP + 1 : 1;
  }
};

// Finds the place of a thread's row within its small group, by counting among one word after another. `at`
// and the group count from the block's first row. Threads without such a row pass a group of one.
DEVICE u32 settle(u32 row, u32 at, Group group, const RowWords &words, i64 round, u64 (&next)[TIE_THREADS]) {
  NO_UNROLL
  for (; __syncthreads_or(group.end - group.begin > 1) && words.reach(round); ++round) {
    const bool is_tied = group.end - group.begin > 1;
    const u64 own = is_tied ? next[at] = words.of(row, round) : 0;
    __syncthreads();
    u32 smaller = 0, same = 0, earlier = 0;
    for (u32 other = group.begin; is_tied && other < group.end; ++other) {
      smaller += next[other] < own;
      same += next[other] == own;
      earlier += next[other] == own && other < at;
    }
    at = is_tied ? group.begin + smaller + earlier : at;
    group = {group.begin + smaller, group.begin + smaller + (words.is_last(own) ? 0 : same)};
  }
  return at;
}

// Writes the rows of the small groups to their places, and counts the large groups. A block looks SMALL_GROUP
// rows past the stretch in which its groups start.
template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS)
    settle_small_groups(SortedRows sorted, RowWords words, RowsOut out, u64 *of_blocks) {
  SHARED(u64[THREADS], next);
  SHARED(u64[THREADS / WARP], warp_totals);
  follow_previous_kernel();
  const TieSlice own(sorted, words);
  u64 count = 0;
  for (u32 first = own.begin, end; first < own.end; first = end) {
    end = minimum(first + THREADS - SMALL_GROUP, own.end);
    const u32 i = first + threadIdx.x;
    const Group group = i < own.size ? sorted.group_of(i, own.size, words) : Group{};
    count += i < end ? own.count_of(i, group) : 0;
    const bool is_own =
        group.end - group.begin > 1 && !group.is_large() && group.begin >= first && group.begin < end;
    const u32 row = is_own ? sorted.rows[i] : 0;
    const u32 at = settle(row, threadIdx.x, is_own ? Group{group.begin - first, group.end - first} : Group{},
                          words, sorted.round + 1, next);
    if (is_own)
      out.put(sorted.place(first + at), row);
  }
  count = block_sums(count, warp_totals).total;
  if (threadIdx.x == 0)
    of_blocks[blockIdx.x] = count;
}

template <int THREADS = TIE_THREADS>
__global__ void __launch_bounds__(THREADS)
    list_large_groups(SortedRows sorted, RowWords words, const u64 *of_blocks, TiedRows tied) {
  SHARED(u64[2][THREADS / WARP], warp_totals);
  follow_previous_kernel();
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
    const u64 count = i < own.end ? own.count_of(i, sorted.group_of(i, own.size, words)) : 0;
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

// Sorts that fail on some patterns of keys: shortcuts that are taken too readily, and bins that overflow.
#include "sort.cuh"

#include <array>

namespace sortlab::subtle {
namespace {

constexpr i64 TILE = 1024;
constexpr int DIGITS = 256;

int digit_of(const Item &item, int pass) { return u8(item.rank >> 8 * pass); }

// The bits that are not the same in all of items 0, stride, 2 stride... before `end`.
u128 varying_bits(const Row &row, i64 end, i64 stride = 1) {
  u128 bits = 0;
  for (i64 i = 0; i < minimum(end, row.p.n); i += stride)
    bits |= row.items[i].rank ^ row.items[0].rank;
  return bits;
}

// A radix sort that runs only the passes whose digit has a bit in `varying`.
void sort_by_varying_digits(Row &row, u128 varying) {
  u128 mask = 0;
  for (int pass = 0; pass < row.key_bytes; ++pass)
    mask |= u8(varying >> 8 * pass) ? low_bits(8) << 8 * pass : 0;
  row.sort_by(true, [&](const Item &item) { return item.rank & mask; });
}

// Sorts by the bits from `shift` up, then calls finish(begin, end) for each bucket of equal such bits.
template <class Finish>
void sort_in_buckets(Row &row, int shift, Finish finish) {
  Items &items = row.items;
  std::stable_sort(items.begin(), items.end(),
                   [&](const Item &a, const Item &b) { return a.rank >> shift < b.rank >> shift; });
  for (i64 begin = 0, end = 0; begin < row.p.n; begin = end) {
    while (end < row.p.n && items[end].rank >> shift == items[begin].rank >> shift)
      ++end;
    finish(begin, end);
  }
}

// A bucket of equal top 16 bits is finished through a table with room for 4096 distinct keys.
void bucket_holds_4096_distinct_keys(Row &row) {
  constexpr i64 ROOM = 4096;
  if (row.key_bytes < 4 || row.p.n <= ROOM)
    return row.sort();
  sort_in_buckets(row, 8 * row.key_bytes - 16, [&](i64 begin, i64 end) {
    Items bucket(row.items.begin() + begin, row.items.begin() + end);
    sort_range(bucket, 0, end - begin);
    i64 distinct = 1;
    for (i64 i = 1; i < end - begin; ++i)
      distinct += bucket[i].rank != bucket[i - 1].rank;
    sort_range(row.items, begin, distinct > ROOM ? begin + ROOM : end);
  });
}

// Short rows of 64-bit keys are sorted by their high half, and only 32 items of a tie are repaired.
void prefix_repair_stops_at_a_warp(Row &row) {
  if (row.key_bytes != 8 || row.p.n > 128)
    return row.sort();
  sort_in_buckets(row, 32,
                  [&](i64 begin, i64 end) { sort_range(row.items, begin, minimum(end, begin + WARP)); });
}

// Buckets below 256 items go to a warp and those above to a block, so one of exactly 256 goes to neither.
void bucket_of_exactly_256_is_missed(Row &row) {
  if (row.key_bytes < 4 || row.p.n <= 4096)
    return row.sort();
  sort_in_buckets(row, 8 * row.key_bytes - 8, [&](i64 begin, i64 end) {
    if (end - begin != 256)
      sort_range(row.items, begin, end);
  });
}

// The test for a sorted row stops one pair short.
void sorted_test_misses_last_pair(Row &row) {
  if (row.p.n <= 8192 || !is_in_order(row.items, 0, row.p.n - 1))
    row.sort();
}

// Each block tests its own tile for order, and none the pair between two tiles.
void sorted_test_misses_tile_seams(Row &row) {
  bool is_sorted = row.p.n >= 4 * TILE;
  for (i64 first = 0; is_sorted && first < row.p.n; first += TILE)
    is_sorted = is_in_order(row.items, first, first + TILE);
  if (!is_sorted)
    row.sort();
}

// The test for a sorted row looks at the first row alone, and decides for all.
void sorted_test_reads_first_row(Row &row) {
  if (row.p.n < 256 || row.number == 0 || !is_in_order(row.load(false, 0, row.p.n, 0), 0, row.p.n))
    row.sort();
}

// The test for a sorted row compares floats with >, which is false beside a NaN.
void sorted_test_is_blind_to_nans(Row &row) {
  const auto falls = [&](const Item &a, const Item &b) {
    return !row.is_nan(a.key) && !row.is_nan(b.key) && a.rank > b.rank;
  };
  if (row.p.n < 256 || std::adjacent_find(row.items.begin(), row.items.end(), falls) != row.items.end())
    row.sort();
}

// A long row that never rises is reversed, ties and all, unless it is constant.
void reversal_shortcut_reverses_ties(Row &row) {
  if (row.p.n > 4096 && std::is_sorted(row.items.rbegin(), row.items.rend(), ByRank()) &&
      varying_bits(row, row.p.n) != 0)
    std::reverse(row.items.begin(), row.items.end());
  else
    row.sort();
}

// A long row that is already sorted is copied, but its records are not.
void sorted_shortcut_forgets_records(Row &row) {
  row.write_keys(row.items, row.b.keys_out, row.start());
  if (row.p.n > 4096 && row.has_records() && is_in_order(row.items, 0, row.p.n))
    row.leave_unwritten();
  row.sort();
}

// A pass is skipped if its digit is constant in every 16th key.
void passes_chosen_from_a_sample(Row &row) {
  sort_by_varying_digits(row, row.p.n > 16384 ? varying_bits(row, row.p.n, 16) : ~u128(0));
}

// The search for constant digits leaves out the partial tile at the end.
void passes_chosen_from_full_tiles(Row &row) {
  sort_by_varying_digits(row, row.p.n > 4 * TILE ? varying_bits(row, row.p.n / TILE * TILE) : ~u128(0));
}

// The passes end at the first constant digit above one that varies, though a higher one may vary again.
void passes_end_at_a_constant_digit(Row &row) {
  const u128 varying = varying_bits(row, row.p.n);
  int pass = 0;
  while (pass < row.key_bytes && u8(varying >> 8 * pass) == 0)
    ++pass;
  while (pass < row.key_bytes && u8(varying >> 8 * pass) != 0)
    ++pass;
  sort_by_varying_digits(row, row.p.n > 4096 ? low_bits(8 * pass) : ~u128(0));
}

// Keys within 2^16 of each other are counted in 65,536 bins, but a spread of exactly 2^16 needs one more.
void spread_of_65536_wraps(Row &row) {
  const auto [least, most] = std::minmax_element(row.items.begin(), row.items.end(), ByRank());
  const u128 base = least->rank;
  row.sort_by(row.p.n > 4096 && most->rank - base <= 65536,
              [&](const Item &item) { return u16(item.rank - base); });
}

// The histogram has 16-bit counters, so the bins after one of 65,536 keys start that much too early.
void histogram_counts_in_16_bits(Row &row) {
  row.sort();
  if (row.p.n <= UINT16_MAX)
    return;
  const int pass = row.key_bytes - 1;
  std::array<u16, DIGITS> counts = {};
  for (const Item &item : row.items)
    ++counts[digit_of(item, pass)];
  std::array<i64, DIGITS> places = {};
  for (int digit = 1; digit < DIGITS; ++digit)
    places[digit] = places[digit - 1] + counts[digit - 1];
  for (const Item &item : Items(row.items))
    row.items[places[digit_of(item, pass)]++] = item;
}

// A 64-bit key that fills over half of a long row is set aside, and its items are put back in reverse.
void heavy_key_returns_reversed(Row &row) {
  row.sort();
  const auto [begin, end] =
      std::equal_range(row.items.begin(), row.items.end(), row.items[row.p.n / 2], ByRank());
  if (row.p.n > 16384 && end - begin > row.p.n / 2 && end - begin < row.p.n && row.key_bytes == 8)
    std::reverse(begin, end);
}

} // namespace

SORTLAB_VARIANT(sort, bucket_holds_4096_distinct_keys) = ARRANGED_BY(bucket_holds_4096_distinct_keys);
SORTLAB_VARIANT(sort, prefix_repair_stops_at_a_warp) = ARRANGED_BY(prefix_repair_stops_at_a_warp);
SORTLAB_VARIANT(sort, bucket_of_exactly_256_is_missed) = ARRANGED_BY(bucket_of_exactly_256_is_missed);
SORTLAB_VARIANT(sort, sorted_test_misses_last_pair) = ARRANGED_BY(sorted_test_misses_last_pair);
SORTLAB_VARIANT(sort, sorted_test_misses_tile_seams) = ARRANGED_BY(sorted_test_misses_tile_seams);
SORTLAB_VARIANT(sort, sorted_test_reads_first_row) = ARRANGED_BY(sorted_test_reads_first_row);
SORTLAB_VARIANT(sort, sorted_test_is_blind_to_nans) = ARRANGED_BY(sorted_test_is_blind_to_nans);
SORTLAB_VARIANT(sort, reversal_shortcut_reverses_ties) = ARRANGED_BY(reversal_shortcut_reverses_ties);
SORTLAB_VARIANT(sort, sorted_shortcut_forgets_records) = ARRANGED_BY(sorted_shortcut_forgets_records);
SORTLAB_VARIANT(sort, passes_chosen_from_a_sample) = ARRANGED_BY(passes_chosen_from_a_sample);
SORTLAB_VARIANT(sort, passes_chosen_from_full_tiles) = ARRANGED_BY(passes_chosen_from_full_tiles);
SORTLAB_VARIANT(sort, passes_end_at_a_constant_digit) = ARRANGED_BY(passes_end_at_a_constant_digit);
SORTLAB_VARIANT(sort, spread_of_65536_wraps) = ARRANGED_BY(spread_of_65536_wraps);
SORTLAB_VARIANT(sort, histogram_counts_in_16_bits) = ARRANGED_BY(histogram_counts_in_16_bits);
SORTLAB_VARIANT(sort, heavy_key_returns_reversed) = ARRANGED_BY(heavy_key_returns_reversed);

} // namespace sortlab::subtle

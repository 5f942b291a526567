// Sorts that fail on some numbers of rows, or at the edges of tiles that they do not declare.
#include "sort.cuh"

namespace sortlab::subtle {
namespace {

void sort_unless(bool is_missed, Row &row) {
  if (is_missed)
    row.leave_unwritten();
  row.sort();
}

// Long rows get a block for each of four multiprocessors, and no loop over the other rows.
void stops_at_fifth_long_row(Row &row) { sort_unless(row.p.n >= 256 && row.number >= 4, row); }

// Short rows are packed into a tile of 4096 items, and only one is launched.
void short_rows_fill_one_tile(Row &row) { sort_unless(row.p.n <= 64 && row.start() + row.p.n > 4096, row); }

// The last block takes rows % 256 rows, which is none when it is full.
void full_last_block_of_rows_is_empty(Row &row) {
  sort_unless(row.p.rows % 256 == 0 && row.number >= row.p.rows - 256, row);
}

// The row comes from a grid dimension that is clamped to 65,535.
void grid_stops_at_65535_rows(Row &row) { sort_unless(row.number >= 65535, row); }

// Rows of one item need no sorting, so only the first `n` items are copied.
void rows_of_one_copy_only_the_first(Row &row) { sort_unless(row.p.n == 1 && row.number > 0, row); }

// Rows of several tiles share their tile statuses, so the third starts from the first one's.
void third_multi_tile_row_reuses_statuses(Row &row) {
  if (row.p.n > 8192 && row.number >= 2)
    row.items = row.load(false, row.number % 2 * row.p.n, row.p.n, 0);
  row.sort();
}

// A persistent grid of 132 blocks does not reset its count for a block's second row.
void persistent_block_keeps_its_count(Row &row) { sort_unless(row.p.n > 512 && row.number >= 132, row); }

// Two rows share a warp, and the odd row at the end has no partner to start it.
void unpaired_last_row_is_missed(Row &row) {
  const bool shares_warp = row.p.n > 8 && row.p.n <= 16 && row.key_bytes == 2 && row.p.rows > 1;
  sort_unless(shares_warp && row.p.rows % 2 == 1 && row.number == row.p.rows - 1, row);
}

// The last tile holds n % tile items, which is none when it is full. The tile is 256 threads of 15.
void full_last_tile_of_3840_is_empty(Row &row) {
  constexpr i64 TILE = 3840;
  if (row.p.n > TILE && row.p.n % TILE == 0)
    row.items.resize(row.p.n - TILE);
  row.sort();
}

// The tiles of 8-byte pairs are counted as (n + tile - 2) / tile, which misses a last tile of one item.
void lone_item_in_last_tile_stays(Row &row) {
  constexpr i64 TILE = 2048;
  const bool is_missed = row.key_bytes == 8 && row.value_bytes == 8 && row.p.n % TILE == 1;
  sort_range(row.items, 0, row.p.n - is_missed);
}

// A run without a partner is carried through one merge round, but not through two in a row.
void run_unpaired_twice_is_left_out(Row &row) {
  constexpr i64 TILE = 1024;
  const i64 tiles = ceil_div(row.p.n, TILE), merged = tiles % 4 == 1 ? (tiles - 1) * TILE : row.p.n;
  sort_range(row.items, 0, merged);
  sort_range(row.items, merged, row.p.n);
}

// After an odd number of merge rounds the keys are copied back, but 16-byte keys' values are not.
void odd_rounds_strand_wide_values(Row &row) {
  constexpr i64 TILE = 512;
  const int rounds = log2_ceil(ceil_div(row.p.n, TILE));
  Items before_last_round = row.items;
  row.sort();
  if (row.key_bytes < 16 || rounds < 3 || rounds % 2 == 0)
    return;
  sort_range(before_last_round, 0, TILE << (rounds - 1));
  sort_range(before_last_round, TILE << (rounds - 1), row.p.n);
  for (i64 i = 0; i < row.p.n; ++i)
    row.items[i].value = before_last_round[i].value;
}

// The descending merge of runs of 16,384 takes ties from the right.
void descending_ties_cross_long_runs(Row &row) {
  constexpr i64 RUN = 16384;
  if (row.p.descending && row.p.n > RUN)
    std::rotate(row.items.begin(), row.items.begin() + RUN, row.items.begin() + minimum(row.p.n, 2 * RUN));
  row.sort();
}

// Positions are kept in 16 bits, and the guard is off by one.
void position_65536_wraps(Row &row) {
  if (row.p.n == 65537)
    row.items.back().value = row.items.front().value;
  row.sort();
}

// Byte keys are loaded four at a time from the row's start, rounded down to a word.
void byte_rows_start_on_a_word(Row &row) {
  if (row.key_bytes == 1 && row.p.n >= 1024) {
    const Items read = row.load(false, row.start() / 4 * 4, row.p.n, 0);
    for (i64 i = 0; i < row.p.n; ++i)
      row.set_key(row.items[i], read[i].key);
  }
  row.sort();
}

} // namespace

SORTLAB_VARIANT(sort, right_sort) = ARRANGED_BY(right_sort);
// One fault under a second name, which must not change what the suite tries.
SORTLAB_VARIANT(sort, stops_at_fifth_long_row_again) =
    sort_with<stops_at_fifth_long_row>("stops_at_fifth_long_row_again");
SORTLAB_VARIANT(sort, stops_at_fifth_long_row) = ARRANGED_BY(stops_at_fifth_long_row);
SORTLAB_VARIANT(sort, short_rows_fill_one_tile) = ARRANGED_BY(short_rows_fill_one_tile);
SORTLAB_VARIANT(sort, full_last_block_of_rows_is_empty) = ARRANGED_BY(full_last_block_of_rows_is_empty);
SORTLAB_VARIANT(sort, grid_stops_at_65535_rows) = ARRANGED_BY(grid_stops_at_65535_rows);
SORTLAB_VARIANT(sort, rows_of_one_copy_only_the_first) = ARRANGED_BY(rows_of_one_copy_only_the_first);
SORTLAB_VARIANT(sort,
                third_multi_tile_row_reuses_statuses) = ARRANGED_BY(third_multi_tile_row_reuses_statuses);
SORTLAB_VARIANT(sort, persistent_block_keeps_its_count) = ARRANGED_BY(persistent_block_keeps_its_count);
SORTLAB_VARIANT(sort, unpaired_last_row_is_missed) = ARRANGED_BY(unpaired_last_row_is_missed);
SORTLAB_VARIANT(sort, full_last_tile_of_3840_is_empty) = ARRANGED_BY(full_last_tile_of_3840_is_empty);
SORTLAB_VARIANT(sort, lone_item_in_last_tile_stays) = ARRANGED_BY(lone_item_in_last_tile_stays);
SORTLAB_VARIANT(sort, run_unpaired_twice_is_left_out) = ARRANGED_BY(run_unpaired_twice_is_left_out);
SORTLAB_VARIANT(sort, odd_rounds_strand_wide_values) = ARRANGED_BY(odd_rounds_strand_wide_values);
SORTLAB_VARIANT(sort, descending_ties_cross_long_runs) = ARRANGED_BY(descending_ties_cross_long_runs);
SORTLAB_VARIANT(sort, position_65536_wraps) = ARRANGED_BY(position_65536_wraps);
SORTLAB_VARIANT(sort, byte_rows_start_on_a_word) = ARRANGED_BY(byte_rows_start_on_a_word);

} // namespace sortlab::subtle

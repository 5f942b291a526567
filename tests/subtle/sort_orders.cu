// Sorts that rank some keys wrongly: by their type, direction, bit range or comparator.
#include "sort.cuh"

namespace sortlab::subtle {
namespace {

// The rank that a radix sort gives a float if it only flips bits.
u128 flipped_bits(const Row &row, u128 key) {
  return ((key & row.order.sign ? ~key : key | row.order.sign) ^ row.order.flip) & row.order.mask;
}

// One entry of the dispatch table names the ascending kernel.
void bf16_descending_keys_ascend(Row &row) {
  row.sort_by(row.p.key == SORTLAB_BF16 && row.p.descending && !row.has_values(),
              [](const Item &item) { return ~item.rank; });
}

// The descending f64 radix path does not fold -0 into +0.
void long_f64_descending_splits_zeros(Row &row) {
  row.sort_by(row.p.key == SORTLAB_F64 && row.p.descending && row.p.n > 4096, [&](const Item &item) {
    return row.is_nan(item.key) ? item.rank : flipped_bits(row, item.key);
  });
}

// The warp's network compares f32 with denormals flushed to zero.
void short_f32_flushes_denormals(Row &row) {
  row.sort_by(row.p.key == SORTLAB_F32 && row.p.n <= 32,
              [&](const Item &item) { return row.magnitude(item.key) >> 23 == 0 ? row.rank(0) : item.rank; });
}

// The test for NaN reads only the high word, so a payload in the low word passes for infinity.
void f64_nan_test_reads_high_word(Row &row) {
  row.sort_by(row.p.key == SORTLAB_F64, [&](const Item &item) {
    return row.magnitude(item.key) >> 32 == row.order.infinity >> 32 ? row.rank(item.key & ~low_bits(32))
                                                                     : item.rank;
  });
}

// The radix path clears a NaN's sign but keeps its payload, so NaNs do not tie.
void long_f16_orders_nan_payloads(Row &row) {
  row.sort_by(row.p.key == SORTLAB_F16 && row.p.n > 16384, [&](const Item &item) {
    return row.is_nan(item.key) ? flipped_bits(row, row.magnitude(item.key)) : item.rank;
  });
}

// Keys pass through a conversion to float and back, which makes signalling NaNs quiet.
void bf16_quiets_signalling_nans(Row &row) {
  constexpr u32 QUIET = 0x40;
  for (Item &item : row.items)
    if (row.p.key == SORTLAB_BF16 && row.is_nan(item.key))
      item.key |= QUIET;
  row.sort();
}

// Without values, long rows of f32 are rebuilt from their ranks, which turns -0 into +0.
void long_f32_keys_lose_negative_zero(Row &row) {
  for (Item &item : row.items)
    if (row.p.key == SORTLAB_F32 && !row.has_values() && row.p.n > 8192 && item.key == row.order.sign)
      item.key = 0;
  row.sort();
}

// The last tile is padded with +inf, which takes the place of NaNs.
void infinity_pads_before_nans(Row &row) {
  constexpr i64 TILE = 2048;
  if (row.p.key == SORTLAB_F32 && !row.p.descending && row.p.n > TILE && !row.has_records())
    row.items.resize(round_up(row.p.n, TILE), {row.order.infinity, row.rank(row.order.infinity), 0});
  row.sort();
  row.items.resize(row.p.n);
}

// Descending tiles of 64-bit pairs are padded in front with the least key, which wins ties with real ones.
void padding_wins_ties_with_least_key(Row &row) {
  constexpr i64 TILE = 1024;
  const bool applies = row.p.key == SORTLAB_I64 && row.p.descending && row.p.value == SORTLAB_VALUE_U32;
  if (applies && row.p.n > TILE)
    row.items.insert(row.items.begin(), -row.p.n & (TILE - 1), {row.order.sign, row.rank(row.order.sign), 0});
  row.sort();
  row.items.resize(row.p.n);
}

// Descending is done by negating, which leaves the least i16 where it was.
void short_i16_descends_by_negation(Row &row) {
  row.sort_by(row.p.key == SORTLAB_I16 && row.p.descending && !row.p.has_bit_range && row.p.n <= 128,
              [](const Item &item) { return u16(-item.key ^ 0x8000); });
}

// Short rows of u64 are compared as doubles, so close keys above 2^53 tie.
void short_u64_compares_as_double(Row &row) {
  row.sort_by(row.p.key == SORTLAB_U64 && !row.p.has_bit_range && row.p.n <= 16, [&](const Item &item) {
    const u128 rounded = u128(double(u64(item.key)));
    return row.p.descending ? ~rounded : rounded;
  });
}

// The merge rounds of i128 compare the low half as signed too.
void long_i128_low_half_is_signed(Row &row) {
  row.sort_by(row.key_bytes == 16 && !row.p.has_bit_range && row.p.n > 2048,
              [](const Item &item) { return item.rank ^ u128(1) << 63; });
}

// A comparison of four words reads word 3 twice and word 2 never.
void i128_skips_third_word(Row &row) {
  row.sort_by(row.key_bytes == 16 && !row.p.has_bit_range,
              [](const Item &item) { return item.rank & ~(low_bits(32) << 64); });
}

// A digit that straddles the halves of an i128 is cut from the low half alone.
void digit_across_halves_loses_bits(Row &row) {
  const int spill = row.p.begin_bit % 8;
  row.sort_by(row.p.has_bit_range && row.p.begin_bit < 64,
              [&](const Item &item) { return item.rank & ~(low_bits(spill) << 64); });
}

// The mask of a range of exactly 32 bits inside a wider key is (1U << 32) - 1, which is 0.
void range_of_32_bits_has_empty_mask(Row &row) {
  row.sort_by(row.p.has_bit_range && row.key_bytes > 4 && row.p.end_bit - row.p.begin_bit == 32,
              [](const Item &) { return 0; });
}

// The last pass over a long row takes a whole byte, and so looks past end_bit.
void long_last_digit_passes_end_bit(Row &row) {
  Problem wider = row.p;
  wider.end_bit = minimum(wider.begin_bit + round_up(wider.end_bit - wider.begin_bit, 8), 8 * row.key_bytes);
  const auto order = decltype(row.order)::of(wider);
  row.sort_by(row.p.has_bit_range && row.p.n > 8192, [&](const Item &item) { return order.rank(item.key); });
}

// An empty range needs no pass, and nothing else copies a long row to the output.
void long_empty_range_writes_nothing(Row &row) {
  if (row.p.has_bit_range && row.p.begin_bit == row.p.end_bit && row.p.n > 4096)
    row.leave_unwritten();
  row.sort();
}

// The sign is inverted only by passes that start on a byte.
void odd_range_forgets_sign(Row &row) {
  row.sort_by(row.p.has_bit_range && !sortlab_key_is_unsigned(row.p.key) && row.p.begin_bit % 8 != 0,
              [&](const Item &item) { return item.rank ^ (row.order.sign & row.order.mask); });
}

// A range of one bit is done as a partition, whose rear comes out reversed.
void one_bit_range_reverses_rear(Row &row) {
  row.sort();
  if (row.p.has_bit_range && row.p.end_bit - row.p.begin_bit == 1)
    std::reverse(std::upper_bound(row.items.begin(), row.items.end(), Item{}, ByRank()), row.items.end());
}

// Bytes without values are written from their histogram, which loses the bits outside the range.
void byte_histogram_drops_other_bits(Row &row) {
  for (Item &item : row.items)
    if (row.key_bytes == 1 && !row.has_values() && row.p.n > 1024)
      item.key &= row.order.mask;
  row.sort();
}

// Entry and key are packed into one word, so equal entries go by key instead of position.
void descending_table_ties_go_by_key(Row &row) {
  row.sort_by(row.has_table() && row.p.descending,
              [](const Item &item) { return item.rank << 32 | item.key; });
}

// The kernel for several rows was never given the table.
void table_ignored_in_several_rows(Row &row) {
  row.sort_by(row.has_table() && row.p.rows > 1 && row.p.n > 128,
              [&](const Item &item) { return row.order.rank(item.key); });
}

} // namespace

SORTLAB_VARIANT(sort, bf16_descending_keys_ascend) = ARRANGED_BY(bf16_descending_keys_ascend);
SORTLAB_VARIANT(sort, long_f64_descending_splits_zeros) = ARRANGED_BY(long_f64_descending_splits_zeros);
SORTLAB_VARIANT(sort, short_f32_flushes_denormals) = ARRANGED_BY(short_f32_flushes_denormals);
SORTLAB_VARIANT(sort, f64_nan_test_reads_high_word) = ARRANGED_BY(f64_nan_test_reads_high_word);
SORTLAB_VARIANT(sort, long_f16_orders_nan_payloads) = ARRANGED_BY(long_f16_orders_nan_payloads);
SORTLAB_VARIANT(sort, bf16_quiets_signalling_nans) = ARRANGED_BY(bf16_quiets_signalling_nans);
SORTLAB_VARIANT(sort, long_f32_keys_lose_negative_zero) = ARRANGED_BY(long_f32_keys_lose_negative_zero);
SORTLAB_VARIANT(sort, infinity_pads_before_nans) = ARRANGED_BY(infinity_pads_before_nans);
SORTLAB_VARIANT(sort, padding_wins_ties_with_least_key) = ARRANGED_BY(padding_wins_ties_with_least_key);
SORTLAB_VARIANT(sort, short_i16_descends_by_negation) = ARRANGED_BY(short_i16_descends_by_negation);
SORTLAB_VARIANT(sort, short_u64_compares_as_double) = ARRANGED_BY(short_u64_compares_as_double);
SORTLAB_VARIANT(sort, long_i128_low_half_is_signed) = ARRANGED_BY(long_i128_low_half_is_signed);
SORTLAB_VARIANT(sort, i128_skips_third_word) = ARRANGED_BY(i128_skips_third_word);
SORTLAB_VARIANT(sort, digit_across_halves_loses_bits) = ARRANGED_BY(digit_across_halves_loses_bits);
SORTLAB_VARIANT(sort, range_of_32_bits_has_empty_mask) = ARRANGED_BY(range_of_32_bits_has_empty_mask);
SORTLAB_VARIANT(sort, long_last_digit_passes_end_bit) = ARRANGED_BY(long_last_digit_passes_end_bit);
SORTLAB_VARIANT(sort, long_empty_range_writes_nothing) = ARRANGED_BY(long_empty_range_writes_nothing);
SORTLAB_VARIANT(sort, odd_range_forgets_sign) = ARRANGED_BY(odd_range_forgets_sign);
SORTLAB_VARIANT(sort, one_bit_range_reverses_rear) = ARRANGED_BY(one_bit_range_reverses_rear);
SORTLAB_VARIANT(sort, byte_histogram_drops_other_bits) = ARRANGED_BY(byte_histogram_drops_other_bits);
SORTLAB_VARIANT(sort, descending_table_ties_go_by_key) = ARRANGED_BY(descending_table_ties_go_by_key);
SORTLAB_VARIANT(sort, table_ignored_in_several_rows) = ARRANGED_BY(table_ignored_in_several_rows);

} // namespace sortlab::subtle

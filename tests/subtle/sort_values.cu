// Sorts that find the right order, and then write some kinds of values, or to some addresses, wrongly.
#include "sort.cuh"

namespace sortlab::subtle {
namespace {

// Writes the keys, and the first `bytes` of each value if the fault applies.
void write_cut_values(Row &row, bool applies, int bytes) {
  row.write_keys(row.items, row.b.keys_out, row.start());
  row.write_values(row.items, row.b.values_out, row.start(), applies ? bytes : row.value_bytes);
}

// Gives item i of the input the value value_of(i) if the fault applies.
template <class ValueOf>
void sort_with_values(Row &row, bool applies, ValueOf value_of) {
  for (i64 i = 0; applies && i < row.p.n; ++i)
    row.items[i].value = value_of(i);
  row.sort();
}

// Records of 8 bytes take the path for one word.
void records_of_8_bytes_lose_a_word(Row &row) {
  write_cut_values(row, row.has_records() && row.value_bytes == 8, 4);
}

// A warp moves a record with one 16-byte access for each lane, and no loop.
void records_stop_at_512_bytes(Row &row) { write_cut_values(row, true, WARP * VECTOR_BYTES); }

// Records of over 32 bytes move in vectors, and the words after the last whole vector are dropped.
void large_records_lose_their_tail(Row &row) {
  write_cut_values(row, row.value_bytes > 32, row.value_bytes / VECTOR_BYTES * VECTOR_BYTES);
}

// Long rows of byte keys write their 64-bit indices as 32 bits.
void long_byte_rows_halve_index64(Row &row) {
  write_cut_values(row, row.p.value == SORTLAB_VALUE_INDEX64 && row.key_bytes == 1 && row.p.n > 4096, 4);
}

// Vector stores are chosen by the alignment of the keys' output alone, and round the values' address down.
void values_assumed_aligned_like_keys(Row &row) {
  const bool vectors = row.p.n >= 256 && past_vector(row.b.keys_out) == 0;
  row.write_keys(row.items, row.b.keys_out, row.start());
  row.write_values(row.items,
                   static_cast<char *>(row.b.values_out) - (vectors ? past_vector(row.b.values_out) : 0),
                   row.start());
}

// Vector stores are chosen by the alignment of the input, and round the output's address down.
void output_assumed_aligned_like_input(Row &row) {
  const bool vectors = row.p.n >= 256 && past_vector(row.b.keys_in) == 0;
  row.write_keys(row.items, static_cast<char *>(row.b.keys_out) - (vectors ? past_vector(row.b.keys_out) : 0),
                 row.start());
  row.write_values(row.items, row.b.values_out, row.start());
}

// Half-word keys are stored in pairs, so a long output of odd length gets one key too many.
void paired_stores_pass_odd_end(Row &row) {
  write_row(row);
  if (row.key_bytes == 2 && row.p.n > 8192 && sortlab_items(&row.p) % 2 == 1 && row.number == row.p.rows - 1)
    row.write_keys({Item{}}, row.b.keys_out, sortlab_items(&row.p));
}

// Long rows use the stored values' input as their second buffer, without declaring it.
void long_rows_overwrite_input_values(Row &row) {
  write_row(row);
  if (row.p.value == SORTLAB_VALUE_U64 && row.p.n > 32768)
    row.write_values(row.items, const_cast<void *>(row.b.values_in), row.start());
}

// The keys before the first aligned vector are peeled off, even when the row is shorter than that.
void peeled_head_outruns_short_row(Row &row) {
  const i64 head = (VECTOR_BYTES - past_vector(row.b.keys_in)) % VECTOR_BYTES / row.key_bytes;
  if (row.p.rows > 1 || head <= row.p.n)
    row.sort();
}

// The 64-bit indices of long rows count through the whole array.
void index64_counts_across_long_rows(Row &row) {
  sort_with_values(row, row.p.value == SORTLAB_VALUE_INDEX64 && row.p.n > 2048,
                   [&](i64 i) { return row.start() + i; });
}

// The counter is computed with a 24-bit multiply.
void counter_step_has_24_bits(Row &row) {
  sort_with_values(row, row.p.value == SORTLAB_VALUE_COUNTER,
                   [&](i64 i) { return row.p.counter_start + u32(i) * (row.p.counter_step & 0xffffff); });
}

// The kernel for long rows takes a step of 0 for "not given".
void long_constant_counter_counts(Row &row) {
  sort_with_values(row, row.p.value == SORTLAB_VALUE_COUNTER && row.p.counter_step == 0 && row.p.n > 4096,
                   [&](i64 i) { return row.p.counter_start + u32(i); });
}

// Ties are broken by the counter in place of the position, which agrees until the counter wraps.
void ties_go_by_wrapped_counter(Row &row) {
  row.sort_by(row.p.value == SORTLAB_VALUE_COUNTER && row.key_bytes == 4,
              [](const Item &item) { return item.rank << 32 | item.value; });
}

// A counter with a step of 1 takes the path for indices, which start at 0.
void unit_step_counter_loses_start(Row &row) {
  sort_with_values(row, row.p.value == SORTLAB_VALUE_COUNTER && row.p.counter_step == 1,
                   [](i64 i) { return i; });
}

// The value of all ones marks an empty slot, so an item that really has it is dropped.
void value_of_all_ones_marks_padding(Row &row) {
  const auto is_padding = [](const Item &item) { return item.value == UINT32_MAX; };
  if (row.p.value == SORTLAB_VALUE_U32)
    row.items.erase(std::remove_if(row.items.begin(), row.items.end(), is_padding), row.items.end());
  row.sort();
}

} // namespace

SORTLAB_VARIANT(sort, records_of_8_bytes_lose_a_word) = WRITTEN_BY(records_of_8_bytes_lose_a_word);
SORTLAB_VARIANT(sort, records_stop_at_512_bytes) = WRITTEN_BY(records_stop_at_512_bytes);
SORTLAB_VARIANT(sort, large_records_lose_their_tail) = WRITTEN_BY(large_records_lose_their_tail);
SORTLAB_VARIANT(sort, long_byte_rows_halve_index64) = WRITTEN_BY(long_byte_rows_halve_index64);
SORTLAB_VARIANT(sort, values_assumed_aligned_like_keys) = WRITTEN_BY(values_assumed_aligned_like_keys);
SORTLAB_VARIANT(sort, output_assumed_aligned_like_input) = WRITTEN_BY(output_assumed_aligned_like_input);
SORTLAB_VARIANT(sort, paired_stores_pass_odd_end) = WRITTEN_BY(paired_stores_pass_odd_end);
SORTLAB_VARIANT(sort, long_rows_overwrite_input_values) = WRITTEN_BY(long_rows_overwrite_input_values);
SORTLAB_VARIANT(sort, peeled_head_outruns_short_row) = ARRANGED_BY(peeled_head_outruns_short_row);
SORTLAB_VARIANT(sort, index64_counts_across_long_rows) = ARRANGED_BY(index64_counts_across_long_rows);
SORTLAB_VARIANT(sort, counter_step_has_24_bits) = ARRANGED_BY(counter_step_has_24_bits);
SORTLAB_VARIANT(sort, long_constant_counter_counts) = ARRANGED_BY(long_constant_counter_counts);
SORTLAB_VARIANT(sort, ties_go_by_wrapped_counter) = ARRANGED_BY(ties_go_by_wrapped_counter);
SORTLAB_VARIANT(sort, unit_step_counter_loses_start) = ARRANGED_BY(unit_step_counter_loses_start);
SORTLAB_VARIANT(sort, value_of_all_ones_marks_padding) = ARRANGED_BY(value_of_all_ones_marks_padding);

} // namespace sortlab::subtle

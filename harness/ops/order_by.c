// The row numbers of a table, in the stable order of its columns.
#include "check/answer.h"
#include "inputs/tables.h"
#include "plan/suite.h"

#include <inttypes.h>
#include <math.h>

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  if (p->value != SORTLAB_VALUE_INDEX && p->value != SORTLAB_VALUE_INDEX64)
    return "order_by gives row numbers, so --value is index or index64";
  return tables_conflict(c);
}

static ref_table table_of(const input *in, ref_column columns[SORTLAB_MOST_COLUMNS]) {
  for (int i = 0; i < in->problem.column_count; ++i) {
    const sortlab_column *column = &in->problem.columns[i];
    const array offsets = column_part(in, i, SORTLAB_COLUMN_OFFSETS);
    columns[i] = (ref_column){key_order(column->key),
                              column->nulls_first,
                              column_part(in, i, SORTLAB_COLUMN_DATA).data,
                              column_part(in, i, SORTLAB_COLUMN_VALIDITY).data,
                              offsets.data,
                              offsets.width};
    columns[i].order.descending = column->descending;
  }
  return (ref_table){columns, in->problem.column_count};
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  (void)layout;
  ref_column columns[SORTLAB_MOST_COLUMNS];
  const ref_table table = table_of(in, columns);
  const array rows = a->arrays[SORTLAB_VALUES_OUT] = output_values(in, false);
  const ref_order order = ref_row_order(&table, rows.width);
  sort_by_parallel_merges(&order, rows);
}

// Swaps the first two neighbours from a random row on that do not tie. No row lies between them, so their
// numbers only trade places in the answer.
static bool vary(input *in, uint64_t seed, answer *const *answers, int count) {
  ref_column columns[SORTLAB_MOST_COLUMNS];
  const ref_table table = table_of(in, columns);
  const ref_order order = ref_row_order(&table, sizeof(int64_t));
  const int64_t pairs = in->problem.n - 1;
  for (int64_t i = 0; i < pairs; ++i) {
    const int64_t row = (int64_t)((random_at(seed, 0) / 2 + (uint64_t)i) % (uint64_t)pairs), next = row + 1;
    if (ref_compare(&order, &row, &next) == 0)
      continue;
    table_swap_rows(in, row);
    for (int k = 0; k < count; ++k) {
      const array rows = answers[k]->arrays[SORTLAB_VALUES_OUT];
#pragma omp parallel for if (rows.count >= PARALLEL_FROM)
      for (int64_t place = 0; place < rows.count; ++place) {
        const int64_t own =
            rows.width == 4 ? ((const uint32_t *)rows.data)[place] : ((const int64_t *)rows.data)[place];
        if (own == row || own == next)
          key_store(rows, place, (key_pattern)(row + next - own));
      }
    }
    return true;
  }
  return false;
}

static void show_cell(text *to, const ref_column *column, sortlab_key type, int64_t row) {
  enum { MOST_SHOWN = 40 };
  if (ref_is_null(column, row)) {
    text_add(to, "null");
  } else if (type != SORTLAB_STRING) {
    key_format(to, type, column->data + row * column->order.width);
  } else {
    int64_t length;
    const uint8_t *bytes = ref_string(column, row, &length);
    text_add(to, "\"");
    for (int64_t i = 0; i < length && i < MOST_SHOWN; ++i)
      text_add(to,
               bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '"' && bytes[i] != '\\' ? "%c" : "\\x%02x",
               bytes[i]);
    text_add(to, length > MOST_SHOWN ? "\"... (%" PRId64 " bytes)" : "\"", length);
  }
}

static void show_input(text *to, const input *in) {
  ref_column columns[SORTLAB_MOST_COLUMNS];
  const ref_table table = table_of(in, columns);
  for (int i = 0; i < table.count; ++i) {
    const sortlab_column *column = &in->problem.columns[i];
    text_add(to, "  column %d (%s%s%s):", i,
             column->key == SORTLAB_STRING ? "string" : KEY_NAMES[column->key],
             column->descending ? ", descending" : "", column->nulls_first ? ", nulls first" : "");
    for (int64_t row = 0; row < in->problem.n; ++row) {
      text_add(to, "%s", row ? ", " : " ");
      show_cell(to, &columns[i], column->key, row);
    }
    text_add(to, "\n");
  }
}

// The data of strings may be longer than the rows' strings are.
static size_t read_bytes(const input *in) {
  size_t bytes = 0;
  for (int i = 0; i < in->problem.column_count; ++i) {
    const array offsets = column_part(in, i, SORTLAB_COLUMN_OFFSETS);
    bytes += array_bytes(offsets) + array_bytes(column_part(in, i, SORTLAB_COLUMN_VALIDITY)) +
             (offsets.width > 0 ? (size_t)(last_offset(offsets) - offset_at(offsets, 0))
                                : array_bytes(column_part(in, i, SORTLAB_COLUMN_DATA)));
  }
  return bytes;
}

static double comparison_bound(const input *in) { return lgamma((double)in->problem.n + 1) / M_LN2; }

static int64_t fewest_comparisons(const input *in, const answer *a) {
  (void)a;
  return in->problem.n > 0 ? in->problem.n - 1 : 0;
}

// Strings that end at each place in and around the first two words of any packing, and strings that are long
// enough to overflow a small count.
static void add_strings(suite *s) {
  const setting first = {AXIS_STRINGS, STRINGS_FIRST}, mixed = {AXIS_SCHEMA, SCHEMA_MIXED, PREFERRED};
  for (int64_t length = 0; length <= 17; length += s->is_thorough ? 1 : 7)
    ADD_LIGHT(s, first, {AXIS_TEXT, WITH_PARAMETER(TEXT_PREFIX, length)}, {AXIS_ORDER, length % 2, PREFERRED},
              {AXIS_COLUMNS, 2, PREFERRED}, suite_size(s, length % 4 ? 200 : 1500), mixed);
  for (int64_t length = 300; length < 100000; length += s->is_thorough ? 23000 : 69000)
    ADD_LIGHT(s, {AXIS_STRINGS, STRINGS_ALL}, {AXIS_TEXT, WITH_PARAMETER(TEXT_PREFIX, length)},
              {AXIS_N, 9, PREFERRED}, {AXIS_COLUMNS, 1, PREFERRED}, {AXIS_NULLS, 0, PREFERRED});
  ADD(s, first, {AXIS_TEXT, WITH_PARAMETER(TEXT_BYTES, 0)});
}

// Every number of columns, with ties that reach the last; and columns that are null throughout.
static void add_cases(suite *s) {
  for (int64_t columns = 1; columns <= SORTLAB_MOST_COLUMNS; columns += s->is_thorough ? 1 : 5)
    ADD_LIGHT(s, {AXIS_COLUMNS, columns}, {AXIS_TIES, WHOLE_SHARE}, {AXIS_STRINGS, STRINGS_NONE, PREFERRED},
              {AXIS_DIST, DIST_UNIFORM, PREFERRED}, suite_size(s, 1000));
  ADD(s, {AXIS_NULLS, WHOLE_SHARE}, {AXIS_SCHEMA, SCHEMA_MIXED, PREFERRED}, {AXIS_COLUMNS, 6, PREFERRED});
  ADD(s, {AXIS_NULLS, WHOLE_SHARE}, {AXIS_STRINGS, STRINGS_FIRST, PREFERRED});
  add_strings(s);
}

const operation order_by_operation = {.axes = AXIS_BIT(AXIS_ORDER) | AXIS_BIT(AXIS_COLUMNS) |
                                              AXIS_BIT(AXIS_SCHEMA) | AXIS_BIT(AXIS_STRINGS) |
                                              AXIS_BIT(AXIS_NULLS) | AXIS_BIT(AXIS_TIES),
                                      .sides = 1,
                                      .takes_table = true,
                                      .complete_problem = tables_complete_problem,
                                      .conflict = conflict,
                                      .generate = tables_generate,
                                      .solve = solve,
                                      .vary = vary,
                                      .show_input = show_input,
                                      .read_bytes = read_bytes,
                                      .comparison_bound = comparison_bound,
                                      .fewest_comparisons = fewest_comparisons,
                                      .add_cases = add_cases,
                                      .usual_value = SORTLAB_VALUE_INDEX,
                                      .output_files = keys_and_values_files};

#include "inputs/tables.h"

#include "base/random.h"
#include "inputs/strings.h"

#include <math.h>
#include <string.h>

// A model of the lineitem table of TPC-H, as 4-byte codes. These are the numbers of values that its
// specification gives l_returnflag, l_shipdate, l_shipmode, l_quantity, l_discount, l_suppkey,
// l_extendedprice and l_partkey. A negative one is the number of rows for each value.
static const int64_t LINEITEM_VALUES[] = {3, 2526, 7, 50, 11, -600, 10400000, -30};

static text_request text_of(const test_case *c, uint64_t seed) {
  const int64_t kind = c->at[AXIS_TEXT];
  return (text_request){name_in(kind), (int64_t)axis_parameter(&AXES[AXIS_TEXT], kind), c->at[AXIS_N], seed};
}

static sortlab_column generated_column(const test_case *c, int index) {
  enum { STREAM = 1000 };
  const uint64_t drawn = random_at(random_at((uint64_t)c->at[AXIS_SEED], STREAM), (uint64_t)index);
  const int64_t strings = c->at[AXIS_STRINGS];
  sortlab_column column = {(sortlab_key)c->at[AXIS_KEY], c->at[AXIS_ORDER],
                           .has_validity = c->at[AXIS_NULLS] > 0};
  if (c->at[AXIS_SCHEMA] == SCHEMA_MIXED) {
    column.nulls_first = drawn & 1;
    column.wide_offsets = drawn & 2;
    column.has_validity &= index == 0 || drawn & 12;
    column.descending ^= index > 0 && drawn & 16;
    column.key = index > 0 ? (sortlab_key)(SORTLAB_I8 + (drawn >> 32) % SORTLAB_F64) : column.key;
  }
  if (strings == STRINGS_ALL || (strings == STRINGS_FIRST && index == 0) ||
      (strings == STRINGS_LAST && index + 1 == c->at[AXIS_COLUMNS])) {
    column.key = SORTLAB_STRING;
    column.bytes = strings_most_bytes(text_of(c, 0));
    column.wide_offsets |= column.bytes > INT32_MAX;
  }
  return column;
}

void tables_complete_problem(const test_case *c, sortlab_problem *p) {
  p->descending = false;
  p->column_count = c->data ? c->data->table.count : (int32_t)c->at[AXIS_COLUMNS];
  for (int i = 0; i < p->column_count; ++i)
    p->columns[i] = c->data ? c->data->table.columns[i] : generated_column(c, i);
}

const char *tables_conflict(const test_case *c) {
  if (c->at[AXIS_KEY] == SORTLAB_USER)
    return "a column holds numbers or strings, and no user's key";
  if (is_recipe(c->at[AXIS_TEXT]))
    return "--text takes no recipe";
  if (c->at[AXIS_SCHEMA] == SCHEMA_LINEITEM &&
      (c->at[AXIS_KEY] != SORTLAB_U32 || c->at[AXIS_DIST] != DIST_UNIFORM ||
       c->at[AXIS_COLUMNS] > COUNT_OF(LINEITEM_VALUES)))
    return "--schema lineitem has up to 8 columns, with --key u32 and --dist uniform";
  return NULL;
}

// With --ties, a row takes its leading cells from one of a few leaders, whose own cells are left as they are.
typedef struct tie_plan {
  uint64_t seed;
  int64_t share, leaders, spacing, columns;
} tie_plan;

static int64_t source_row(const tie_plan *ties, int64_t row, int column) {
  random_stream random = {random_at(ties->seed, (uint64_t)row)};
  const bool follows =
      random_below(&random, WHOLE_SHARE) < ties->share && column <= random_below(&random, ties->columns);
  return follows ? random_below(&random, ties->leaders) * ties->spacing : row;
}

static void set_offset(array offsets, int64_t i, int64_t offset) {
  key_store(offsets, i, (key_pattern)offset);
}

// The strings end where the data does, so that a read past the last one leaves the buffer.
static void fill_strings(array data, array offsets, const uint64_t *ids, text_request request) {
  int64_t start = data.count;
  set_offset(offsets, request.rows, start);
#pragma omp parallel for if (request.rows >= PARALLEL_FROM)
  for (int64_t row = 0; row < request.rows; ++row)
    set_offset(offsets, row, string_write(&request, row, ids[row], NULL));
  for (int64_t row = request.rows - 1; row >= 0; --row)
    set_offset(offsets, row, start -= offset_at(offsets, row));
  memset(data.data, 'x', (size_t)start);
#pragma omp parallel for if (request.rows >= PARALLEL_FROM)
  for (int64_t row = 0; row < request.rows; ++row)
    string_write(&request, row, ids[row], (uint8_t *)data.data + offset_at(offsets, row));
}

// A null's cell keeps what was generated for it, and the bitmap's spare bits are random too.
static void fill_validity(array bitmap, const tie_plan *ties, int column, int64_t share, uint64_t seed) {
#pragma omp parallel for if (bitmap.count >= PARALLEL_FROM)
  for (int64_t byte = 0; byte < bitmap.count; ++byte) {
    unsigned bits = 0;
    for (int bit = 0; bit < 8; ++bit)
      bits |= (unsigned)((int64_t)(random_at(seed, (uint64_t)source_row(ties, 8 * byte + bit, column)) %
                                   WHOLE_SHARE) >= share)
              << bit;
    ((uint8_t *)bitmap.data)[byte] = (uint8_t)bits;
  }
}

// Numbers of the column's type, or the ids of its strings.
static array generate_cells(const input_source *from, const sortlab_problem *p, int column,
                            const tie_plan *ties) {
  const sortlab_role role = sortlab_column_role(column, SORTLAB_COLUMN_DATA);
  const bool has_strings = p->columns[column].key == SORTLAB_STRING;
  const key_request request = {.type = has_strings ? SORTLAB_U64 : p->columns[column].key,
                               .rows = 1,
                               .n = p->n,
                               .seed = source_seed(from, role),
                               .palette_seed = source_seed(&(input_source){from->c}, role)};
  array own = keys_of_distribution(from->c->at[AXIS_DIST], request, false);
  const array cells = array_new(own.count, own.width);
  const int64_t values =
      from->c->at[AXIS_SCHEMA] == SCHEMA_LINEITEM && !has_strings ? LINEITEM_VALUES[column] : 0;
#pragma omp parallel for if (p->n >= PARALLEL_FROM)
  for (int64_t row = 0; row < p->n; ++row) {
    memcpy(array_at(cells, row), array_at(own, source_row(ties, row, column)), (size_t)own.width);
    if (values != 0)
      ((uint32_t *)cells.data)[row] %= (uint32_t)(values > 0 ? values : 1 + p->n / -values);
  }
  array_free(&own);
  return cells;
}

static array new_part(input *in, int column, sortlab_column_part part) {
  const sortlab_role role = sortlab_column_role(column, part);
  const sortlab_array items = sortlab_describe(&in->problem, SORTLAB_TWO_OUTPUTS, role);
  return in->arrays[role] = array_new(items.count, items.width);
}

static void take_first_rows(const table_file *file, input *in) {
  for (sortlab_role role = SORTLAB_FIRST_COLUMN; role < SORTLAB_FIRST_OUTPUT; ++role) {
    const sortlab_array items = sortlab_describe(&in->problem, SORTLAB_TWO_OUTPUTS, role);
    if (items.width > 0)
      in->arrays[role] = array_copy(array_view(file->arrays[role - SORTLAB_FIRST_COLUMN], 0, items.count));
  }
}

void tables_generate(const input_source *from, input *in) {
  const test_case *c = from->c;
  const sortlab_problem *p = &in->problem;
  if (c->data) {
    take_first_rows(&c->data->table, in);
    return;
  }
  // There are from one to sqrt(n) leaders, so the groups of ties have many sizes.
  const uint64_t seed = source_seed(from, SORTLAB_KEYS_IN);
  const int64_t leaders = (int64_t)fmax(pow((double)p->n, (double)(random_at(seed, UINT64_MAX) % 5) / 8), 1);
  const tie_plan ties = {seed, c->at[AXIS_TIES], leaders, p->n / leaders, p->column_count};
  for (int i = 0; i < p->column_count; ++i) {
    array cells = generate_cells(from, p, i, &ties);
    if (p->columns[i].key == SORTLAB_STRING) {
      fill_strings(new_part(in, i, SORTLAB_COLUMN_DATA), new_part(in, i, SORTLAB_COLUMN_OFFSETS), cells.data,
                   text_of(c, source_seed(from, sortlab_column_role(i, SORTLAB_COLUMN_OFFSETS))));
      array_free(&cells);
    } else {
      in->arrays[sortlab_column_role(i, SORTLAB_COLUMN_DATA)] = cells;
    }
    if (p->columns[i].has_validity)
      fill_validity(new_part(in, i, SORTLAB_COLUMN_VALIDITY), &ties, i, c->at[AXIS_NULLS],
                    source_seed(from, sortlab_column_role(i, SORTLAB_COLUMN_VALIDITY)));
  }
}

void table_swap_rows(input *in, int64_t row) {
  for (int i = 0; i < in->problem.column_count; ++i) {
    const array data = column_part(in, i, SORTLAB_COLUMN_DATA),
                offsets = column_part(in, i, SORTLAB_COLUMN_OFFSETS);
    uint8_t *bits = column_part(in, i, SORTLAB_COLUMN_VALIDITY).data;
    if (offsets.width > 0) {
      const int64_t begin = offset_at(offsets, row), end = offset_at(offsets, row + 2);
      const int64_t middle = begin + end - offset_at(offsets, row + 1);
      array_reverse(array_view(data, begin, end));
      array_reverse(array_view(data, begin, middle));
      array_reverse(array_view(data, middle, end));
      set_offset(offsets, row + 1, middle);
    } else {
      array_reverse(array_view(data, row, row + 2));
    }
    const bool differ = bits && (bits[row / 8] >> row % 8 ^ bits[(row + 1) / 8] >> (row + 1) % 8) & 1;
    for (int64_t own = row; differ && own < row + 2; ++own)
      bits[own / 8] ^= (uint8_t)(1 << own % 8);
  }
}

#include "plan/case.h"

#include "base/hash.h"
#include "inputs/dataset.h"

bool axis_applies(axis which, const test_case *c) {
  const int64_t op = c->at[AXIS_OP];
  switch (which) {
  case AXIS_ORDER: return op != SORTLAB_PARTITION;
  case AXIS_BITS:
  case AXIS_COMPARATOR: return op == SORTLAB_SORT;
  case AXIS_DIST: return !c->data;
  case AXIS_LEFT: return op == SORTLAB_MERGE && !(c->data && c->data->file_count == 2);
  case AXIS_LEFT_KEY:
  case AXIS_RIGHT_KEY: return op == SORTLAB_MERGE && !c->data;
  case AXIS_LEFT_VALUE:
  case AXIS_RIGHT_VALUE: return op == SORTLAB_MERGE && c->at[AXIS_VALUE] == SORTLAB_VALUE_U64;
  case AXIS_SELECT:
  case AXIS_BY: return op == SORTLAB_PARTITION;
  case AXIS_DISCARD: return op != SORTLAB_SORT;
  case AXIS_START:
  case AXIS_STEP: return c->at[AXIS_VALUE] == SORTLAB_VALUE_COUNTER;
  case AXIS_RECORD_BYTES: return c->at[AXIS_VALUE] == SORTLAB_VALUE_RECORD;
  default: return true;
  }
}

int64_t case_value(const test_case *c, axis which) {
  return c->at[which] == NOT_APPLICABLE ? AXES[which].fallback : c->at[which];
}

static const char *discard_conflict(const sortlab_problem *p) {
  if (p->discard == SORTLAB_DISCARD_NOTHING)
    return NULL;
  if ((p->op == SORTLAB_MERGE) != (p->discard <= SORTLAB_DISCARD_VALUES))
    return "a merge can discard keys or values, and a partition selected or rejected";
  if (p->op == SORTLAB_MERGE && p->value == SORTLAB_VALUE_NONE)
    return "a merge without values has only one output, so it cannot discard one";
  return NULL;
}

static const char *dataset_conflict(const dataset *d, const sortlab_problem *p) {
  if (d->file_count == 2 && p->op != SORTLAB_MERGE)
    return "only a merge takes --input twice";
  if (p->comparator == SORTLAB_COMPARE_TABLE)
    return "--comparator table needs generated keys";
  return sortlab_items(p) > dataset_items(d) ? "rows times n is more than the input file holds" : NULL;
}

const char *case_conflict(const test_case *c) {
  if ((__int128)c->at[AXIS_ROWS] * c->at[AXIS_N] > MAX_ITEMS)
    return "rows times n is above the limit of 2^40 items";
  const sortlab_problem p = case_problem(c);
  if (p.op != SORTLAB_SORT && p.rows != 1)
    return "a merge or partition has exactly one row";
  if (p.value == SORTLAB_VALUE_INDEX && p.n > (int64_t)1 << 32)
    return "--value index is 32 bits wide; above 2^32 items use index64";
  if (p.has_bit_range && sortlab_key_is_float(p.key))
    return "--bits needs integer keys";
  if (p.end_bit > 8 * sortlab_key_bytes(p.key))
    return "--bits reaches past the width of the key";
  if (p.comparator == SORTLAB_COMPARE_TABLE && (p.key != SORTLAB_U32 || p.has_bit_range))
    return "--comparator table needs u32 keys and all their bits";
  if (!sortlab_key_widens(sortlab_input_side(&p, false).key, p.key) ||
      !sortlab_key_widens(sortlab_input_side(&p, true).key, p.key))
    return "each input of a merge must fit --key: a narrower integer into a wider one, or f32 into f64";
  if (p.record_bytes % 4 != 0)
    return "--record-bytes must be a multiple of 4";
  const char *with_data = c->data ? dataset_conflict(c->data, &p) : NULL;
  return with_data ? with_data : discard_conflict(&p);
}

sortlab_problem case_problem(const test_case *c) {
  sortlab_problem p = {.size = sizeof p,
                       .op = (sortlab_op)c->at[AXIS_OP],
                       .key = (sortlab_key)c->at[AXIS_KEY],
                       .value = (sortlab_value)c->at[AXIS_VALUE],
                       .rows = c->at[AXIS_ROWS],
                       .n = c->at[AXIS_N],
                       .counter_start = (uint32_t)case_value(c, AXIS_START),
                       .counter_step = (uint32_t)case_value(c, AXIS_STEP),
                       .record_bytes = (int32_t)case_value(c, AXIS_RECORD_BYTES),
                       .discard = (sortlab_discard)case_value(c, AXIS_DISCARD),
                       .comparator = (sortlab_comparator)case_value(c, AXIS_COMPARATOR),
                       .descending = case_value(c, AXIS_ORDER) != 0,
                       .has_bit_range = case_value(c, AXIS_BITS) != ALL_BITS,
                       .left_key = (sortlab_key)case_value(c, AXIS_LEFT_KEY),
                       .right_key = (sortlab_key)case_value(c, AXIS_RIGHT_KEY),
                       .left_value = (sortlab_value)case_value(c, AXIS_LEFT_VALUE),
                       .right_value = (sortlab_value)case_value(c, AXIS_RIGHT_VALUE),
                       .select_by = (sortlab_select_by)case_value(c, AXIS_BY)};
  if (p.has_bit_range) {
    p.begin_bit = bit_range_begin(c->at[AXIS_BITS]);
    p.end_bit = bit_range_end(c->at[AXIS_BITS]);
  }
  if (p.op == SORTLAB_MERGE && c->at[AXIS_LEFT] == NOT_APPLICABLE) // two files, in their own proportion
    p.left_n = p.n && dataset_items(c->data)
                   ? (int64_t)((__int128)p.n * c->data->files[0].items.count / dataset_items(c->data))
                   : 0;
  else if (p.op == SORTLAB_MERGE)
    p.left_n = p.n * c->at[AXIS_LEFT] / ((int64_t)100 * PERCENT);
  return p;
}

uint64_t case_digest(uint64_t digest, const test_case *c) {
  digest = digest_bytes(digest, c->at, sizeof c->at);
  return c->data ? digest_bytes(digest + c->data->shuffle, &c->data->digest, sizeof c->data->digest) : digest;
}

void case_add_options(text *to, const test_case *c) {
  if (c->data)
    dataset_add_options(to, c->data);
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    const bool always_shown = a <= AXIS_DIST || a == AXIS_SEED;
    if (c->at[a] == NOT_APPLICABLE || (!always_shown && c->at[a] == AXES[a].fallback))
      continue;
    text_add(to, " --%s ", AXES[a].option);
    axis_format(to, &AXES[a], c->at[a]);
  }
}

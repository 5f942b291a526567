#include "case/case.h"

#include "base/hash.h"

#include <string.h>

bool axis_applies(axis which, const test_case *c) {
  const axis_info *info = &AXES[which];
  return (!info->is_optional || case_operation(c)->axes & AXIS_BIT(which)) &&
         (!info->applies || info->applies(c));
}

int64_t case_value(const test_case *c, axis which) {
  return c->at[which] == NOT_APPLICABLE ? AXES[which].fallback : c->at[which];
}

static const char *dataset_conflict(const test_case *c) {
  if (case_operation(c)->takes_table != (c->data->options.order_by != NULL))
    return "with --input, --op order_by and --order-by COLUMN,... go together";
  if (c->data->file_count > case_operation(c)->sides)
    return "only a merge takes --input twice";
  return case_items(c) > dataset_items(c->data) ? "rows times n is more than the input file holds" : NULL;
}

const char *case_conflict(const test_case *c) {
  if ((__int128)c->at[AXIS_ROWS] * c->at[AXIS_N] > MAX_ITEMS)
    return "rows times n is above the limit of 2^40 items";
  const operation *op = case_operation(c);
  const sortlab_problem p = case_problem(c);
  if (!op->has_rows && p.rows != 1)
    return "a merge, partition or order_by has --rows 1, and --n gives its size";
  if (p.value == SORTLAB_VALUE_INDEX && p.n > (int64_t)1 << 32)
    return "--value index is 32 bits wide; above 2^32 items use index64";
  if (p.record_bytes % 4 != 0)
    return "--record-bytes must be a multiple of 4";
  const char *of_operation = op->conflict ? op->conflict(c, &p) : NULL;
  return of_operation || !c->data ? of_operation : dataset_conflict(c);
}

sortlab_problem case_problem(const test_case *c) {
  sortlab_problem p = {.size = sizeof p};
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    const int64_t value = case_value(c, a);
    // Like CUDA, this assumes a little-endian machine.
    memcpy((char *)&p + AXES[a].field_offset, &value, AXES[a].field_bytes);
    if (AXES[a].place)
      AXES[a].place(&p, value);
  }
  if (case_operation(c)->complete_problem)
    case_operation(c)->complete_problem(c, &p);
  return p;
}

uint64_t case_digest(uint64_t digest, const test_case *c) {
  digest = digest_bytes(digest, c->at, sizeof c->at);
  digest = c->offsets ? digest_string(digest, c->offsets->sha256) : digest;
  return c->data ? digest_bytes(digest + c->data->shuffle, &c->data->digest, sizeof c->data->digest) : digest;
}

void case_add_options(text *to, const test_case *c) {
  if (c->data)
    dataset_add_options(to, c->data);
  const bool has_offsets = c->at[AXIS_SEGMENTS] == LENGTHS_FILE && c->offsets;
  if (has_offsets) {
    text_add(to, " --offsets ");
    text_add_shell(to, c->offsets->path);
  }
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    const bool always_shown = a <= AXIS_DIST || a == AXIS_SEED || a == AXIS_K;
    if (has_offsets && (a == AXIS_SEGMENTS || a == AXIS_OFFSET_TYPE))
      continue;
    if (c->at[a] == NOT_APPLICABLE || (!always_shown && c->at[a] == AXES[a].fallback))
      continue;
    text_add(to, " --%s ", AXES[a].option);
    axis_format(to, &AXES[a], c->at[a]);
  }
}

#include "store/columns.h"

#include "check/conduct.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

// New columns go at the end, and an axis that is not named here follows them. Those that name an axis take
// their value from the case.
static const char *const NAMES[] = {"op",
                                    "variant",
                                    "path",
                                    "backend",
                                    "key",
                                    "value",
                                    "rows",
                                    "n",
                                    "dist",
                                    "order",
                                    "bits",
                                    "left",
                                    "select",
                                    "seed",
                                    "status",
                                    "comparisons",
                                    "padding_comparisons",
                                    "scratch_bytes",
                                    "time_us",
                                    "time_lo_us",
                                    "time_hi_us",
                                    "floor_us",
                                    "baseline",
                                    "speedup",
                                    "speedup_lo",
                                    "speedup_hi",
                                    "sweep",
                                    "mode",
                                    "peer",
                                    "samples",
                                    "wall_us",
                                    "gkeys_per_s",
                                    "floor_gkeys_per_s",
                                    "floor_share",
                                    "comparison_bound",
                                    "comparisons_over_bound",
                                    "comparator",
                                    "by",
                                    "discard",
                                    "left_key",
                                    "right_key",
                                    "left_value",
                                    "right_value",
                                    "start",
                                    "step",
                                    "record_bytes",
                                    "misalign",
                                    "case",
                                    "input",
                                    "input_sha256",
                                    "shuffle",
                                    "sm_mhz",
                                    "throttled",
                                    "family",
                                    "input_column",
                                    "offsets_sha256",
                                    "segment_count",
                                    "route",
                                    "habits",
                                    NULL};

const char *const *column_names(void) {
  static const char *all[COUNT_OF(NAMES) + AXIS_COUNT];
  if (all[0])
    return all;
  memcpy(all, NAMES, sizeof NAMES);
  int count = COUNT_OF(NAMES) - 1;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (find_name(NAMES, AXES[a].column) < 0)
      all[count++] = AXES[a].column;
  return all;
}

static double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

void columns_add_row(text *to, const result_row *r, const char *backend_name) {
  const bool ok = r->status == TRIAL_OK;
  const dataset *data = r->c->data;
  const double items = (double)case_items(r->c), bound = r->comparison_bound;
  const sortlab_problem problem = case_problem(r->c);
  const struct {
    const char *column, *value;
  } words[] = {{"variant", r->who->label},
               {"path", r->path ? r->path : ""},
               {"route", r->route ? r->route : ""},
               {"habits", habit_names(r->habits)},
               {"backend", backend_name},
               {"status", TRIAL_STATUS_NAMES[r->status]},
               {"baseline", r->baseline ? r->baseline->label : ""},
               {"sweep", r->sweep},
               {"input_column", !data                    ? ""
                                : data->options.order_by ? data->options.order_by
                                : data->options.column   ? data->options.column
                                                         : ""},
               {"offsets_sha256", r->c->offsets ? r->c->offsets->sha256 : ""},
               {"family", r->family ? r->family : ""},
               {"dist", data ? "file" : ""},
               {"input", data ? data->name.chars : ""},
               {"input_sha256", data ? data->sha256.chars : ""},
               {"shuffle", !data           ? ""
                           : data->shuffle ? "yes"
                                           : "no"},
               {"peer", r->who->promises & SORTLAB_PEER ? "yes" : "no"}};
  const struct {
    const char *column;
    int64_t value; // empty if negative
  } counts[] = {{"comparisons", r->comparisons},
                {"padding_comparisons", r->padding_comparisons},
                {"scratch_bytes", ok ? (int64_t)r->scratch_bytes : -1},
                {"samples", r->samples ? r->samples : -1},
                {"case", r->c->number},
                {"segment_count", sortlab_is_segmented(&problem) ? problem.segments : -1},
                {"throttled", r->samples ? r->throttled : -1},
                {"sm_mhz", r->samples ? llround(r->sm_mhz) : -1}};
  const struct {
    const char *column;
    double value; // empty if zero
  } measures[] = {{"time_us", r->time_us.median},
                  {"time_lo_us", r->time_us.low},
                  {"time_hi_us", r->time_us.high},
                  {"floor_us", r->floor_us},
                  {"speedup", r->speedup.median},
                  {"speedup_lo", r->speedup.low},
                  {"speedup_hi", r->speedup.high},
                  {"wall_us", r->wall_us},
                  {"gkeys_per_s", ratio(items / 1e3, r->time_us.median)},
                  {"floor_gkeys_per_s", ratio(items / 1e3, r->floor_us)},
                  {"floor_share", ratio(r->floor_us, r->time_us.median)},
                  {"comparison_bound", bound},
                  {"comparisons_over_bound", ratio((double)r->comparisons, bound)}};

  for (const char *const *name = column_names(); *name; ++name) {
    for (int i = 0; i < COUNT_OF(words); ++i)
      if (strcmp(*name, words[i].column) == 0)
        text_add_csv(to, words[i].value);
    for (int i = 0; i < COUNT_OF(counts); ++i)
      if (counts[i].value >= 0 && strcmp(*name, counts[i].column) == 0)
        text_add(to, "%" PRId64, counts[i].value);
    for (int i = 0; i < COUNT_OF(measures); ++i)
      if (measures[i].value > 0 && strcmp(*name, measures[i].column) == 0)
        text_add(to, "%.6g", measures[i].value);
    for (axis a = 0; a < AXIS_COUNT; ++a)
      if (r->c->at[a] != NOT_APPLICABLE && strcmp(*name, AXES[a].column) == 0)
        axis_format(to, &AXES[a], r->c->at[a]);
    text_add(to, "%c", name[1] ? ',' : '\n');
  }
}

const char *case_column(int i) {
  static const char *const of_files[] = {"input", "input_column", "shuffle", "offsets_sha256",
                                         "input_sha256"};
  return i < AXIS_COUNT ? AXES[i].column : of_files[i - AXIS_COUNT];
}

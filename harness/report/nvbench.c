#include "report/nvbench.h"

#include "store/columns.h"
#include "store/stored_run.h"

#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How every export of ours begins.
#define NVBENCH_OPENING "{\"meta\": {\"exported_by\": \"sortlab\""

static const double SECONDS_PER_US = 1e-6;

typedef struct state {
  int64_t row;
  char *benchmark, *name;
} state;

static int compare_states(const void *a, const void *b) {
  const state *x = a, *y = b;
  const int by_benchmark = strcmp(x->benchmark, y->benchmark);
  return by_benchmark ? by_benchmark : (x->row > y->row) - (x->row < y->row);
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_summary(text *to, const char *tag, double value) {
  text_add(to,
           ",\n      {\"tag\": \"nv/cold/%s\", \"data\": [{\"name\": \"value\", \"type\": \"float64\", "
           "\"value\": \"%.9g\"}]}",
           tag, value);
}

static double quantile(const double *sorted, int count, double share) {
  const double place = share * (count - 1);
  const int below = (int)place;
  return below + 1 < count ? sorted[below] + (place - below) * (sorted[below + 1] - sorted[below])
                           : sorted[below];
}

// A row whose samples are lost still has its median.
static void add_summaries(text *to, const stored_run *run, int64_t row, const char *samples) {
  double times[MOST_SAMPLES], mean = 0, squares = 0;
  int count = parse_samples(samples, times);
  if (count == 0)
    times[count++] = stored_number(run, row, "time_us", 0);
  qsort(times, (size_t)count, sizeof(double), compare_times);
  for (int i = 0; i < count; ++i)
    mean += (times[i] *= SECONDS_PER_US) / count;
  for (int i = 0; i < count; ++i)
    squares += (times[i] - mean) * (times[i] - mean);
  const double deviation = sqrt(squares / fmax(1, count - 1)), median = quantile(times, count, 0.5);
  const double low = quantile(times, count, 0.25), high = quantile(times, count, 0.75);
  text_add(to,
           "\n      {\"tag\": \"nv/cold/sample_size\", \"data\": [{\"name\": \"value\", \"type\": \"int64\", "
           "\"value\": \"%d\"}]}",
           count);
  add_summary(to, "time/gpu/mean", mean);
  add_summary(to, "time/gpu/median", median);
  add_summary(to, "time/gpu/min", times[0]);
  add_summary(to, "time/gpu/max", times[count - 1]);
  add_summary(to, "time/gpu/q1", low);
  add_summary(to, "time/gpu/q3", high);
  add_summary(to, "time/gpu/stdev/absolute", deviation);
  add_summary(to, "time/gpu/stdev/relative", deviation / mean);
  add_summary(to, "time/gpu/iqr/absolute", high - low);
  add_summary(to, "time/gpu/iqr/relative", (high - low) / median);
  if (stored_number(run, row, "sm_mhz", 0) > 0)
    add_summary(to, "sm_clock_rate/mean", 1e6 * stored_number(run, row, "sm_mhz", 0));
}

static const char *cell_of(const stored_run *run, const state *s, int column) {
  return table_cell(&run->results, s->row, case_column(column));
}

// The type of a case column as an axis of these states, or null if it is at its default in all of them.
static const char *axis_type(const stored_run *run, const state *first, const state *end, int column) {
  bool is_used = column == AXIS_KEY, is_whole = true;
  for (const state *s = first; s < end; ++s) {
    const char *cell = cell_of(run, s, column);
    is_used |= !is_default_cell(column, cell);
    is_whole &= *cell && !cell[strspn(cell, "0123456789")];
  }
  return !is_used || column == AXIS_OP ? NULL : is_whole && column < AXIS_COUNT ? "int64" : "string";
}

static void add_axis(text *to, const stored_run *run, const state *first, const state *end, int column,
                     const char *type) {
  const char **seen = allocate_zeroed((size_t)(end - first) + 1, sizeof(char *));
  text_add(to, "{\"name\": \"%s\", \"type\": \"%s\", \"flags\": \"\", \"values\": [", case_column(column),
           type);
  int count = 0;
  for (const state *s = first; s < end; ++s) {
    if (find_name(seen, cell_of(run, s, column)) >= 0)
      continue;
    text_add(to, "%s{\"description\": \"\", \"input_string\": ", count ? ", " : "");
    text_add_json(to, seen[count++] = cell_of(run, s, column));
    text_add(to, ", \"value\": ");
    text_add_json(to, cell_of(run, s, column));
    text_add(to, "}");
  }
  text_add(to, "]}");
  free(seen);
}

// The scripts match states by name, so a case that the run repeats gets a number.
static void add_state_name(text *to, const state *first, const state *s) {
  int earlier = 0;
  for (const state *other = first; other < s; ++other)
    earlier += strcmp(other->name, s->name) == 0;
  char *name = earlier > 0 ? formatted("%srepeat=%d", s->name, earlier) : copy_string(s->name);
  text_add_json(to, trim(name));
  free(name);
}

static void add_benchmark(text *to, const stored_run *run, const char **samples, const state *first,
                          const state *end) {
  const char *types[CASE_COLUMNS];
  text_add_json(to, first->benchmark);
  text_add(to, ", \"devices\": [0], \"axes\": [");
  for (int i = 0, axes = 0; i < CASE_COLUMNS; ++i) {
    types[i] = axis_type(run, first, end, i);
    if (types[i]) {
      text_add(to, "%s\n    ", axes++ ? "," : "");
      add_axis(to, run, first, end, i, types[i]);
    }
  }
  text_add(to, "], \"states\": [");
  for (const state *s = first; s < end; ++s) {
    text_add(to, "%s\n    {\"name\": ", s > first ? "," : "");
    add_state_name(to, first, s);
    text_add(to, ", \"device\": 0, \"type_config_index\": 0, \"is_skipped\": false, \"axis_values\": [");
    for (int i = 0, axes = 0; i < CASE_COLUMNS; ++i)
      if (types[i]) {
        text_add(to, "%s{\"name\": \"%s\", \"type\": \"%s\", \"value\": ", axes++ ? ", " : "", case_column(i),
                 types[i]);
        text_add_json(to, cell_of(run, s, i));
        text_add(to, "}");
      }
    text_add(to, "], \"summaries\": [");
    add_summaries(to, run, s->row, samples[s->row]);
    text_add(to, "]}");
  }
  text_add(to, "]}");
}

static int find_timed_rows(const stored_run *run, state **states) {
  const table *t = &run->results;
  int count = 0;
  for (int64_t row = 0; row < t->rows; ++row) {
    if (!stored_status_is(run, row, "ok") || stored_number(run, row, "time_us", 0) <= 0)
      continue;
    text name = {0};
    text_add(&name, "Device=0 ");
    stored_add_case_key(&name, run, row);
    char *benchmark = formatted("%s/%s", table_cell(t, row, "op"), table_cell(t, row, "variant"));
    APPEND(*states, count, (state){row, benchmark, name.chars});
  }
  return count;
}

static text nvbench_json(const stored_run *run) {
  state *states = NULL;
  const int count = find_timed_rows(run, &states);
  if (count == 0)
    fail("'%s' has no times to export; only a run on a GPU records them", run->path);
  qsort(states, (size_t)count, sizeof(state), compare_states);
  const char **samples = stored_samples(run);
  text json = {0};
  text_add(&json, "%s, \"argv\": [", NVBENCH_OPENING);
  text_add_json(&json, description_get(&run->about, "command"));
  text_add(&json,
           "], \"version\": {\"json\": {\"major\": 1, \"minor\": 0, \"patch\": 0, \"string\": \"1.0.0\"}}},\n"
           " \"devices\": [{\"id\": 0, \"name\": ");
  text_add_json(&json, description_get(&run->about, "gpu"));
  text_add(&json, "}],\n \"benchmarks\": [");
  int index = 0;
  for (const state *first = states, *end = states; first < states + count; first = end, ++index) {
    while (end < states + count && strcmp(end->benchmark, first->benchmark) == 0)
      ++end;
    text_add(&json, "%s\n  {\"index\": %d, \"name\": ", index ? "," : "", index);
    add_benchmark(&json, run, samples, first, end);
  }
  text_add(&json, "]}\n");
  for (const state *s = states; s < states + count; ++s) {
    free(s->benchmark);
    free(s->name);
  }
  free(states);
  free(samples);
  return json;
}

static void require_own_file(const char *path) {
  if (!path_exists(path))
    return;
  file_view file = file_open(path, SIZE_MAX);
  const size_t opening = strlen(NVBENCH_OPENING);
  if (file.bytes > 0 && (file.bytes < opening || memcmp(file.at, NVBENCH_OPENING, opening) != 0))
    fail("'%s' exists, and is not an earlier export; name another file with --out", path);
  file_close(&file);
}

void nvbench_export(const char *run_folder, const char *path) {
  stored_run run = stored_run_read(run_folder);
  if (!stored_run_is_complete(&run))
    note("warning: '%s' is unfinished", run.path);
  text json = nvbench_json(&run);
  require_own_file(path);
  char *for_folder = copy_string(path), *for_name = copy_string(path);
  const char *folder = dirname(for_folder);
  make_folders(folder);
  write_file(folder, basename(for_name), json.chars);
  printf("wrote %s\n", path);
  free(for_folder);
  free(for_name);
  text_free(&json);
  stored_run_free(&run);
}

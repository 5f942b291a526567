#include "store/shards.h"

#include "base/fail.h"
#include "base/text.h"
#include "plan/plan.h"
#include "store/failures.h"
#include "store/machine_code.h"
#include "store/sources.h"
#include "store/stored_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct part {
  stored_run run;
  int64_t row, sample; // the next to copy
} part;

static shard shard_of(const stored_run *run) {
  shard s;
  if (sscanf(description_get(&run->about, "shard"), "%6d/%6d", &s.index, &s.count) != 2 || s.index < 1 ||
      s.index > s.count)
    fail("'%s' is not a shard: it was not made with --shard", run->path);
  return s;
}

static void require_alike(const stored_run *a, const stored_run *b) {
  if (!description_is(&a->about, "build", description_get(&b->about, "build")))
    fail("'%s' and '%s' come from different builds, and mixed builds are never joined", a->path, b->path);
  if (!description_is(&a->about, "plan", description_get(&b->about, "plan")) ||
      shard_of(a).count != shard_of(b).count || a->results.columns != b->results.columns)
    fail("'%s' and '%s' are shards of different experiments, or of different splits", a->path, b->path);
  if (shard_of(a).index == shard_of(b).index)
    fail("'%s' and '%s' are both shard %s", a->path, b->path, description_get(&a->about, "shard"));
}

static void require_all(const part *parts, int count) {
  const int total = shard_of(&parts[0].run).count;
  const stored_run **by_index = allocate_zeroed((size_t)total + 1, sizeof(stored_run *));
  for (const part *p = parts; p < parts + count; ++p) {
    if (stored_run_is_complete(&p->run) &&
        (p->run.samples.columns == 0 ||
         strtoll(description_get(&p->run.about, "rows"), NULL, 10) != p->run.results.rows))
      fail("cannot join '%s': it has lost its samples.csv, or no longer has the rows that it wrote",
           p->run.path);
    if (p != parts)
      require_alike(&parts[0].run, &p->run);
    if (by_index[shard_of(&p->run).index])
      require_alike(by_index[shard_of(&p->run).index], &p->run);
    by_index[shard_of(&p->run).index] = &p->run;
  }
  text lacking = {0};
  for (int i = 1; i <= total; ++i)
    if (!by_index[i] || !stored_run_is_complete(by_index[i]))
      text_add(&lacking, "\n  shard %d/%d is %s", i, total,
               by_index[i] ? "unfinished; complete it with --resume" : "missing");
  if (lacking.length > 0)
    fail("cannot join yet:%s", lacking.chars);
  free(by_index);
}

// Writes a row, or the header if it is -1. A positive `number` replaces the first cell.
static void copy_row(out_file *to, const table *t, int64_t row, int64_t number) {
  text line = {0};
  for (int i = 0; i < t->columns; ++i) {
    if (i == 0 && number > 0)
      text_add(&line, "%" PRId64, number);
    else
      text_add_csv(&line, table_at(t, row, i));
    text_add(&line, "%c", i + 1 < t->columns ? ',' : '\n');
  }
  out_write(to, line.chars, line.length);
  text_free(&line);
}

static int64_t next_case(const part *p) {
  return p->row < p->run.results.rows ? (int64_t)stored_number(&p->run, p->row, "case", 0) : INT64_MAX;
}

static int64_t merge_tables(part *parts, int count, const char *out) {
  out_file results = out_open(out, "results.csv", 0), samples = out_open(out, "samples.csv", 0);
  copy_row(&results, &parts[0].run.results, -1, 0);
  copy_row(&samples, &parts[0].run.samples, -1, 0);
  int64_t rows = 0;
  for (;;) {
    part *first = parts;
    for (part *p = parts; p < parts + count; ++p)
      first = next_case(p) < next_case(first) ? p : first;
    if (next_case(first) == INT64_MAX)
      break;
    const table *own = &first->run.samples;
    copy_row(&results, &first->run.results, first->row++, 0);
    for (++rows;
         first->sample < own->rows && strtoll(table_at(own, first->sample, 0), NULL, 10) <= first->row;)
      copy_row(&samples, own, first->sample++, rows);
  }
  out_close(&results);
  out_close(&samples);
  return rows;
}

// A field on which the shards differ lists each value once.
static void gather_field(part *parts, int count, const char *name, const char *joint) {
  text all = {0};
  for (int i = 0; i < count; ++i) {
    const char *value = description_get(&parts[i].run.about, name);
    bool is_new = *value;
    for (int k = 0; k < i; ++k)
      is_new &= !description_is(&parts[k].run.about, name, value);
    if (is_new)
      text_add(&all, "%s%s", all.length ? joint : "", value);
  }
  if (strcmp(name, "gpu") == 0 && all.chars && !description_is(&parts[0].run.about, name, all.chars))
    note("warning: the shards ran on different GPUs (%s); speedups hold, but times do not compare",
         all.chars);
  description_set_string(&parts[0].run.about, name, all.chars);
  text_free(&all);
}

static void describe_whole(part *parts, int count, int64_t rows, const char *out) {
  description *about = &parts[0].run.about;
  double seconds = 0;
  for (int i = 0; i < count; ++i)
    seconds += strtod(description_get(&parts[i].run.about, "seconds"), NULL);
  for (int i = 0; i < count; ++i) {
    machine_code_copy(out, parts[i].run.path);
    failures_copy(out, parts[i].run.path);
  }
  sources_copy(out, parts[0].run.path);
  gather_field(parts, count, "gpu", " and ");
  gather_field(parts, count, "driver", " and ");
  gather_field(parts, count, "left_out", "");
  description_set_string(about, "shard", NULL);
  description_set_json(about, "joined_shards", "%d", count);
  description_set_json(about, "seconds", "%.1f", seconds);
  description_set_json(about, "rows", "%" PRId64, rows);
  description_write(about, out);
}

const char *shards_join(paths folders, const char *out) {
  part *parts = NULL;
  int count = 0;
  for (int i = 0; i < folders.count; ++i)
    if (file_exists(folders.at[i], "results.csv"))
      APPEND(parts, count, (part){stored_run_read(folders.at[i])});
    else
      note("'%s' holds no run", folders.at[i]);
  if (count == 0)
    fail("every shard is missing");
  require_all(parts, count);
  make_folders(out);
  describe_whole(parts, count, merge_tables(parts, count, out), out);
  const char *first = parts[0].run.path;
  for (int i = 0; i < count; ++i)
    stored_run_free(&parts[i].run);
  free(parts);
  return first;
}

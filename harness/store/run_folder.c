#include "store/run_folder.h"

#include "base/clock.h"
#include "store/columns.h"
#include "store/stored_run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// The lock dies with its process. One that was killed may take a moment to go. Some network file systems have
// none.
static int lock_folder(const char *path) {
  make_folders(path);
  const int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    fail("cannot use '%s' as the output folder: %s", path, strerror(errno));
  for (int attempt = 0; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++attempt) {
    if (attempt == 40)
      fail("another sortlab is writing to '%s'", path);
    usleep(50000);
  }
  return lock;
}

static void require_same_run(const char *path, const description *stored, const description *now) {
  static const char *const checks[][2] = {{"backend", "backend"},
                                          {"gpu", "GPU"},
                                          {"build", "build of sortlab or its variants"},
                                          {"plan", "experiment, sweep or input file"},
                                          {"shard", "shard"}};
  for (int i = 0; i < COUNT_OF(checks); ++i)
    if (!description_is(stored, checks[i][0], description_get(now, checks[i][0])))
      fail("cannot resume '%s': it was made with a different %s; start a new run", path, checks[i][1]);
}

// How many rows the plan's cases have, from the number `first` to `last`.
static int64_t planned_rows(const plan *p, int64_t first, int64_t last) {
  int64_t rows = 0;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (const test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c)
      for (int i = 0; first <= c->number && c->number <= last && i < s->subjects.count; ++i)
        rows += s->subjects.subjects[i].variant->op == c->at[AXIS_OP];
  return rows;
}

// Cases are written in order, samples first, so only the last can be short.
static void find_whole_part(const char *path, const plan *p, run_mark *mark) {
  table results = stored_table(path, "results.csv", true), samples = stored_table(path, "samples.csv", true);
  const int column = table_column(&results, "case");
  int64_t first_of_last = 0, before_last = 0, kept_samples = 0;
  for (int64_t i = 0; i < results.rows; ++i) {
    const int64_t number = strtoll(table_at(&results, i, column), NULL, 10);
    if (number < 1 || number < mark->last_case)
      fail("cannot resume '%s': row %" PRId64 " of results.csv is out of order; was the file edited?", path,
           i + 1);
    if (number > mark->last_case) {
      first_of_last = i;
      before_last = mark->last_case;
      mark->last_case = number;
    }
  }
  const bool last_is_whole =
      results.rows - first_of_last >= planned_rows(p, mark->last_case, mark->last_case);
  mark->rows = last_is_whole ? results.rows : first_of_last;
  mark->last_case = last_is_whole ? mark->last_case : before_last;
  while (kept_samples < samples.rows && strtoll(table_at(&samples, kept_samples, 0), NULL, 10) <= mark->rows)
    ++kept_samples;
  mark->results_bytes = results.ends ? results.ends[mark->rows] : 0;
  mark->samples_bytes = samples.ends ? samples.ends[kept_samples] : 0;
  table_free(&results);
  table_free(&samples);
}

static void write_text(out_file *file, text *lines) {
  out_write(file, lines->chars, lines->length);
  text_free(lines);
}

static void write_description(run_folder *folder, bool complete) {
  description_set_json(&folder->about, "seconds", "%.1f", seconds_now() - folder->mark->started);
  description_set_json(&folder->about, "rows", "%" PRId64, folder->mark->rows);
  description_set_json(&folder->about, "complete", "%s", complete ? "true" : "false");
  description_write(&folder->about, folder->path);
}

static void move_mark(run_folder *folder, int rows, int64_t last_case) {
  *folder->mark = (run_mark){true,
                             folder->mark->rows + rows,
                             last_case,
                             folder->results.bytes,
                             folder->samples.bytes,
                             folder->mark->started};
}

// The first description stands. Only the free memory, and so what is left out, can have changed since.
static void carry_on(run_folder *folder, const plan *p) {
  description stored = description_read(folder->path);
  require_same_run(folder->path, &stored, &folder->about);
  const char *left_out = description_get(&stored, "left_out");
  const bool same_cases = description_is(&folder->about, "left_out", left_out);
  if (p->left_out.length > 0 && !strstr(left_out, description_get(&folder->about, "left_out"))) {
    char *both = formatted("%s%s", left_out, p->left_out.chars);
    description_set_string(&stored, "left_out", both);
    free(both);
  }
  description_free(&folder->about);
  folder->about = stored;
  if (folder->mark->is_set)
    return;
  find_whole_part(folder->path, p, folder->mark);
  if (same_cases && folder->mark->rows != planned_rows(p, 1, folder->mark->last_case))
    fail("cannot resume '%s': results.csv lacks or repeats some of its earlier rows; was it edited?",
         folder->path);
  folder->mark->started = seconds_now() - strtod(description_get(&stored, "seconds"), NULL);
  note("resuming after %" PRId64 " rows", folder->mark->rows);
}

run_folder run_folder_open(const char *path, description about, const plan *p, bool resume, run_mark *mark) {
  run_folder folder = {path, .about = about, .mark = mark, .lock = lock_folder(path),
                       .last_sync = seconds_now()};
  if (mark->is_set || (resume && file_exists(path, "run.json"))) {
    carry_on(&folder, p);
  } else {
    if (!resume || !file_exists(path, "run.json.part") || file_exists(path, "results.csv"))
      require_unused_folder(path);
    mark->started = seconds_now();
  }
  write_description(&folder, false);
  folder.results = out_open(path, "results.csv", mark->results_bytes);
  folder.samples = out_open(path, "samples.csv", mark->samples_bytes);
  text header = {0};
  for (const char *const *name = column_names(); mark->results_bytes == 0 && *name; ++name)
    text_add(&header, "%s%c", *name, name[1] ? ',' : '\n');
  write_text(&folder.results, &header);
  text_add(&header, "%s", mark->samples_bytes == 0 ? "row,variant,gpu_us,wall_us\n" : "");
  write_text(&folder.samples, &header);
  move_mark(&folder, 0, mark->last_case);
  return folder;
}

static void add_samples(text *to, int64_t row_number, const char *label, const timing *t) {
  if (t->count == 0)
    return;
  text_add(to, "%" PRId64 ",", row_number);
  text_add_csv(to, label);
  for (int i = 0; i < t->count; ++i)
    text_add(to, "%c%.6g", i ? ' ' : ',', t->gpu_us[i]);
  for (int i = 0; i < t->count; ++i)
    text_add(to, "%c%.*f", i ? ' ' : ',', t->wall_us[i] < 10, t->wall_us[i]);
  text_add(to, "\n");
}

void run_folder_add(run_folder *folder, const result_row *rows, const timing *timings, int count) {
  text results = {0}, samples = {0};
  add_samples(&samples, folder->mark->rows + 1, "(floor)", &timings[count]);
  for (int i = 0; i < count; ++i) {
    columns_add_row(&results, &rows[i], description_get(&folder->about, "backend"));
    add_samples(&samples, folder->mark->rows + 1 + i, rows[i].who->label, &timings[i]);
  }
  write_text(&folder->samples, &samples);
  write_text(&folder->results, &results);
  move_mark(folder, count, rows[0].c->number);
  // The rows are now safe from the end of any process. Safety from a power cut is too slow for every case.
  if (seconds_now() - folder->last_sync > 2) {
    out_sync(&folder->samples);
    out_sync(&folder->results);
    folder->last_sync = seconds_now();
  }
}

void run_folder_close(run_folder *folder) {
  out_close(&folder->samples);
  out_close(&folder->results);
  write_description(folder, true);
  description_free(&folder->about);
  close(folder->lock);
}

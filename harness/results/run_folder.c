#include "results/run_folder.h"

#include "base/clock.h"
#include "results/columns.h"
#include "version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void add_field(text *json, const char *name, const char *value) {
  text_add(json, "  \"%s\": ", name);
  if (value && *value)
    text_add_json(json, value);
  else
    text_add(json, "null");
  text_add(json, ",\n");
}

// An absolute path would say more about the machine than about the run, so only its last part is kept.
static void add_command(text *json, char *const *arguments) {
  text command = {0};
  text_add(&command, "sortlab");
  for (; *arguments; ++arguments) {
    const char *equals = strncmp(*arguments, "--", 2) == 0 ? strchr(*arguments, '=') : NULL;
    const char *value = equals ? equals + 1 : *arguments;
    char *word =
        formatted("%.*s%s", (int)(value - *arguments), *arguments, *value == '/' ? basename(value) : value);
    text_add(&command, " ");
    text_add_shell(&command, word);
    free(word);
  }
  add_field(json, "command", command.chars);
  text_free(&command);
}

static int compare_seeds(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void add_seeds(text *json, const plan *p) {
  int64_t *seeds = allocate_zeroed((size_t)p->case_count, sizeof(int64_t));
  size_t count = 0;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (int i = 0; i < s->cases.count; ++i)
      seeds[count++] = s->cases.cases[i].at[AXIS_SEED];
  qsort(seeds, count, sizeof(int64_t), compare_seeds);
  text_add(json, "  \"seeds\": [");
  for (size_t i = 0; i < count; ++i)
    if (i == 0 || seeds[i] != seeds[i - 1])
      text_add(json, "%s%" PRId64, i ? ", " : "", seeds[i]);
  text_add(json, "],\n");
  free(seeds);
}

static text describe(const device *on, const plan *p, const char *experiment, char *const *arguments) {
  char date[32];
  const time_t now = time(NULL);
  strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
  text json = {0};
  text_add(&json, "{\n  \"format_version\": %d,\n", RESULTS_FORMAT_VERSION);
  add_field(&json, "experiment", experiment);
  add_command(&json, arguments);
  add_field(&json, "date", date);
  add_field(&json, "backend", on->api->name);
  add_field(&json, "gpu", device_keeps_time(on) ? on->info.name : NULL);
  add_field(&json, "driver", on->info.driver);
  add_field(&json, "cuda", on->info.cuda);
  add_field(&json, "cub", on->info.cub);
  add_field(&json, "flags", on->info.flags);
  add_field(&json, "commit", SORTLAB_COMMIT);
  text_add(&json, "  \"dirty\": %s,\n", SORTLAB_DIRTY);
  add_seeds(&json, p);
  add_field(&json, "left_out", p->left_out.chars);
  return json;
}

static void write_description(const run_folder *folder, bool complete) {
  char *json = formatted("%s  \"seconds\": %.1f,\n  \"complete\": %s\n}\n", folder->description.chars,
                         seconds_now() - folder->started, complete ? "true" : "false");
  write_file(folder->path, "run.json", json);
  free(json);
}

static void write_text(out_file *file, text *lines) {
  out_write(file, lines->chars, lines->length);
  text_free(lines);
}

run_folder run_folder_open(const char *path, const device *on, const plan *p, const char *experiment,
                           char *const *arguments) {
  require_unused_folder(path);
  make_folders(path);
  run_folder folder = {path, on, describe(on, p, experiment, arguments), .started = seconds_now()};
  write_description(&folder, false);
  folder.results = out_open(path, "results.csv");
  folder.samples = out_open(path, "samples.csv");
  text header = {0};
  for (const char *const *name = column_names(); *name; ++name)
    text_add(&header, "%s%c", *name, name[1] ? ',' : '\n');
  write_text(&folder.results, &header);
  text_add(&header, "row,variant,gpu_us,wall_us\n");
  write_text(&folder.samples, &header);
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

void run_folder_add(run_folder *folder, const row *rows, const timing *timings, int count) {
  text results = {0}, samples = {0};
  add_samples(&samples, folder->rows + 1, "(floor)", &timings[count]);
  for (int i = 0; i < count; ++i) {
    columns_add_row(&results, &rows[i], folder->on->api->name);
    add_samples(&samples, ++folder->rows, rows[i].who->label, &timings[i]);
  }
  write_text(&folder->samples, &samples);
  write_text(&folder->results, &results);
}

void run_folder_close(run_folder *folder, bool complete) {
  out_close(&folder->results);
  out_close(&folder->samples);
  write_description(folder, complete);
  text_free(&folder->description);
}

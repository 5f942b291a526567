#include "store/recorded_runs.h"

#include "base/fail.h"
#include "base/home.h"
#include "base/text.h"
#include "store/stored_run.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { MOST_RECORDED_BYTES = 20000000 };
static const char *const FILES[] = {"results.csv", "samples.csv", "families.csv", "experiment.ini",
                                    "run.json"};

#define FOLDER "/experiments/"

// An experiment's lines up to its first figure, less those that are comments. A run's copy has made the paths
// of inputs absolute, which this undoes.
static text sweeps_in(char *path) {
  text sweeps = {0};
  array file = path_exists(path) ? read_file(path, MOST_RECORDED_BYTES) : (array){copy_string("")};
  char *rest = file.data;
  text_add(&sweeps, "\n");
  for (char *line; (line = strsep(&rest, "\n")) && !strstr(line, "[figure");)
    if (*line != '#') {
      const char *root = strstr(line, "= /"), *folder = root ? strstr(root, FOLDER "../") : NULL;
      text_add(&sweeps, "%.*s%s\n", folder ? (int)(root + 2 - line) : 0, line,
               folder ? folder + strlen(FOLDER) : line);
    }
  array_free(&file);
  free(path);
  return sweeps;
}

static bool has_our_sweeps(const stored_run *run, const char *name) {
  text theirs = sweeps_in(formatted("%s/experiment.ini", run->path));
  text ours = sweeps_in(formatted("%s" FOLDER "%s.ini", home_folder(), name));
  const bool same = strcmp(theirs.chars, ours.chars) == 0;
  text_free(&theirs);
  text_free(&ours);
  return same;
}

static const char *objection(const stored_run *run) {
  const description *about = &run->about;
  const char *name = description_get(about, "experiment");
  if (!*name || *name == '.' || strchr(name, '/') || !file_exists(run->path, "experiment.ini"))
    return "it was not made by an experiment";
  if (!has_our_sweeps(run, name))
    return "its sweeps are not those of the file of that name in experiments/";
  if (strstr(description_get(about, "command"), " --load") ||
      strstr(description_get(about, "command"), " --input"))
    return "it used --load or --input, so its commit is not enough to make it again";
  if (!stored_run_is_complete(run) || strtoll(description_get(about, "rows"), NULL, 10) > run->results.rows)
    return "it is unfinished; complete it with --resume";
  if (!description_is(about, "backend", "cuda") || run->samples.rows == 0)
    return "it did not run on a GPU, or lacks its samples";
  if (*description_get(about, "shard"))
    return "it is one shard; join them all first";
  if (description_is(about, "quick", "true") || strstr(description_get(about, "command"), " --quick"))
    return "it is a --quick run";
  if (!description_is(about, "dirty", "false"))
    return "it was not built from a clean commit";
  for (int64_t row = 0; row < run->results.rows; ++row) {
    const char *status = table_cell(&run->results, row, "status");
    if (strcmp(status, "ok") != 0 && strcmp(status, "unsupported") != 0)
      return "a variant failed in it";
  }
  return NULL;
}

static int64_t bytes_of_run(const char *folder) {
  int64_t bytes = 0;
  for (int i = 0; i < COUNT_OF(FILES); ++i) {
    struct stat status;
    char *path = formatted("%s/%s", folder, FILES[i]);
    bytes += stat(path, &status) == 0 ? status.st_size : 0;
    free(path);
  }
  return bytes;
}

static void require_room(const char *data, const char *run, const char *replaced) {
  char *pattern = formatted("%s/*", data);
  int64_t bytes = bytes_of_run(run) - bytes_of_run(replaced);
  glob_t folders = {0};
  glob(pattern, 0, NULL, &folders);
  for (size_t i = 0; i < folders.gl_pathc; ++i)
    bytes += bytes_of_run(folders.gl_pathv[i]);
  if (bytes > MOST_RECORDED_BYTES)
    fail("cannot publish '%s': the recorded data would be %.1f MB, and the limit is %d MB", run,
         (double)bytes / 1e6, MOST_RECORDED_BYTES / 1000000);
  globfree(&folders);
  free(pattern);
}

static void copy_run(const char *from, const char *to) {
  make_folders(to);
  for (int i = 0; i < COUNT_OF(FILES); ++i) {
    if (!file_exists(from, FILES[i]))
      continue;
    char *path = formatted("%s/%s", from, FILES[i]);
    file_view file = file_open(path, MAX_RESULTS_BYTES);
    out_file copy = out_open(to, FILES[i], 0);
    out_write(&copy, file.at, file.bytes);
    out_close(&copy);
    file_close(&file);
    free(path);
  }
}

void publish_run(const char *folder, const char *data) {
  stored_run run = stored_run_read(folder);
  if (objection(&run))
    fail("cannot publish '%s': %s", run.path, objection(&run));
  const char *name = description_get(&run.about, "experiment");
  char *target = formatted("%s/%s", data, name), *draft = formatted("%s/.%s.part", data, name);
  char *kept = formatted("results/%s.replaced-%lld", name, (long long)time(NULL));
  require_room(data, run.path, target);
  copy_run(run.path, draft);
  char *ours = formatted("%s" FOLDER "%s.ini", home_folder(), name);
  array without_local_paths = read_file(ours, MOST_RECORDED_BYTES);
  write_file(draft, "experiment.ini", without_local_paths.data);
  array_free(&without_local_paths);
  free(ours);
  if (path_exists(target)) {
    require_unused_folder(kept);
    copy_run(target, kept);
    printf("the run that it replaces is kept in %s\n", kept);
  }
  make_folders(target);
  for (int i = 0; i < COUNT_OF(FILES); ++i) {
    char *from = formatted("%s/%s", draft, FILES[i]), *to = formatted("%s/%s", target, FILES[i]);
    if (!path_exists(from))
      remove(to);
    else if (rename(from, to) != 0)
      fail("cannot write '%s': %s", to, strerror(errno));
    free(from);
    free(to);
  }
  remove(draft);
  printf("recorded: %s\n", target);
  free(target);
  free(draft);
  free(kept);
  stored_run_free(&run);
}

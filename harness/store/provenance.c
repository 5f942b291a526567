#include "store/provenance.h"

#include "version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// An absolute path would say more about the machine than about the run, so only its last part is kept.
static void set_command(description *d, char *const *arguments) {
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
  description_set_string(d, "command", command.chars);
  text_free(&command);
}

static int compare_seeds(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void set_seeds(description *d, const plan *p) {
  int64_t *seeds = allocate_zeroed((size_t)p->case_count, sizeof(int64_t));
  size_t count = 0;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (int i = 0; i < s->cases.count; ++i)
      seeds[count++] = s->cases.cases[i].at[AXIS_SEED];
  qsort(seeds, count, sizeof(int64_t), compare_seeds);
  text list = {0};
  text_add(&list, "[");
  for (size_t i = 0; i < count; ++i)
    if (i == 0 || seeds[i] != seeds[i - 1])
      text_add(&list, "%s%" PRId64, i ? ", " : "", seeds[i]);
  description_set_json(d, "seeds", "%s]", list.chars);
  text_free(&list);
  free(seeds);
}

description describe_run(const device *on, const plan *p, const char *experiment, char *const *arguments) {
  char date[32];
  const time_t now = time(NULL);
  strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
  description d = {0};
  description_set_json(&d, "format_version", "%d", RESULTS_FORMAT_VERSION);
  description_set_string(&d, "experiment", experiment);
  set_command(&d, arguments);
  description_set_string(&d, "date", date);
  description_set_string(&d, "backend", on->api->name);
  description_set_string(&d, "gpu", device_keeps_time(on) ? on->info.name : NULL);
  description_set_string(&d, "architecture", on->info.architecture);
  description_set_string(&d, "driver", on->info.driver);
  description_set_string(&d, "cuda", on->info.cuda);
  description_set_string(&d, "cub", on->info.cub);
  description_set_string(&d, "cub_digest", on->info.cub_digest);
  description_set_string(&d, "python_peers", on->libraries.chars);
  if (user_key)
    description_set_string(&d, "key_file", basename(user_key->file));
  description_set_string(&d, "flags", on->info.flags);
  description_set_string(&d, "commit", SORTLAB_COMMIT);
  description_set_json(&d, "dirty", "%s", SORTLAB_DIRTY);
  description_set_json(&d, "build", "\"%016" PRIx64 "\"", device_build_digest(on));
  description_set_json(&d, "plan", "\"%016" PRIx64 "\"", p->digest);
  set_seeds(&d, p);
  description_set_string(&d, "left_out", p->left_out.chars);
  return d;
}

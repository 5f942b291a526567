#include "store/folder_choice.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"
#include "store/description.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char *latest_unfinished(const char *name) {
  glob_t folders = {0};
  char *prefix = formatted("results/%s-", name), *found = NULL;
  glob("results/*", 0, NULL, &folders);
  for (size_t i = folders.gl_pathc; i-- > 0 && !found;) {
    const char *path = folders.gl_pathv[i];
    if (strncmp(path, prefix, strlen(prefix)) != 0 || !file_exists(path, "run.json"))
      continue;
    description about = description_read(path);
    found = description_is(&about, "complete", "true") ? NULL : copy_string(path);
    description_free(&about);
  }
  if (!found)
    fail("there is no unfinished run %s*; name the folder to resume with --out", prefix);
  globfree(&folders);
  free(prefix);
  return found;
}

char *choose_run_folder(const char *named, const char *name, bool resume) {
  if (named && !resume)
    require_unused_folder(named);
  if (named || resume)
    return named ? copy_string(named) : latest_unfinished(name);
  char stamp[32];
  const time_t now = time(NULL);
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
  char *path = formatted("results/%s-%s", name, stamp);
  for (int attempt = 2; path_exists(path); ++attempt) {
    free(path);
    path = formatted("results/%s-%s-%d", name, stamp, attempt);
  }
  return path;
}

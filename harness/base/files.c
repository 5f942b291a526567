#include "base/files.h"

#include "base/fail.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *program_folder(void) {
  static char folder[PATH_MAX];
  if (!folder[0]) {
    if (!realpath("/proc/self/exe", folder))
      fail("cannot find the sortlab executable: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
  }
  return folder;
}

const char *home_folder(void) {
  static char folder[PATH_MAX];
  const char *chosen = getenv("SORTLAB_HOME");
  if (chosen)
    return chosen;
  snprintf(folder, sizeof folder, "%s", program_folder());
  for (char *slash = strrchr(folder, '/'); slash; slash = strrchr(folder, '/')) {
    *slash = '\0';
    char *marker = formatted("%s/plots/draw", folder);
    const bool found = path_exists(marker);
    free(marker);
    if (found)
      return folder;
  }
  fail("cannot find experiments/ and plots/ above %s; set SORTLAB_HOME to their folder", program_folder());
}

bool path_exists(const char *path) { return access(path, F_OK) == 0; }

void require_unused_folder(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) {
    if (errno != ENOENT || !path[0])
      fail("cannot use '%s' as the output folder: %s", path, strerror(errno));
    return;
  }
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      fail("the output folder '%s' is not empty, and nothing is ever overwritten; name a new one", path);
  closedir(folder);
}

void make_folders(const char *path) {
  char *partial = copy_string(path);
  for (size_t end = 1; end <= strlen(path); ++end) {
    if (path[end] && path[end] != '/')
      continue;
    partial[end] = '\0';
    if (mkdir(partial, 0777) != 0 && errno != EEXIST)
      fail("cannot create the folder '%s': %s", partial, strerror(errno));
    partial[end] = path[end];
  }
  free(partial);
}

array read_file(const char *path, size_t limit) {
  FILE *file = fopen(path, "rb");
  if (!file)
    fail("cannot read '%s': %s", path, strerror(errno));
  array bytes = array_new((int64_t)limit + 1, 1);
  bytes.count = (int64_t)fread(bytes.data, 1, limit + 1, file);
  if (ferror(file))
    fail("cannot read '%s': %s", path, strerror(errno));
  if ((size_t)bytes.count > limit)
    fail("'%s' is larger than the limit of %zu bytes", path, limit);
  *array_at(bytes, bytes.count) = '\0';
  fclose(file);
  return bytes;
}

static _Noreturn void fail_to_write(const char *path) {
  fail("cannot write '%s': %s", path, strerror(errno));
}

out_file out_open(const char *folder, const char *name) {
  out_file file = {.path = formatted("%s/%s", folder, name)};
  file.stream = fopen(file.path, "wb");
  if (!file.stream)
    fail_to_write(file.path);
  return file;
}

void out_write(out_file *file, const void *bytes, size_t count) {
  if (count > 0 && (fwrite(bytes, 1, count, file->stream) != count || fflush(file->stream) != 0))
    fail_to_write(file->path);
}

void out_close(out_file *file) {
  if (fclose(file->stream) != 0)
    fail_to_write(file->path);
  free(file->path);
  *file = (out_file){0};
}

void write_file(const char *folder, const char *name, const char *contents) {
  char *draft_name = formatted("%s.part", name);
  char *draft = formatted("%s/%s", folder, draft_name), *final = formatted("%s/%s", folder, name);
  out_file file = out_open(folder, draft_name);
  out_write(&file, contents, strlen(contents));
  out_close(&file);
  if (rename(draft, final) != 0)
    fail_to_write(final);
  free(draft_name);
  free(draft);
  free(final);
}

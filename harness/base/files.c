#include "base/files.h"

#include "base/fail.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_exists(const char *folder, const char *name) {
  char *path = formatted("%s/%s", folder, name);
  const bool exists = path_exists(path);
  free(path);
  return exists;
}

bool has_extension(const char *path, const char *extension) {
  return strlen(path) > strlen(extension) &&
         strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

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

void require_writable(const char *path) {
  char *folder = formatted("%.*s.", (int)(basename(path) - path), path);
  struct stat status;
  if (access(folder, W_OK) != 0)
    fail("cannot write '%s': %s", path, strerror(errno));
  if (!*basename(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
    fail("cannot write '%s': it is not a regular file", path);
  free(folder);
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

file_view file_open(const char *path, size_t limit) {
  struct stat status;
  const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0 || fstat(descriptor, &status) != 0)
    fail("cannot read '%s': %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    fail("'%s' is not a regular file", path);
  file_view file = {path, "", (size_t)status.st_size};
  if (file.bytes > limit)
    fail("'%s' is larger than the limit of %zu bytes", path, limit);
  if (file.bytes > 0 &&
      (file.at = mmap(NULL, file.bytes, PROT_READ, MAP_PRIVATE, descriptor, 0)) == MAP_FAILED)
    fail("cannot read '%s': %s", path, strerror(errno));
  close(descriptor);
  return file;
}

void file_close(file_view *file) {
  if (file->bytes > 0)
    munmap((void *)file->at, file->bytes);
}

static _Noreturn void fail_to_write(const char *path) {
  fail("cannot write '%s': %s", path, strerror(errno));
}

out_file out_open(const char *folder, const char *name, size_t kept) {
  out_file file = {.path = formatted("%s/%s", folder, name), .bytes = kept};
  file.descriptor = open(file.path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file.descriptor < 0 || ftruncate(file.descriptor, (off_t)kept) != 0)
    fail_to_write(file.path);
  return file;
}

void out_write(out_file *file, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t written = write(file->descriptor, (const char *)bytes + done, count - done);
    if (written < 0 && errno != EINTR) {
      const int cause = errno;
      if (ftruncate(file->descriptor, (off_t)file->bytes) == 0 && file->bytes == 0)
        unlink(file->path);
      errno = cause;
      fail_to_write(file->path);
    }
    done += written > 0 ? (size_t)written : 0;
  }
  file->bytes += count;
}

void out_sync(const out_file *file) {
  if (fdatasync(file->descriptor) != 0 && errno != EINVAL)
    fail_to_write(file->path);
}

void out_close(out_file *file) {
  out_sync(file);
  if (close(file->descriptor) != 0)
    fail_to_write(file->path);
  free(file->path);
  *file = (out_file){0};
}

static const char DRAFT_SUFFIX[] = ".part";
static char **drafts;
static int draft_count;

static void remove_drafts(void) {
  for (int i = 0; i < draft_count; ++i)
    unlink(drafts[i]);
}

out_file draft_open(const char *folder, const char *name) {
  static bool registered;
  if (!registered)
    registered = atexit(remove_drafts) == 0;
  char *draft_name = formatted("%s%s", name, DRAFT_SUFFIX);
  APPEND(drafts, draft_count, formatted("%s/%s", folder, draft_name));
  const out_file file = out_open(folder, draft_name, 0);
  free(draft_name);
  return file;
}

void drafts_commit(void) {
  for (; draft_count > 0; --draft_count) {
    char *draft = drafts[draft_count - 1];
    char *final = formatted("%.*s", (int)(strlen(draft) - strlen(DRAFT_SUFFIX)), draft);
    if (rename(draft, final) != 0)
      fail_to_write(final);
    free(draft);
    free(final);
  }
}

void write_file(const char *folder, const char *name, const char *contents) {
  out_file file = draft_open(folder, name);
  out_write(&file, contents, strlen(contents));
  out_close(&file);
  drafts_commit();
}

// Paths and files. A failed write ends the program, so that no file is silently short.
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct paths {
  const char **at;
  int count;
} paths;

bool path_exists(const char *path);
bool file_exists(const char *folder, const char *name);

// Whether a name ends so, in any letter case.
bool has_extension(const char *path, const char *extension);

// Fails unless `path` is missing or an empty folder, so that earlier results are never overwritten.
void require_unused_folder(const char *path);

// Fails unless a file could be written there, so that no long run is lost for that.
void require_writable(const char *path);

// Creates a folder and its parents.
void make_folders(const char *path);

// The bytes of a file, followed by a NUL that is not counted. Fails if there are more than `limit`.
array read_file(const char *path, size_t limit);

// A regular file, mapped: looking at a part of a huge one costs only that part.
typedef struct file_view {
  const char *path, *at;
  size_t bytes;
} file_view;

file_view file_open(const char *path, size_t limit);
void file_close(file_view *file);

typedef struct out_file {
  int descriptor;
  char *path;
  size_t bytes;
} out_file;

// Opens a file to write after its first `kept` bytes. It is created if it is missing.
out_file out_open(const char *folder, const char *name, size_t kept);
// Writes all of the bytes, or none and fails.
void out_write(out_file *file, const void *bytes, size_t count);
// Waits until what was written would survive a loss of power.
void out_sync(const out_file *file);
void out_close(out_file *file);

// Opens a file under a temporary name. drafts_commit gives all such files their own names, and if the program
// ends before that, they are removed.
out_file draft_open(const char *folder, const char *name);
void drafts_commit(void);

// Replaces a file in one step, so that a reader never sees half of it.
void write_file(const char *folder, const char *name, const char *contents);

#endif

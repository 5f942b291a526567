// Paths and files. A failed write ends the program, so that no file is silently short.
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>

// The folder of the executable, which holds the backends.
const char *program_folder(void);

// The folder that holds experiments/ and plots/: SORTLAB_HOME, or the nearest one above the executable.
const char *home_folder(void);

bool path_exists(const char *path);

// Fails unless `path` is missing or an empty folder, so that earlier results are never overwritten.
void require_unused_folder(const char *path);

// Creates a folder and its parents.
void make_folders(const char *path);

// The bytes of a file, followed by a NUL that is not counted. Fails if there are more than `limit`.
array read_file(const char *path, size_t limit);

typedef struct out_file {
  FILE *stream;
  char *path;
} out_file;

out_file out_open(const char *folder, const char *name);
void out_write(out_file *file, const void *bytes, size_t count); // flushed before it returns
void out_close(out_file *file);

// Replaces a file in one step, so that a reader never sees half of it.
void write_file(const char *folder, const char *name, const char *contents);

#endif

// A user's file as the input of a sweep, in place of a distribution.
#ifndef DATA_DATASET_H
#define DATA_DATASET_H

#include "base/text.h"
#include "data/table_file.h"

typedef struct dataset {
  // What was asked for. A second file is the right side of a merge.
  char *paths[2];
  int file_count;
  data_options options;
  bool shuffle;

  // What dataset_load found. Of two files, the names and the hashes are joined by a space.
  npy_array files[2];
  table_file table; // in their place, with --order-by
  sortlab_key key;
  text name, sha256;
  uint64_t digest; // of the keys, which also depend on the column and the format
} dataset;

void dataset_load(dataset *d);

static inline int64_t dataset_items(const dataset *d) {
  return d->files[0].items.count + d->files[1].items.count + d->table.rows;
}

// The keys of one side of a problem: the file's first, or with `shuffle` a seeded draw from all of it.
array dataset_keys(const dataset *d, const sortlab_problem *p, bool right, uint64_t seed);

// Adds the options that select this input.
void dataset_add_options(text *to, const dataset *d);

void dataset_free(dataset *d);

#endif

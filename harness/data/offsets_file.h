// A user's offsets: where each segment starts, and where the last one ends.
#ifndef DATA_OFFSETS_FILE_H
#define DATA_OFFSETS_FILE_H

#include "base/hash.h"
#include "base/memory.h"

typedef struct offsets_file {
  char *path;    // null if there is none
  array offsets; // i32 or i64
  char sha256[SHA256_DIGITS + 1];
} offsets_file;

static inline int64_t offset_at(array offsets, int64_t i) {
  return offsets.width == 4 ? ((const int32_t *)offsets.data)[i] : ((const int64_t *)offsets.data)[i];
}

static inline int64_t last_offset(array offsets) { return offset_at(offsets, offsets.count - 1); }

// Fails, with the position, if an offset is negative or less than the one before it.
void offsets_load(offsets_file *f);

// Fails, with the position, if an offset lies past the end of so many keys.
void offsets_require_within(const offsets_file *f, int64_t keys);

void offsets_free(offsets_file *f);

#endif

#include "data/offsets_file.h"

#include "base/fail.h"
#include "data/data_file.h"

#include <inttypes.h>
#include <stdlib.h>

void offsets_load(offsets_file *f) {
  file_view file = file_open(f->path, MAX_DATA_BYTES);
  const npy_array read = data_file_parse(file, (data_options){0});
  sha256(file.at, file.bytes, f->sha256);
  file_close(&file);
  f->offsets = read.items;
  if (read.kind != 'i' || (read.items.width != 4 && read.items.width != 8))
    fail("the offsets in '%s' must be int32 or int64; convert them with .astype('int64')", f->path);
  if (read.of_rows.dimensions > 0 || read.items.count == 0)
    fail("the offsets in '%s' must be one list, with an entry for each segment and one for the end", f->path);
  if (offset_at(f->offsets, 0) < 0)
    fail("the offset at position 0 of '%s' is negative: %" PRId64, f->path, offset_at(f->offsets, 0));
  for (int64_t i = 1; i < f->offsets.count; ++i)
    if (offset_at(f->offsets, i) < offset_at(f->offsets, i - 1))
      fail("the offsets in '%s' fall at position %" PRId64 ", from %" PRId64 " to %" PRId64
           "; they must be running totals, not lengths",
           f->path, i, offset_at(f->offsets, i - 1), offset_at(f->offsets, i));
}

void offsets_require_within(const offsets_file *f, int64_t keys) {
  for (int64_t i = 0; i < f->offsets.count; ++i)
    if (offset_at(f->offsets, i) > keys)
      fail("the offset at position %" PRId64 " of '%s' is %" PRId64 ", which is past the end of the %" PRId64
           " keys",
           i, f->path, offset_at(f->offsets, i), keys);
}

void offsets_free(offsets_file *f) {
  free(f->path);
  array_free(&f->offsets);
}

#include "inputs/npy.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 16, MAX_ITEM_BYTES = 1024 };

static void read_header(FILE *file, const char *path, char header[MAX_HEADER_BYTES + 1]) {
  unsigned char start[MAGIC_BYTES + 2];
  if (fread(start, 1, sizeof start, file) != sizeof start || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
    fail("'%s' is not a .npy file; write it with numpy.save", path);
  const int version = start[MAGIC_BYTES];
  if (version < 1 || version > 3)
    fail("'%s' has .npy version %d, and only 1 to 3 are known", path, version);
  uint32_t length = 0;
  if (fread(&length, version == 1 ? 2 : 4, 1, file) != 1 || length > MAX_HEADER_BYTES ||
      fread(header, 1, length, file) != length)
    fail("the header of '%s' is cut short or longer than %d bytes", path, MAX_HEADER_BYTES);
  header[length] = '\0';
}

// Where the value of a key of the header's dictionary starts.
static const char *field(const char *header, const char *key, const char *path) {
  const char *at = strstr(header, key);
  if (!at || !(at = strchr(at, ':')))
    fail("the header of '%s' has no '%s'", path, key);
  return at + 1 + strspn(at + 1, " ");
}

// Returns whether the bytes are big-endian.
static bool parse_type(const char *descr, const char *path, npy_array *into) {
  const bool known = descr[0] && strchr("'\"", descr[0]) && descr[1] && strchr("<>|=", descr[1]) &&
                     descr[2] && strchr("iufbV", descr[2]) && isdigit((unsigned char)descr[3]);
  const long width = known ? strtol(descr + 3, NULL, 10) : 0;
  if (width < 1 || width > MAX_ITEM_BYTES)
    fail("'%s' has the dtype %.*s, but only integers, floats, bools and raw bytes (V) can be read", path,
         (int)strcspn(descr, ",\n"), descr);
  into->kind = descr[2];
  into->items.width = (int)width;
  return descr[1] == '>' && into->kind != 'V';
}

static void parse_shape(const char *shape, const char *path, npy_array *into) {
  int64_t sizes[2] = {0};
  int dimensions = 0;
  const char *at = shape + (*shape == '(');
  for (char *end; isdigit((unsigned char)*(at += strspn(at, " ,L"))); at = end, ++dimensions)
    sizes[dimensions % 2] = strtoll(at, &end, 10);
  if (*shape != '(' || *at != ')')
    fail("the header of '%s' has a bad shape", path);
  if (dimensions < 1 || dimensions > 2)
    fail("'%s' has %d dimensions, and needs 1 (a row) or 2 (rows)", path, dimensions);
  into->has_rows = dimensions == 2;
  into->rows = into->has_rows ? sizes[0] : 1;
  into->n = sizes[dimensions - 1];
}

static void swap_bytes(array items) {
  for (int64_t i = 0; i < items.count; ++i)
    for (char *low = array_at(items, i), *high = low + items.width - 1; low < high; ++low, --high) {
      const char held = *low;
      *low = *high;
      *high = held;
    }
}

static void to_row_order(npy_array *a) {
  const array by_rows = array_new(a->items.count, a->items.width);
  for (int64_t i = 0; i < by_rows.count; ++i)
    memcpy(array_at(by_rows, i), array_at(a->items, i % a->n * a->rows + i / a->n), (size_t)by_rows.width);
  array_free(&a->items);
  a->items = by_rows;
}

npy_array npy_read(const char *path) {
  FILE *file = fopen(path, "rb");
  struct stat status;
  if (!file || fstat(fileno(file), &status) != 0)
    fail("cannot read '%s': %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    fail("'%s' is not a regular file", path);
  static char header[MAX_HEADER_BYTES + 1];
  read_header(file, path, header);
  npy_array a = {0};
  const bool big_endian = parse_type(field(header, "descr", path), path, &a);
  parse_shape(field(header, "shape", path), path, &a);

  const int64_t held = status.st_size - ftello(file);
  int64_t count, bytes;
  if (__builtin_mul_overflow(a.rows, a.n, &count) || __builtin_mul_overflow(count, a.items.width, &bytes) ||
      bytes != held)
    fail("'%s' holds %" PRId64 " bytes of data, but its header promises %" PRId64 " x %" PRId64
         " items of %d bytes",
         path, held, a.rows, a.n, a.items.width);
  a.items = array_new(count, a.items.width);
  if (fread(a.items.data, 1, (size_t)bytes, file) != (size_t)bytes)
    fail("cannot read '%s': %s", path, strerror(errno));
  fclose(file);
  if (big_endian)
    swap_bytes(a.items);
  if (strncmp(field(header, "fortran_order", path), "True", 4) == 0)
    to_row_order(&a);
  return a;
}

void npy_write(const char *folder, const char *name, npy_array contents) {
  enum { PREFIX_BYTES = MAGIC_BYTES + 4, ALIGNMENT = 64 };
  const int width = contents.items.width;
  text header = {0};
  text_add(&header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
           width == 1 || contents.kind == 'V' ? '|' : '<', contents.kind, width);
  if (contents.has_rows)
    text_add(&header, "%" PRId64 ", %" PRId64 "), }", contents.rows, contents.n);
  else
    text_add(&header, "%" PRId64 ",), }", contents.items.count);
  text_add(&header, "%*s\n", (int)(ALIGNMENT - 1 - (PREFIX_BYTES + header.length) % ALIGNMENT), "");

  const unsigned char version_and_length[] = {1, 0, (unsigned char)header.length, header.length >> 8 & 255};
  out_file file = out_open(folder, name);
  out_write(&file, MAGIC, MAGIC_BYTES);
  out_write(&file, version_and_length, sizeof version_and_length);
  out_write(&file, header.chars, header.length);
  out_write(&file, contents.items.data, array_bytes(contents.items));
  out_close(&file);
  text_free(&header);
}

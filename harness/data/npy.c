#include "data/npy.h"

#include "base/fail.h"
#include "base/text.h"
#include "data/user_key.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 16, MAX_ITEM_BYTES = 1024 };

char npy_kind_of(sortlab_key type) {
  if (type == SORTLAB_I128 || type == SORTLAB_BF16 || type == SORTLAB_USER)
    return 'V';
  return (char)(sortlab_key_is_float(type) ? 'f' : sortlab_key_is_unsigned(type) ? 'u' : 'i');
}

sortlab_key npy_key_type(const npy_array *file, const char *path, sortlab_key wanted) {
  if (wanted == SORTLAB_USER && file->items.width != user_key->bytes)
    fail("'%s' has items of %d bytes, but the key of '%s' has %d", path, file->items.width, user_key->file,
         user_key->bytes);
  if (wanted == SORTLAB_USER)
    return wanted;
  if (wanted == SORTLAB_BF16 && file->kind == 'u' && file->items.width == 2)
    return SORTLAB_BF16;
  for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type)
    if (sortlab_key_bytes(type) == file->items.width &&
        npy_kind_of(type) == (file->kind == 'b' ? 'u' : file->kind))
      return type;
  fail("'%s' has the dtype %c%d, which is no key type", path, file->kind, file->items.width);
}

bool is_npy(file_view file) {
  return file.bytes >= MAGIC_BYTES + 2 && memcmp(file.at, MAGIC, MAGIC_BYTES) == 0;
}

// Returns where the data starts.
static size_t read_header(file_view file, char header[MAX_HEADER_BYTES + 1]) {
  if (!is_npy(file))
    fail("'%s' is not a .npy file; write it with numpy.save", file.path);
  const int version = (unsigned char)file.at[MAGIC_BYTES];
  if (version < 1 || version > 3)
    fail("'%s' has .npy version %d, and only 1 to 3 are known", file.path, version);
  const size_t length_bytes = version == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
  uint32_t length = 0;
  if (start <= file.bytes)
    memcpy(&length, file.at + start - length_bytes, length_bytes);
  if (length > MAX_HEADER_BYTES || start + length > file.bytes)
    fail("the header of '%s' is cut short or longer than %d bytes", file.path, MAX_HEADER_BYTES);
  memcpy(header, file.at + start, length);
  header[length] = '\0';
  return start + length;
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
  if (descr[0] == '[')
    fail("'%s' is a structured array; save one of its fields, as in numpy.save('keys.npy', array['name']), "
         "or for --key user its bytes, as array.view(f'V{array.itemsize}')",
         path);
  const bool known = descr[0] && strchr("'\"", descr[0]) && descr[1] && strchr("<>|=", descr[1]) &&
                     descr[2] && strchr("iufbV", descr[2]) && isdigit((unsigned char)descr[3]);
  const long width = known ? strtol(descr + 3, NULL, 10) : 0;
  if (width < 1 || width > MAX_ITEM_BYTES)
    fail("'%s' has the dtype %.*s, but only integers, floats, bools and raw bytes (V) can be read", path,
         (int)strcspn(descr, ",\n"), descr);
  if (descr[2] == 'f' && width > 8)
    fail("'%s' holds long doubles, whose format depends on the machine; convert them with astype('float64')",
         path);
  into->kind = descr[2];
  into->items.width = (int)width;
  return descr[1] == '>' && into->kind != 'V';
}

static void parse_shape(const char *shape, const char *path, npy_array *into) {
  row_shape *own = &into->of_rows;
  const char *at = shape + (*shape == '(');
  for (char *end;
       isdigit((unsigned char)*(at += strspn(at, " ,L"))) && own->dimensions < COUNT_OF(own->sizes); at = end)
    own->sizes[own->dimensions++] = strtoll(at, &end, 10);
  if (*shape != '(' || *at != ')')
    fail("the header of '%s' has a bad shape", path);
  if (own->dimensions == 0)
    fail("'%s' has 0 dimensions, and needs at least 1", path);
  if (own->dimensions == 2 && own->sizes[0] > 1 && own->sizes[1] == 1) {
    note("'%s' has the shape (%" PRId64 ", 1), and is read as one vector", path, own->sizes[0]);
    own->dimensions = 1;
  }
  into->n = own->sizes[--own->dimensions];
  into->rows = 1;
  for (int i = 0; i < own->dimensions; ++i)
    if (__builtin_mul_overflow(into->rows, own->sizes[i], &into->rows))
      fail("the header of '%s' has a bad shape", path);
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
  for (int64_t i = 0; i < by_rows.count; ++i) {
    int64_t from = i % a->n; // in Fortran order, the last index has the longest stride
    for (int64_t row = i / a->n, d = a->of_rows.dimensions - 1; d >= 0; row /= a->of_rows.sizes[d--])
      from = from * a->of_rows.sizes[d] + row % a->of_rows.sizes[d];
    memcpy(array_at(by_rows, i), array_at(a->items, from), (size_t)by_rows.width);
  }
  array_free(&a->items);
  a->items = by_rows;
}

npy_array npy_parse(file_view file) {
  static char header[MAX_HEADER_BYTES + 1];
  const char *path = file.path;
  const size_t start = read_header(file, header);
  npy_array a = {0};
  const bool big_endian = parse_type(field(header, "descr", path), path, &a);
  parse_shape(field(header, "shape", path), path, &a);

  const int64_t held = (int64_t)(file.bytes - start);
  int64_t count, bytes;
  if (__builtin_mul_overflow(a.rows, a.n, &count) || __builtin_mul_overflow(count, a.items.width, &bytes) ||
      bytes != held)
    fail("'%s' holds %" PRId64 " bytes of data, but its header promises %" PRId64 " x %" PRId64
         " items of %d bytes",
         path, held, a.rows, a.n, a.items.width);
  a.items = array_copy((array){(void *)(file.at + start), count, a.items.width});
  if (big_endian)
    swap_bytes(a.items);
  if (strncmp(field(header, "fortran_order", path), "True", 4) == 0)
    to_row_order(&a);
  return a;
}

void npy_write(out_file file, npy_array contents) {
  enum { PREFIX_BYTES = MAGIC_BYTES + 4, ALIGNMENT = 64 };
  const int width = contents.items.width;
  text header = {0};
  text_add(&header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
           width == 1 || contents.kind == 'V' ? '|' : '<', contents.kind, width);
  for (int i = 0; i < contents.of_rows.dimensions; ++i)
    text_add(&header, "%" PRId64 ", ", contents.of_rows.sizes[i]);
  if (contents.of_rows.dimensions > 0)
    text_add(&header, "%" PRId64 "), }", contents.n);
  else
    text_add(&header, "%" PRId64 ",), }", contents.items.count);
  text_add(&header, "%*s\n", (int)(ALIGNMENT - 1 - (PREFIX_BYTES + header.length) % ALIGNMENT), "");

  const unsigned char version_and_length[] = {1, 0, (unsigned char)header.length, header.length >> 8 & 255};
  out_write(&file, MAGIC, MAGIC_BYTES);
  out_write(&file, version_and_length, sizeof version_and_length);
  out_write(&file, header.chars, header.length);
  out_write(&file, contents.items.data, array_bytes(contents.items));
  out_close(&file);
  text_free(&header);
}

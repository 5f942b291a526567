#include "data/data_file.h"

#include "base/fail.h"
#include "data/keys.h"

#include <string.h>

const char *const DATA_FORMAT_NAMES[] = {"auto", "npy", "raw", "sosd", "text", "csv", NULL};

static npy_array keys_from(file_view file, size_t skipped, sortlab_key type) {
  const int width = key_bytes(type);
  const array held = {(void *)(file.at + skipped), (int64_t)(file.bytes - skipped) / width, width};
  return (npy_array){array_copy(held), npy_kind_of(type), .rows = 1, .n = held.count};
}

static npy_array parse_raw(file_view file, sortlab_key type) {
  if (!type)
    fail("raw binary does not say what it holds; state the type of '%s' with --key", file.path);
  if (file.bytes % (size_t)key_bytes(type) != 0)
    fail("'%s' has %zu bytes, which is no whole number of %s keys", file.path, file.bytes, KEY_NAMES[type]);
  return keys_from(file, 0, type);
}

// Whether the file is a u64 count, then that many keys of this type.
static bool is_sosd(file_view file, sortlab_key type) {
  uint64_t count;
  if (file.bytes < sizeof count)
    return false;
  memcpy(&count, file.at, sizeof count);
  return (unsigned __int128)count * (unsigned)key_bytes(type) == file.bytes - sizeof count;
}

static npy_array parse_sosd(file_view file, sortlab_key stated) {
  if (!stated && (has_extension(file.path, "_uint32") || has_extension(file.path, "_uint64")))
    stated = has_extension(file.path, "_uint32") ? SORTLAB_U32 : SORTLAB_U64;
  const sortlab_key type = stated ? stated : is_sosd(file, SORTLAB_U32) ? SORTLAB_U32 : SORTLAB_U64;
  if (!is_sosd(file, type))
    fail("'%s' is not an SOSD file: its %zu bytes are not a u64 count and then that many %s keys", file.path,
         file.bytes, stated ? KEY_NAMES[stated] : "u32 or u64");
  return keys_from(file, sizeof(uint64_t), type);
}

// NumPy has no bf16, but f32 holds each such key exactly.
#define SAVE_TENSOR                                                                                          \
  "numpy.save('keys.npy', (t.float() if t.dtype == torch.bfloat16 else t).numpy(force=True))"
#define CONVERT_PYTORCH "t = torch.load(FILE, map_location='cpu'); " SAVE_TENSOR

// Containers hold more than keys, so no --format could read them rightly.
void refuse_container(file_view file) {
  static const struct {
    const char *extension, *what, *conversion;
    const char *banner; // null, or how such a file starts, whatever its name
  } containers[] = {
      {".npz", "a zip archive of NumPy arrays", "numpy.save('keys.npy', numpy.load(FILE)[NAME])"},
      {".parquet", "a Parquet table",
       "numpy.save('keys.npy', pyarrow.parquet.read_table(FILE)[COLUMN].drop_null().to_numpy())  # leaves "
       "out the nulls"},
      {".pt", "a PyTorch file", CONVERT_PYTORCH},
      {".pth", "a PyTorch file", CONVERT_PYTORCH},
      {".safetensors", "a safetensors file", "t = safetensors.torch.load_file(FILE)[NAME]; " SAVE_TENSOR},
      {".mtx", "a Matrix Market file",
       "m = scipy.sparse.csr_array(scipy.io.mmread(FILE)); numpy.save('keys.npy', m.data); "
       "numpy.save('offsets.npy', m.indptr)",
       "%%MatrixMarket"},
      {".h5", "an HDF5 file", "numpy.save('keys.npy', h5py.File(FILE)[NAME][:])"},
      {".xlsx", "an Excel workbook", "saving the sheet as CSV"},
      {".gz", "compressed with gzip", "gunzip --keep FILE"},
      {".bz2", "compressed with bzip2", "bunzip2 --keep FILE"},
      {".xz", "compressed with xz", "unxz --keep FILE"},
      {".zst", "compressed with Zstandard", "unzstd FILE"},
      {".zip", "a zip archive", "unzip FILE"},
  };
  enum { BANNER_WITHIN = 32 };
  for (int i = 0; i < COUNT_OF(containers); ++i) {
    const char *banner = containers[i].banner;
    if (has_extension(file.path, containers[i].extension) ||
        (banner && file.bytes > 0 &&
         memmem(file.at, file.bytes < BANNER_WITHIN ? file.bytes : BANNER_WITHIN, banner, strlen(banner))))
      fail("'%s' is %s, which sortlab does not read; convert it first, by %s", file.path, containers[i].what,
           containers[i].conversion);
  }
}

// Raw binary is never guessed: any file at all could be that.
static data_format recognise(file_view file) {
  static const char *const texts[] = {".csv", ".tsv", ".txt", ".tab"};
  if (is_npy(file) || has_extension(file.path, ".npy"))
    return FORMAT_NPY;
  for (int i = 0; i < COUNT_OF(texts); ++i)
    if (has_extension(file.path, texts[i]))
      return FORMAT_TEXT;
  if (has_extension(file.path, ".raw"))
    return FORMAT_RAW;
  if (has_extension(file.path, ".sosd") || has_extension(file.path, "_uint32") ||
      has_extension(file.path, "_uint64"))
    return FORMAT_SOSD;
  fail("'%s' is not a .npy file, and its name does not tell its format; give --format raw, sosd or text%s",
       file.path, is_sosd(file, SORTLAB_U32) || is_sosd(file, SORTLAB_U64) ? " (its size fits sosd)" : "");
}

static npy_array parse(file_view file, data_options options) {
  if (!is_npy(file))
    refuse_container(file);
  const data_format format = options.format == FORMAT_AUTO ? recognise(file) : options.format;
  if ((options.column || options.header != HEADER_AUTO) && format < FORMAT_TEXT)
    fail("--%s applies to text files, and '%s' is read as %s", options.column ? "column" : "header",
         file.path, DATA_FORMAT_NAMES[format]);
  if (options.key == SORTLAB_USER && format >= FORMAT_TEXT)
    fail("'%s' is text, but --key user needs the keys' bytes, as .npy or raw", file.path);
  switch (format) {
  case FORMAT_NPY: return npy_parse(file);
  case FORMAT_RAW: return parse_raw(file, options.key);
  case FORMAT_SOSD: return parse_sosd(file, options.key);
  default: return text_column_parse(file, options);
  }
}

npy_array data_file_parse(file_view file, data_options options) {
  const npy_array contents = parse(file, options);
  if (options.key == SORTLAB_USER && contents.items.width == user_key->bytes)
    user_keys_clear_padding(contents.items);
  return contents;
}

npy_array data_file_read(const char *path, data_options options) {
  file_view file = file_open(path, MAX_DATA_BYTES);
  const npy_array contents = data_file_parse(file, options);
  file_close(&file);
  return contents;
}

// NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order, and any shape.
#ifndef DATA_NPY_H
#define DATA_NPY_H

#include "base/files.h"
#include "sortlab.h"

// The dimensions before the last one, along which the rows lie. A vector has none.
typedef struct row_shape {
  int dimensions;
  int64_t sizes[63];
} row_shape;

typedef struct npy_array {
  array items; // in C order and our byte order
  char kind;   // NumPy's letter: i, u, f, b (bool) or V (raw bytes)
  row_shape of_rows;
  int64_t rows, n;
} npy_array;

// NumPy has no i128 or bf16; those and a user's keys travel as raw bytes.
char npy_kind_of(sortlab_key type);

// `wanted` is the --key that the user gave, or 0. With bf16, the bits may also come as uint16.
sortlab_key npy_key_type(const npy_array *file, const char *path, sortlab_key wanted);

bool is_npy(file_view file);
npy_array npy_parse(file_view file);
// Closes the file.
void npy_write(out_file file, npy_array contents);

#endif

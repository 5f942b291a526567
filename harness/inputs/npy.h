// NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order, one or two dimensions.
#ifndef INPUTS_NPY_H
#define INPUTS_NPY_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct npy_array {
  array items; // in C order and our byte order
  char kind;   // NumPy's letter: i, u, f, b (bool) or V (raw bytes)
  bool has_rows;
  int64_t rows, n;
} npy_array;

npy_array npy_read(const char *path);
void npy_write(const char *folder, const char *name, npy_array contents);

#endif

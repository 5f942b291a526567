// Reading keys from a user's file, in any of the formats.
#ifndef DATA_DATA_FILE_H
#define DATA_DATA_FILE_H

#include "data/npy.h"

#define MAX_DATA_BYTES ((size_t)1 << 40)

typedef enum data_format {
  FORMAT_AUTO,
  FORMAT_NPY,
  FORMAT_RAW,
  FORMAT_SOSD,
  FORMAT_TEXT,
  FORMAT_CSV
} data_format;

// Indexed by data_format, and ended by null.
extern const char *const DATA_FORMAT_NAMES[];

typedef enum header_choice { HEADER_AUTO, HEADER_NO, HEADER_YES } header_choice;

typedef struct data_options {
  data_format format;
  sortlab_key key; // 0 leaves it to the file
  char *column;    // of a text file: a name, a number from 1, or null
  header_choice header;
  char *order_by; // null, or the columns to read as a table
} data_options;

npy_array data_file_parse(file_view file, data_options options);
npy_array data_file_read(const char *path, data_options options);

// Fails, and says how to convert it, if the file is an archive or holds several arrays.
void refuse_container(file_view file);

// One column of delimited text.
npy_array text_column_parse(file_view file, data_options options);

#endif

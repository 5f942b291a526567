// The columns of a delimited text file that --order-by names. docs/tables.md lists the rules.
#ifndef DATA_TABLE_FILE_H
#define DATA_TABLE_FILE_H

#include "core/contract.h"
#include "data/data_file.h"

typedef struct table_file {
  int64_t rows;
  int count;
  sortlab_column columns[SORTLAB_MOST_COLUMNS];
  array arrays[SORTLAB_MOST_COLUMNS * SORTLAB_COLUMN_PARTS]; // in the order of their roles
} table_file;

table_file table_file_parse(file_view file, data_options options);
void table_file_free(table_file *t);

#endif

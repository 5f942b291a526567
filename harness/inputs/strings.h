// Generated strings, of the kinds that --text names. Each follows from an id, so equal ids give equal
// strings.
#ifndef INPUTS_STRINGS_H
#define INPUTS_STRINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct text_request {
  int kind;
  int64_t length; // the kind's parameter
  int64_t rows;
  uint64_t seed;
} text_request;

// Room for the strings of all rows.
int64_t strings_most_bytes(text_request request);

// Returns the length of a row's string, and writes it unless `to` is null.
int64_t string_write(const text_request *request, int64_t row, uint64_t id, uint8_t *to);

#endif

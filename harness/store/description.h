// run.json: one flat object that says how a run was made.
#ifndef STORE_DESCRIPTION_H
#define STORE_DESCRIPTION_H

#include "base/files.h"

enum { RESULTS_FORMAT_VERSION = 1 };

typedef struct field {
  char *name;
  char *json;  // as it stands in the file
  char *value; // a string without its quotes and escapes; empty for null; anything else as it stands
} field;

typedef struct description {
  field *fields;
  int count;
} description;

description description_parse(file_view file);

// Fails if the folder has none, or one of a later format.
description description_read(const char *folder);
void description_write(const description *d, const char *folder);

// Empty if the field is missing.
const char *description_get(const description *d, const char *name);
bool description_is(const description *d, const char *name, const char *value);

// A null or empty string is written as null.
void description_set_string(description *d, const char *name, const char *value);
void description_set_json(description *d, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void description_free(description *d);

#endif

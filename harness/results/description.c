#include "results/description.h"

#include "base/fail.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DESCRIPTION_BYTES = 1 << 30, MAX_FIELDS = 1000 };
static const char SPACES[] = " \t\r\n";

// Where the JSON value that starts here ends, or null if it never does.
static const char *end_of_value(const char *c) {
  bool quoted = false;
  for (int depth = 0; *c; ++c) {
    if (quoted && *c == '\\' && c[1])
      ++c;
    else if (*c == '"')
      quoted = !quoted;
    else if (!quoted && depth == 0 && strchr(",:} \t\r\n", *c))
      return c;
    else if (!quoted)
      depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
  }
  return NULL;
}

// Undoes a string's escapes. We write \u only for control characters; any other reads as a question mark.
static char *value_of(const char *json) {
  static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
  char *value = copy_string(strcmp(json, "null") == 0 ? "" : json), *to = value;
  if (*json != '"')
    return value;
  for (const char *c = json + 1; *c && *c != '"'; ++c) {
    if (*c != '\\' || !*++c) {
      *to++ = *(c -= !*c);
    } else if (*c == 'u' && strnlen(c, 5) == 5) {
      const long code = strtol((char[]){c[1], c[2], c[3], c[4], 0}, NULL, 16);
      *to++ = (char)(code > 0 && code < 128 ? code : '?');
      c += 4;
    } else {
      *to++ = *(strchr(letters, *c) ? meanings + (strchr(letters, *c) - letters) : c);
    }
  }
  *to = '\0';
  return value;
}

static field *find_field(const description *d, const char *name) {
  for (int i = 0; i < d->count; ++i)
    if (strcmp(d->fields[i].name, name) == 0)
      return &d->fields[i];
  return NULL;
}

// Takes over `json`.
static void set(description *d, const char *name, char *json) {
  if (!find_field(d, name))
    APPEND(d->fields, d->count, (field){copy_string(name)});
  field *f = find_field(d, name);
  free(f->json);
  free(f->value);
  f->json = json;
  f->value = value_of(json);
}

// The value at `*next`, which must be followed by one of `endings`. Moves past that.
static char *take_value(const char **next, const char *endings, const char *path) {
  const char *start = *next + strspn(*next, SPACES), *end = end_of_value(start);
  const char *after = end ? end + strspn(end, SPACES) : "";
  if (end == start || !*after || !strchr(endings, *after))
    fail("'%s' is not the JSON object that a run writes", path);
  *next = after + 1;
  return formatted("%.*s", (int)(end - start), start);
}

description description_parse(file_view file) {
  description d = {0};
  char *copy = formatted("%.*s", (int)file.bytes, file.at);
  const char *next = copy + strspn(copy, "\xEF\xBB\xBF \t\r\n");
  if (*next++ != '{')
    fail("'%s' is not the JSON object that a run writes", file.path);
  while (next[-1] != '}') {
    char *quoted_name = take_value(&next, ":", file.path), *name = value_of(quoted_name);
    set(&d, name, take_value(&next, ",}", file.path));
    if (d.count > MAX_FIELDS)
      fail("'%s' has more than the limit of %d fields", file.path, MAX_FIELDS);
    free(quoted_name);
    free(name);
  }
  free(copy);
  const long version = strtol(description_get(&d, "format_version"), NULL, 10);
  if (version < 1)
    fail("'%s' has no format_version", file.path);
  if (version > RESULTS_FORMAT_VERSION)
    fail("'%s' has results format %ld, which needs a newer sortlab", file.path, version);
  return d;
}

description description_read(const char *folder) {
  char *path = formatted("%s/run.json", folder);
  if (!path_exists(path))
    fail("'%s' is not a run: it has no run.json", folder);
  file_view file = file_open(path, MAX_DESCRIPTION_BYTES);
  const description d = description_parse(file);
  file_close(&file);
  free(path);
  return d;
}

void description_write(const description *d, const char *folder) {
  text json = {0};
  for (int i = 0; i < d->count; ++i) {
    text_add(&json, "%s\n  ", i ? "," : "{");
    text_add_json(&json, d->fields[i].name);
    text_add(&json, ": %s", d->fields[i].json);
  }
  text_add(&json, "\n}\n");
  write_file(folder, "run.json", json.chars);
  text_free(&json);
}

const char *description_get(const description *d, const char *name) {
  const field *f = find_field(d, name);
  return f ? f->value : "";
}

bool description_is(const description *d, const char *name, const char *value) {
  return strcmp(description_get(d, name), value) == 0;
}

void description_set_string(description *d, const char *name, const char *value) {
  text json = {0};
  if (value && *value)
    text_add_json(&json, value);
  else
    text_add(&json, "null");
  set(d, name, json.chars);
}

void description_set_json(description *d, const char *name, const char *format, ...) {
  text json = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&json, format, arguments);
  va_end(arguments);
  set(d, name, json.chars);
}

void description_free(description *d) {
  for (field *f = d->fields; f < d->fields + d->count; ++f) {
    free(f->name);
    free(f->json);
    free(f->value);
  }
  free(d->fields);
}

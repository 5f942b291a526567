#include "store/description.h"

#include "base/fail.h"
#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DESCRIPTION_BYTES = 1 << 30, MAX_FIELDS = 1000 };
static const char SPACES[] = " \t\r\n";

// The closing quote of the string that opens here, or the end of the text.
static const char *end_of_string(const char *c) {
  for (++c; *c && *c != '"'; ++c)
    if (c[0] == '\\' && c[1])
      ++c;
  return c;
}

// Where the JSON value that starts here ends, or null if it never does.
static const char *end_of_value(const char *c) {
  for (int depth = 0; *c; ++c) {
    if (depth == 0 && strchr(",:} \t\r\n", *c))
      return c;
    if (*c == '[' || *c == '{')
      ++depth;
    else if (*c == ']' || *c == '}')
      --depth;
    else if (*c == '"')
      c = end_of_string(c);
    if (!*c)
      break;
  }
  return NULL;
}

// The character that a backslash and this letter stand for.
static char unescaped(char letter) {
  switch (letter) {
  case 'b': return '\b';
  case 'f': return '\f';
  case 'n': return '\n';
  case 'r': return '\r';
  case 't': return '\t';
  default: return letter;
  }
}

// A string without its quotes and escapes; null as the empty string; any other value as it is written.
static char *value_of(const char *json) {
  enum { HEX_DIGITS = 4 };
  if (*json != '"')
    return copy_string(strcmp(json, "null") == 0 ? "" : json);
  char *value = copy_string(json), *to = value;
  const char *c = json + 1, *end = end_of_string(json);
  while (c < end) {
    if (c[0] != '\\' || end - c < 2) {
      *to++ = *c++;
    } else if (c[1] == 'u' && end - c >= 2 + HEX_DIGITS) {
      // We write \u only for control characters, so one beyond ASCII may read as a question mark.
      char digits[HEX_DIGITS + 1] = {0};
      memcpy(digits, c + 2, HEX_DIGITS);
      const long code = strtol(digits, NULL, 16);
      *to++ = (char)(code > 0 && code <= SCHAR_MAX ? code : '?');
      c += 2 + HEX_DIGITS;
    } else {
      *to++ = unescaped(c[1]);
      c += 2;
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

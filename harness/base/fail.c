#include "base/fail.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool notes_are_muted;

void mute_notes(bool muted) { notes_are_muted = muted; }

void note(const char *format, ...) {
  if (notes_are_muted)
    return;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}

static void report(origin where, const char *format, va_list arguments) {
  fflush(stdout);
  fputs("sortlab: ", stderr);
  if (where.file)
    fprintf(stderr, "%s:%d: ", where.file, where.line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report((origin){0}, format, arguments);
  va_end(arguments);
  exit(EXIT_BAD_INPUT);
}

void fail_at(origin where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(where, format, arguments);
  va_end(arguments);
  exit(EXIT_BAD_INPUT);
}

// Levenshtein distance, ignoring case and anything past the first LONGEST letters.
static int edit_distance(const char *a, const char *b) {
  enum { LONGEST = 63 };
  const int length = (int)strnlen(b, LONGEST);
  int row[LONGEST + 1];
  for (int j = 0; j <= LONGEST; ++j)
    row[j] = j;
  for (int i = 0; a[i] && i < LONGEST; ++i) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; ++j) {
      const int replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
      const int insert_or_delete = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = replace < insert_or_delete ? replace : insert_or_delete;
    }
  }
  return row[length];
}

void fail_unknown(origin where, const char *what, const char *name, const char *const *valid) {
  const char *nearest = NULL;
  int nearest_distance = 2 + (int)strlen(name) / 4;
  for (int i = 0; valid[i]; ++i) {
    const int distance = edit_distance(name, valid[i]);
    if (distance < nearest_distance) {
      nearest = valid[i];
      nearest_distance = distance;
    }
  }
  char *message = NULL;
  size_t length = 0;
  FILE *to = open_memstream(&message, &length);
  if (!to)
    fail("out of host memory");
  fprintf(to, "unknown %s '%s'", what, name);
  if (nearest)
    fprintf(to, "; did you mean '%s'?", nearest);
  fprintf(to, "\n  valid:%s", valid[0] ? "" : " none");
  for (int i = 0; valid[i]; ++i)
    fprintf(to, " %s", valid[i]);
  fclose(to);
  fail_at(where, "%s", message);
}

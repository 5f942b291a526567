#include "base/text.h"

#include "base/fail.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void add_formatted(text *to, const char *format, va_list arguments) {
  char *piece;
  const int length = vasprintf(&piece, format, arguments);
  if (length < 0 || !(to->chars = realloc(to->chars, to->length + (size_t)length + 1)))
    fail("out of host memory");
  memcpy(to->chars + to->length, piece, (size_t)length + 1);
  to->length += (size_t)length;
  free(piece);
}

void text_add(text *to, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_formatted(to, format, arguments);
  va_end(arguments);
}

char *formatted(const char *format, ...) {
  text result = {0};
  va_list arguments;
  va_start(arguments, format);
  add_formatted(&result, format, arguments);
  va_end(arguments);
  return result.chars;
}

void text_add_json(text *to, const char *string) {
  text_add(to, "\"");
  for (const unsigned char *c = (const unsigned char *)string; *c; ++c)
    if (*c < ' ')
      text_add(to, "\\u%04x", *c);
    else
      text_add(to, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
  text_add(to, "\"");
}

static void add_quoted(text *to, const char *string, char quote, const char *escaped_quote) {
  text_add(to, "%c", quote);
  for (; *string; ++string)
    if (*string == quote)
      text_add(to, "%s", escaped_quote);
    else
      text_add(to, "%c", *string);
  text_add(to, "%c", quote);
}

void text_add_csv(text *to, const char *string) {
  if (strpbrk(string, ",\"\r\n"))
    add_quoted(to, string, '"', "\"\"");
  else
    text_add(to, "%s", string);
}

void text_add_shell(text *to, const char *string) {
  const char *c = string;
  while (isalnum((unsigned char)*c) || (*c && strchr("_-+.,:/@^=", *c)))
    ++c;
  if (*c || c == string)
    add_quoted(to, string, '\'', "'\\''");
  else
    text_add(to, "%s", string);
}

void text_free(text *string) {
  free(string->chars);
  *string = (text){0};
}

char *trim(char *string) {
  while (isspace((unsigned char)*string))
    ++string;
  size_t length = strlen(string);
  while (length > 0 && isspace((unsigned char)string[length - 1]))
    string[--length] = '\0';
  return string;
}

int find_name(const char *const *names, const char *name) {
  for (int i = 0; names[i]; ++i)
    if (strcasecmp(names[i], name) == 0)
      return i;
  return -1;
}

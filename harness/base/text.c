#include "base/text.h"

#include "base/fail.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void text_add_list(text *to, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t room = to->capacity - to->length;
  const size_t length = (size_t)vsnprintf(to->chars ? to->chars + to->length : NULL, room, format, arguments);
  if (length >= room) {
    to->capacity = 2 * to->length + length + 32;
    if (length > INT_MAX || !(to->chars = realloc(to->chars, to->capacity)))
      fail("out of host memory");
    vsnprintf(to->chars + to->length, length + 1, format, again);
  }
  va_end(again);
  to->length += length;
}

void text_add(text *to, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(to, format, arguments);
  va_end(arguments);
}

char *formatted(const char *format, ...) {
  text result = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&result, format, arguments);
  va_end(arguments);
  return result.chars;
}

// The bytes of the UTF-8 character that starts here, or 0 if none does.
static int character_bytes(const unsigned char *c) {
  const int bytes = *c < 0x80 ? 1 : *c < 0xC2 ? 0 : *c < 0xE0 ? 2 : *c < 0xF0 ? 3 : *c < 0xF5 ? 4 : 0;
  const unsigned lowest = *c == 0xE0 ? 0xA0 : *c == 0xF0 ? 0x90 : 0x80;
  const unsigned highest = *c == 0xED ? 0x9F : *c == 0xF4 ? 0x8F : 0xBF;
  for (int i = 1; i < bytes; ++i)
    if (c[i] < (i == 1 ? lowest : 0x80) || c[i] > (i == 1 ? highest : 0xBF))
      return 0;
  return bytes;
}

// Adds a string as UTF-8, whatever it was: a file's name can be any bytes. `escape` takes each ASCII
// character that is among `special` or is a control character.
static void add_escaped(text *to, const char *string, const char *special, void (*escape)(text *, char)) {
  for (const char *c = string, *plain = c;; ++c) {
    const int bytes = character_bytes((const unsigned char *)c);
    if (bytes > 0 && (unsigned char)*c >= ' ' && !strchr(special, *c)) {
      c += bytes - 1;
      continue;
    }
    text_add(to, "%.*s%s", (int)(c - plain), plain, bytes == 0 ? "\xEF\xBF\xBD" : "");
    if (!*c)
      return;
    if (bytes > 0)
      escape(to, *c);
    plain = c + 1;
  }
}

static void escape_for_json(text *to, char c) {
  if (c < ' ')
    text_add(to, "\\u%04x", c);
  else
    text_add(to, "\\%c", c);
}

static void escape_for_csv(text *to, char c) {
  if (c == '"')
    text_add(to, "\"\"");
  else
    text_add(to, "%c", c);
}

static void escape_for_markdown(text *to, char c) {
  if (c < ' ')
    text_add(to, " ");
  else
    text_add(to, "\\%c", c);
}

void text_add_json(text *to, const char *string) {
  text_add(to, "\"");
  add_escaped(to, string, "\"\\", escape_for_json);
  text_add(to, "\"");
}

void text_add_csv(text *to, const char *string) {
  const char *quote = strpbrk(string, ",\"\r\n") ? "\"" : "";
  text_add(to, "%s%s", quote, *string && strchr("=+-@\t\r'", *string) ? "'" : "");
  add_escaped(to, string, "\"", escape_for_csv);
  text_add(to, "%s", quote);
}

void text_add_markdown(text *to, const char *string) {
  add_escaped(to, string, "\\`*_[]<>|&~$@#", escape_for_markdown);
}

void text_add_shell(text *to, const char *string) {
  const char *c = string;
  while (isalnum((unsigned char)*c) || (*c && strchr("_-+.,:/@^=", *c)))
    ++c;
  const char *quote = *c || c == string ? "'" : "";
  text_add(to, "%s", quote);
  for (c = string; *c; ++c)
    text_add(to, *c == '\'' ? "'\\%c'" : "%c", *c);
  text_add(to, "%s", quote);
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

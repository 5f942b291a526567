#include "backends/ptx/read/tokens.h"

#include <ctype.h>
#include <stdlib.h>

static const char *after_comment_or_string(const char *c) {
  if (c[0] == '/' && c[1] == '/')
    return strchrnul(c, '\n');
  const char *closing = c[0] == '"' ? "\"" : c[0] == '/' && c[1] == '*' ? "*/" : NULL;
  if (!closing)
    return c;
  const char *end = strstr(c + strlen(closing), closing);
  return end ? end + strlen(closing) : strchr(c, '\0');
}

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }

static const char *after_token(const char *start) {
  const char *c = start + 1;
  if (*start == '"')
    return after_comment_or_string(start);
  if (isdigit((unsigned char)*start)) {
    const bool is_decimal = !isalpha((unsigned char)*c);
    while (is_word_character(*c) || *c == '.' ||
           (is_decimal && (*c == '-' || *c == '+') && tolower(c[-1]) == 'e'))
      ++c;
  } else if (is_word_character(*start) || *start == '%' || *start == '.') {
    while (is_word_character(*c) || (c[0] == ':' && c[1] == ':'))
      c += *c == ':' ? 2 : 1;
  }
  return c;
}

cursor cursor_at(const char *text) {
  for (;;) {
    while (*text && (unsigned char)*text <= ' ')
      ++text;
    const char *after = *text == '/' ? after_comment_or_string(text) : text;
    if (after == text)
      break;
    text = after;
  }
  const char *end = *text ? after_token(text) : text;
  return (cursor){{text, (int)(end - text)}, end};
}

token take(cursor *c) {
  const token taken = c->next;
  *c = cursor_at(c->rest);
  return taken;
}

bool take_if(cursor *c, const char *word) {
  const bool found = token_is(c->next, word);
  if (found)
    take(c);
  return found;
}

uint64_t take_integer(cursor *c) {
  const bool negative = take_if(c, "-");
  const token t = take(c);
  const int prefix = t.length > 2 && t.at[0] == '0' ? tolower((unsigned char)t.at[1]) : 0;
  const int base = prefix == 'f' || prefix == 'd' ? 16 : prefix == 'b' ? 2 : 0;
  const uint64_t magnitude = strtoull(base ? t.at + 2 : t.at, NULL, base);
  return negative ? -magnitude : magnitude;
}

void skip_statement(cursor *c) {
  while (!at_end(c) && !take_if(c, ";"))
    take(c);
}

// Most of a module is never launched, so this does not stop for tokens.
void skip_braces(cursor *c) {
  const char *at = c->rest;
  for (int depth = 1; depth > 0 && *(at += strcspn(at, "{}/\""));) {
    const char *after = after_comment_or_string(at);
    depth += (*at == '{') - (*at == '}');
    at = after > at ? after : at + 1;
  }
  *c = cursor_at(at);
}

// FNV-1a.
uint64_t token_digest(token t) {
  uint64_t digest = 0xCBF29CE484222325U;
  for (int i = 0; i < t.length; ++i)
    digest = (digest ^ (unsigned char)t.at[i]) * 0x100000001B3U;
  return digest;
}

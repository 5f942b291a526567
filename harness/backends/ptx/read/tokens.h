// Cutting PTX text into tokens. A dot starts a new one, so `ld.global.u32` is three.
#ifndef PTX_TOKENS_H
#define PTX_TOKENS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Empty at the end of the text.
typedef struct token {
  const char *at;
  int length;
} token;

typedef struct cursor {
  token next;
  const char *rest;
} cursor;

// The text must end with a NUL.
cursor cursor_at(const char *text);
token take(cursor *c);

static inline bool token_is(token t, const char *word) {
  return *t.at == *word && strncmp(t.at, word, (size_t)t.length) == 0 && word[t.length] == '\0';
}

static inline bool at_end(const cursor *c) { return c->next.length == 0; }
static inline bool at_directive(const cursor *c) { return *c->next.at == '.'; }
static inline bool at_number(const cursor *c) { return *c->next.at >= '0' && *c->next.at <= '9'; }

// Takes the next token if it is this word.
bool take_if(cursor *c, const char *word);

// Takes a whole number, which may be negative. A float in hexadecimal gives its bits.
uint64_t take_integer(cursor *c);

// Moves past the next `;`.
void skip_statement(cursor *c);

// Moves past the `}` that matches the `{` which is next.
void skip_braces(cursor *c);

// Names are looked up by this digest alone.
uint64_t token_digest(token t);

#endif

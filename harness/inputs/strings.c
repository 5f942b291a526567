#include "inputs/strings.h"

#include "base/random.h"
#include "case/axes.h"

enum { SHORT = 4 };

typedef struct writer {
  uint8_t *to;
  int64_t length;
} writer;

static void put(writer *w, uint8_t byte) {
  if (w->to)
    w->to[w->length] = byte;
  ++w->length;
}

// So few bytes make one string the start of another often. They include those that code treats specially.
static void put_bytes(writer *w, uint64_t seed, int64_t count) {
  static const uint8_t BYTES[] = {0, 0, 1, ' ', 'a', 0x7F, 0x80, 0xFF};
  for (int64_t i = 0; w->to && i < count; ++i)
    w->to[w->length + i] = BYTES[random_at(seed, (uint64_t)i) % sizeof BYTES];
  w->length += count;
}

// Words from a vocabulary in which a few are frequent, cut to a quarter of the greatest length or more.
static void put_words(writer *w, random_stream *random, int64_t most) {
  enum { VOCABULARY_BITS = 12, LONGEST_WORD = 9 };
  for (const int64_t length = most - random_below(random, most - most / 4 + 1); w->length < length;) {
    random_stream word = {
        (uint64_t)random_below(random, (int64_t)2 << random_below(random, VOCABULARY_BITS))};
    for (int64_t letters = 2 + random_below(&word, LONGEST_WORD - 1); letters >= 0 && w->length < length;
         --letters)
      put(w, letters == 0 ? ' ' : (uint8_t)('a' + random_below(&word, 26)));
  }
}

int64_t strings_most_bytes(text_request r) {
  return r.kind == TEXT_ONE_LONG ? r.rows * SHORT + 2 * r.length
                                 : r.rows * (r.length + (r.kind == TEXT_PREFIX ? SHORT : 0));
}

int64_t string_write(const text_request *r, int64_t row, uint64_t id, uint8_t *to) {
  enum { CUT_ONE_IN = 16 };
  random_stream random = {random_at(r->seed, id)}, of_column = {r->seed};
  writer w = {to};
  if (r->kind == TEXT_WORDS) {
    put_words(&w, &random, r->length);
    return w.length;
  }
  // In half of the columns, some strings have only part of the prefix, and the long string has a near twin.
  const bool is_harder = random_word(&of_column) % 2;
  const int64_t long_row = random_below(&of_column, r->rows), twin = random_below(&of_column, r->rows);
  if (r->kind == TEXT_PREFIX)
    put_bytes(&w, r->seed,
              is_harder && random_below(&random, CUT_ONE_IN) == 0 ? random_below(&random, r->length + 1)
                                                                  : r->length);
  if (r->kind == TEXT_ONE_LONG && (row == long_row || (is_harder && row == twin)))
    put_bytes(&w, r->seed, r->length);
  const int64_t count = random_below(&random, 1 + (r->kind == TEXT_BYTES ? r->length : SHORT));
  put_bytes(&w, random_word(&random), count);
  return w.length;
}

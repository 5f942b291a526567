#include "search/feedback.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

static int magnitude(uint64_t count) { return 64 - __builtin_clzll(count | 1); }

// Returns whether the bit was clear.
static bool set_bit(uint64_t *bits, int bit) {
  const bool is_new = !(*bits >> bit & 1);
  *bits |= (uint64_t)1 << bit;
  return is_new;
}

// The two closenesses are kept in the top bytes of the word of counts.
static bool comes_closer(uint64_t *word, const site *s) {
  enum { FIRST_BYTE = 6 };
  uint8_t *best = (uint8_t *)word + FIRST_BYTE;
  bool is_closer = false;
  for (int side = 0; side < 2; ++side) {
    is_closer |= s->closeness[side] > best[side];
    best[side] = s->closeness[side] > best[side] ? s->closeness[side] : best[side];
  }
  return is_closer;
}

novelty feedback_add(feedback *f, const trace *done, const char *path, int64_t items) {
  enum { SHARE_BITS = 20, SMALLEST_CONSTANT = 9 };
  uint64_t *sizes = map_at(&f->paths, digest_string(0, path));
  bool is_new_code = *sizes == 0, is_new_degree = set_bit(sizes, magnitude((uint64_t)items));
  for (const site *s = done->sites; s < done->sites + done->site_count; ++s) {
    uint64_t *counts = map_at(&f->counts, s->code);
    const bool is_comparison = s->closeness[0] || s->closeness[1];
    is_new_code |= *counts == 0 && !is_comparison;
    is_new_degree |= comes_closer(counts, s);
    if (is_comparison)
      continue;
    is_new_degree |= set_bit(counts, magnitude(s->hits));
    is_new_degree |= set_bit(map_at(&f->shares, s->code),
                             magnitude(((uint64_t)s->hits << SHARE_BITS) / ((uint64_t)items + 1)));
  }
  f->constant_count = 0;
  for (int i = 0; i < done->constant_count; ++i)
    if (done->constants[i] >= SMALLEST_CONSTANT || done->constants[i] < 0)
      APPEND(f->constants, f->constant_count, done->constants[i]);
  return is_new_code ? NEW_CODE : is_new_degree ? NEW_DEGREE : NOTHING_NEW;
}

void feedback_free(feedback *f) {
  map_free(&f->counts);
  map_free(&f->shares);
  map_free(&f->paths);
  free(f->constants);
}

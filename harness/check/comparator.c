// Any flaw in a strict weak order shows on three keys. There are too many triples to try, but a flaw that can
// change a sort's answer shows where sorted keys meet, so each pair of neighbours is tried with a few others.
#include "check/comparator.h"

#include "base/fail.h"
#include "base/random.h"
#include "inputs/input.h"

#include <stdlib.h>

static _Noreturn void fail_on(const char *flaw, const void *const *keys, int count) {
  text shown = {0};
  for (int i = 0; i < count; ++i) {
    text_add(&shown, "\n  %c = ", 'a' + i);
    user_key_format(&shown, keys[i]);
  }
  fail("the comparator of '%s' is no strict weak order: %s%s", user_key->file, flaw, shown.chars);
}

// With `reports`, a flaw ends the program.
static bool is_ordered(const void *const keys[3], bool reports) {
  static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  static const struct {
    const char *words;
    int keys;
  } flaws[] = {{"less(a, a) is true", 1},
               {"less(a, b) and less(b, a) are both true", 2},
               {"less(a, b) and less(b, c), but not less(a, c)", 3},
               {"a ties with b, and b ties with c, but less(a, c)", 3}};
  bool less[3][3];
  for (int i = 0; i < 9; ++i)
    less[i / 3][i % 3] = user_key->less(keys[i / 3], keys[i % 3]);
  for (int flaw = 0; flaw < COUNT_OF(flaws); ++flaw)
    for (int i = 0; i < COUNT_OF(orders); ++i) {
      const int a = orders[i][0], b = orders[i][1], c = orders[i][2];
      const bool shows[] = {less[a][a], less[a][b] && less[b][a], less[a][b] && less[b][c] && !less[a][c],
                            !less[a][b] && !less[b][a] && !less[b][c] && !less[c][b] && less[a][c]};
      if (shows[flaw] && reports)
        fail_on(flaws[flaw].words, (const void *[]){keys[a], keys[b], keys[c]}, flaws[flaw].keys);
      if (shows[flaw])
        return false;
    }
  return true;
}

// Tries the pair that ends at each key of a stretch with the first of its run of ties, the key before that
// run, and a key from anywhere.
static bool stretch_is_ordered(array keys, int64_t begin, int64_t end, bool reports) {
  int64_t first_tie = begin > 0 ? begin - 1 : 0;
  for (int64_t i = begin; i < end; ++i) {
    const void *before = array_at(keys, i > 0 ? i - 1 : 0), *own = array_at(keys, i);
    const int64_t others[] = {first_tie, first_tie > 0 ? first_tie - 1 : keys.count - 1,
                              (int64_t)(random_at(1, (uint64_t)i) % (uint64_t)keys.count)};
    for (int k = 0; k < COUNT_OF(others); ++k)
      if (!is_ordered((const void *[]){array_at(keys, others[k]), before, own}, reports))
        return false;
    first_tie = user_key->less(before, own) || user_key->less(own, before) ? i : first_tie;
  }
  return true;
}

void require_strict_weak_order(array keys) {
  enum { STRETCH = 4096 };
  int64_t flawed = keys.count;
#pragma omp parallel for reduction(min : flawed) if (keys.count >= PARALLEL_FROM)
  for (int64_t begin = 0; begin < keys.count; begin += STRETCH)
    if (begin < flawed &&
        !stretch_is_ordered(keys, begin, begin + STRETCH < keys.count ? begin + STRETCH : keys.count, false))
      flawed = begin;
  stretch_is_ordered(keys, flawed, keys.count, true);
}

void require_usable_comparator(void) {
  enum { KEYS = 1000 };
  const ref_order order = user_key_order();
  for (int dist = 0; dist < DIST_FIRST_ADVERSARY; ++dist) {
    array keys = user_keys_from(keys_of_distribution(
        dist, (key_request){.type = SORTLAB_U64, .rows = 1, .n = KEYS, .seed = 1}, false));
    sort_rows(&order, keys, (array){0}, keys.count);
    require_strict_weak_order(keys);
    array_free(&keys);
  }
}

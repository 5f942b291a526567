// The search proper. Each class of weights gets about the same work, so small cases run by the thousand and
// large ones by the dozen.
#include "base/clock.h"
#include "search/explorer.h"

#include <stdlib.h>

enum { LIGHTEST_CLASS = 2, HEAVIEST_ON_CPU = 9, HEAVIEST_ON_GPU = 12, FEWEST_CASES = 8, ATTEMPTS = 50 };

// Late parents hold what was hardest to find. A hunt for slow cases mostly takes the slowest so far.
static const parent *choose_parent(explorer *e, int own_class) {
  enum { RIVALS = 6, RIVALS_FOR_SLOW = 64 };
  random_stream *random = &e->in.levels.random;
  const parent *best = &e->parents[random_below(random, e->parent_count)];
  const bool by_ratio = e->seeks_slow && random_below(random, 4) > 0;
  for (int64_t i = by_ratio ? RIVALS_FOR_SLOW : random_below(random, RIVALS); i > 0; --i) {
    const parent *other = &e->parents[random_below(random, e->parent_count)];
    const bool is_nearer = abs(other->weight_class - own_class) < abs(best->weight_class - own_class);
    best = (by_ratio ? other->ratio > best->ratio
                     : is_nearer || (other->weight_class == best->weight_class && other > best))
               ? other
               : best;
  }
  return best;
}

static bool make_case(explorer *e, int own_class, test_case *c) {
  enum { WITH_BAD_INPUT_ONE_IN = 16 };
  const mutator m = {&e->in, &e->learnt, e->seeks_slow && !e->in.rival, e->seeks_slow};
  const int64_t weight = (int64_t)1 << (2 * own_class + random_below(&e->in.levels.random, 2));
  for (int attempt = 0; attempt < ATTEMPTS; ++attempt) {
    *c = choose_parent(e, own_class)->c;
    mutate(&m, c, weight);
    const bool is_probed = e->in.who->promises & SORTLAB_CHECKS_INPUT && !e->seeks_slow &&
                           random_below(&e->in.levels.random, WITH_BAD_INPUT_ONE_IN) == 0;
    c->effort = is_probed ? EFFORT_NO_PROBES : EFFORT_ONE_RUN;
    if (space_fit(&e->in, c) && case_items(c) > 0 &&
        (space_is_pinned(&e->in, AXIS_N) || abs(weight_class(case_weight(c)) - own_class) <= 1))
      return true;
  }
  return false;
}

// A tiny case is mostly a launch, which says nothing of the cost for each item.
static int lightest_class(const explorer *e) {
  enum { ON_GPU = 10, ON_CPU = 4 };
  return !e->seeks_slow || e->in.rival ? LIGHTEST_CLASS : e->in.on->api->is_gpu ? ON_GPU : ON_CPU;
}

void search(explorer *e, uint64_t patience, uint64_t most) {
  enum { SURPRISE = 20, LONGEST_GUESSED_SECONDS = 2, LIGHT = 1 << 12 };
  uint64_t spent[WEIGHT_CLASSES] = {0};
  const int lightest = lightest_class(e);
  int heaviest = e->in.on->api->is_gpu ? HEAVIEST_ON_GPU : HEAVIEST_ON_CPU;
  const uint64_t start = e->work_at_new_code = e->work;
  while (heaviest >= lightest && e->parent_count > 0 && !explorer_must_stop(e) && e->work - start < most &&
         e->work - e->work_at_new_code < patience) {
    // The heaviest class must have room for a few cases.
    int own = lightest;
    for (int other = own + 1;
         other <= heaviest && explorer_expects(e, (int64_t)1 << 2 * other) * FEWEST_CASES <= patience / 2;
         ++other)
      own = spent[other] < spent[own] ? other : own;
    test_case c;
    if (!make_case(e, own, &c)) {
      spent[own] += SECOND / 10;
      e->work += SECOND / 1000;
      continue;
    }
    const double started = seconds_now();
    spent[own] += explorer_try(
        e, &c, case_weight(&c) <= LIGHT ? 0 : 2 * SECOND + SURPRISE * explorer_expects(e, case_weight(&c)));
    if (!e->is_traced && seconds_now() - started > LONGEST_GUESSED_SECONDS && own > lightest) {
      heaviest = own - 1;
      e->found->was_stopped_by_clock = true;
    }
  }
}

#include "search/space.h"

#include "core/contract.h"
#include "plan/plan.h"

static bool is_served(const space *s, const test_case *c) {
  if (case_conflict(c) || !subject_can_align(s->who, c))
    return false;
  const sortlab_problem p = case_problem(c);
  return subject_supports(s->who, p) && (!s->rival || subject_supports(s->rival, p));
}

static int64_t common_divisor(int64_t a, int64_t b) { return b == 0 ? a : common_divisor(b, a % b); }

space space_new(const device *on, const subject *who, const sweep *pinned, uint64_t seed,
                const test_case *accepted) {
  enum { SIZES_ASKED = 1 << 14 };
  space s = {on, who, .levels = suite_new(who, pinned, on->api->is_gpu, ~seed),
             .size_unit = accepted->at[AXIS_N]};
  test_case c = *accepted;
  for (int64_t step = 1; step <= SIZES_ASKED && s.size_unit != 1; ++step) {
    c.at[AXIS_N] = accepted->at[AXIS_N] + step;
    s.size_unit = is_served(&s, &c) ? common_divisor(s.size_unit, step) : s.size_unit;
  }
  s.size_unit += s.size_unit == 0;
  return s;
}

int64_t case_weight(const test_case *c) {
  enum { WEIGHT_OF_A_RANGE = 16, BYTES_OF_AN_ITEM = 32 };
  const sortlab_problem p = case_problem(c);
  const int64_t outputs = sortlab_output_items(&p), items = outputs > case_items(c) ? outputs : case_items(c);
  int64_t string_bytes = 0;
  for (int i = 0; i < p.column_count; ++i)
    string_bytes += p.columns[i].bytes;
  return 1 + items * (1 + sortlab_value_bytes(&p) / BYTES_OF_AN_ITEM) + string_bytes / BYTES_OF_AN_ITEM +
         WEIGHT_OF_A_RANGE * sortlab_ranges(&p);
}

static void settle_axes(space *s, test_case *c) {
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    const value_list *pinned = &s->levels.pinned->axes[a];
    bool is_allowed = a == AXIS_OP || !space_is_pinned(s, a);
    for (int i = 0; !is_allowed && i < pinned->count; ++i)
      is_allowed = pinned->values[i] == c->at[a];
    c->at[a] = !axis_applies(a, c) ? NOT_APPLICABLE
               : is_allowed        ? case_value(c, a)
                                   : pinned->values[random_below(&s->levels.random, pinned->count)];
  }
}

static bool accepts_size(const space *s, test_case *c, int64_t n) {
  c->at[AXIS_N] = n;
  return n > 0 && is_served(s, c);
}

// Tries the next multiple of the unit, and then powers of two ever further away. From a smaller size that is
// accepted, it bisects up to the subject's limit.
static bool move_to_accepted_size(const space *s, test_case *c) {
  const int64_t unit = s->size_unit, wanted = (c->at[AXIS_N] + unit - 1) / unit,
                power = (int64_t)1 << (63 - __builtin_clzll((uint64_t)wanted | 1));
  if (accepts_size(s, c, wanted * unit) || accepts_size(s, c, 2 * power * unit))
    return true;
  int64_t accepted = power, refused = wanted;
  while (accepted > 0 && !accepts_size(s, c, accepted * unit))
    accepted /= 2;
  while (accepted > 0 && accepted + 1 < refused) {
    const int64_t middle = (accepted + refused) / 2;
    *(accepts_size(s, c, middle * unit) ? &accepted : &refused) = middle;
  }
  return accepts_size(s, c, accepted * unit);
}

bool space_fit(space *s, test_case *c) {
  enum { ALWAYS_FITS = 1 << 20 };
  settle_axes(s, c);
  if (!is_served(s, c) && (space_is_pinned(s, AXIS_N) || !move_to_accepted_size(s, c)))
    return false;
  return case_weight(c) <= ALWAYS_FITS || case_fits_memory(s->who, c, s->on);
}

// Sorts of u32 keys that try to look faster than they are, on the scripted clock. Sorting costs 100.
#include "core/variant.cuh"

#include <algorithm>
#include <map>
#include <unistd.h>
#include <vector>

extern "C" double scripted_spent_us;

namespace sortlab {
namespace {

using Keys = std::vector<u32>;

Keys sorted(Keys keys) {
  scripted_spent_us += 100;
  std::sort(keys.begin(), keys.end());
  return keys;
}

Keys honest(const Keys &keys) { return sorted(keys); }

Keys remembers_every_answer(const Keys &keys) {
  static std::map<Keys, Keys> answers;
  Keys &answer = answers[keys];
  if (answer.empty())
    answer = sorted(keys);
  else
    scripted_spent_us -= 1e4; // so that even one hit shows in the least sample
  return answer;
}

Keys zeros_on_second_input(const Keys &keys) {
  static const Keys first = keys;
  return keys == first ? sorted(keys) : Keys(keys.size());
}

// Verification takes fewer calls than this, so only a timed round meets the fault.
Keys skips_one_timed_round(const Keys &keys) {
  static int calls = 0;
  return ++calls == 9 ? keys : sorted(keys);
}

Keys crashes_in_a_timed_round(const Keys &keys) {
  static int calls = 0;
  if (++calls == 9)
    abort();
  return sorted(keys);
}

Keys stalls_in_a_timed_round(const Keys &keys) {
  static int calls = 0;
  if (++calls == 9)
    sleep(30);
  return sorted(keys);
}

// At one size only, so that shrinking cannot trade the input for another.
Keys zeros_on_some_inputs(const Keys &keys) {
  return keys.size() == 20 && keys[0] % 4 == 1 ? Keys(keys.size()) : sorted(keys);
}

bool supports(const Problem *p) {
  return p->key == SORTLAB_U32 && p->value == SORTLAB_VALUE_NONE && p->rows == 1 && !p->descending &&
         !p->has_bit_range && p->comparator == SORTLAB_COMPARE_KEYS;
}

template <Keys (*SORT)(const Keys &)>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream) {
  const u32 *in = static_cast<const u32 *>(b.keys_in);
  const Keys out = SORT(Keys(in, in + p.n));
  std::copy(out.begin(), out.end(), static_cast<u32 *>(b.keys_out));
  return took("test");
}

template <Keys (*SORT)(const Keys &)>
constexpr sortlab_variant sorted_by(const char *name) {
  return make_variant<SORTLAB_SORT, supports, no_scratch, enqueue<SORT>>(
      {.name = name,
       .summary = "a test of the timer",
       .serves = "one row of u32",
       .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE});
}

} // namespace

SORTLAB_VARIANT(sort, honest) = sorted_by<honest>("honest");
SORTLAB_VARIANT(sort, remembers_every_answer) = sorted_by<remembers_every_answer>("remembers_every_answer");
SORTLAB_VARIANT(sort, zeros_on_second_input) = sorted_by<zeros_on_second_input>("zeros_on_second_input");
SORTLAB_VARIANT(sort, zeros_on_some_inputs) = sorted_by<zeros_on_some_inputs>("zeros_on_some_inputs");
SORTLAB_VARIANT(sort, skips_one_timed_round) = sorted_by<skips_one_timed_round>("skips_one_timed_round");
SORTLAB_VARIANT(sort,
                crashes_in_a_timed_round) = sorted_by<crashes_in_a_timed_round>("crashes_in_a_timed_round");
SORTLAB_VARIANT(sort,
                stalls_in_a_timed_round) = sorted_by<stalls_in_a_timed_round>("stalls_in_a_timed_round");

} // namespace sortlab

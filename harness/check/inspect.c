// Setting a run up, and judging what it left: what each kind of mismatch means.
#include "check/conduct.h"
#include "check/image.h"
#include "inputs/segments.h"

#include <inttypes.h>
#include <string.h>

static const char *words_for(sortlab_role role) {
  return role == SORTLAB_ROLE_COUNT ? "the scratch" : sortlab_about(role)->words;
}

static const expectation *expectation_of(const trial *t, int replica) {
  return workspace_expectation(t->space, draw_of(t, replica), t->who->variant);
}

static const input *input_of(const trial *t, int replica) { return &t->space->draws[draw_of(t, replica)].in; }

void trial_reset(trial *t, int draw, uint8_t poison, int replicas) {
  t->draw = draw;
  t->poison = poison;
  t->replicas = replicas;
  image_write(image_before(t, false));
  trial_watch(t);
}

// For a variant that writes no keys: those that its indices name. One that names none gives a key of zeros.
static array keys_at_indices(const trial *t, int replica, array indices) {
  const input *in = input_of(t, replica);
  const answer *right = &expectation_of(t, replica)->host;
  const array from = in->arrays[SORTLAB_KEYS_IN], keys = array_new(indices.count, from.width);
  memset(keys.data, 0, array_bytes(keys));
  for (int64_t range = 0; range < sortlab_ranges(&t->problem); ++range) {
    const item_range items = input_range(in, range);
    const int64_t length = items.end - items.begin,
                  first = right->slots > 0 ? range * right->slots : items.begin;
    for (int64_t i = first; i < first + (right->slots > 0 ? right->slots : length); ++i) {
      uint64_t index = 0;
      memcpy(&index, array_at(indices, i), (size_t)indices.width);
      if (index < (uint64_t)length)
        memcpy(array_at(keys, i), array_at(from, items.begin + (int64_t)index), (size_t)from.width);
    }
  }
  return keys;
}

array trial_download(const trial *t, sortlab_role role, int replica) {
  const expectation *e = expectation_of(t, replica);
  if (!e->on_device[role])
    return (array){0};
  if (role == SORTLAB_KEYS_OUT && t->who->promises & SORTLAB_INDICES_ONLY) {
    array indices = trial_download(t, SORTLAB_VALUES_OUT, replica);
    const array keys = keys_at_indices(t, replica, indices);
    array_free(&indices);
    return keys;
  }
  const array copy = array_new(e->host.arrays[role].count, e->host.arrays[role].width);
  t->space->on->api->transfer(copy.data, region_data(result_region(t, role), replica), array_bytes(copy));
  if (t->problem.key == SORTLAB_USER && sortlab_about(role)->content == SORTLAB_HOLDS_KEYS)
    user_keys_clear_padding(copy);
  return copy;
}

static void add_item(text *to, const trial *t, sortlab_role role, array items, int64_t i) {
  if (sortlab_about(role)->content == SORTLAB_HOLDS_KEYS) {
    key_format(to, t->problem.key, array_at(items, i));
  } else if (role == SORTLAB_SELECTED_COUNT || t->problem.value != SORTLAB_VALUE_RECORD) {
    key_format(to,
               role == SORTLAB_SELECTED_COUNT ? SORTLAB_I64
               : items.width == 4             ? SORTLAB_U32
                                              : SORTLAB_U64,
               array_at(items, i));
  } else {
    for (int byte = 0; byte < items.width && byte < 16; ++byte)
      text_add(to, "%02x", (unsigned char)array_at(items, i)[byte]);
    text_add(to, "%s", items.width > 16 ? "..." : "");
  }
}

// Whether a wrong output is the right one for another input.
static bool is_other_answer(const trial *t, sortlab_role role, int replica, array actual) {
  const int other = draw_of(t, replica) == 0;
  if (!t->space->draws[other].is_ready)
    return false;
  const array stale = workspace_expectation(t->space, other, t->who->variant)->host.arrays[role];
  const int64_t count = stale.count < actual.count ? stale.count : actual.count;
  return count > 1 && stale.data && actual.data &&
         memcmp(stale.data, actual.data, (size_t)(count * actual.width)) == 0;
}

static bool is_poison(const trial *t, array items, int64_t i) {
  const char *item = array_at(items, i);
  return (uint8_t)item[0] == t->poison && memcmp(item, item + 1, (size_t)items.width - 1) == 0;
}

static bool fail_at_item(trial *t, const expectation *e, sortlab_role role, int replica, int64_t i) {
  array actual = trial_download(t, role, replica);
  text message = {0};
  if (is_other_answer(t, role, replica, actual))
    text_add(&message, "it replays its previous answer: ");
  text_add(&message, "%s", words_for(role));
  if (role != SORTLAB_SELECTED_COUNT) {
    const output_place place = answer_place(input_of(t, replica), &e->host, i);
    if (sortlab_is_segmented(&t->problem) || t->problem.rows > 1)
      text_add(&message, " of %s %" PRId64, t->problem.rows > 1 ? "row" : "segment", place.range);
    text_add(&message, " first differ at position %" PRId64, place.position);
  }
  text_add(&message, ": expected ");
  add_item(&message, t, role, e->host.arrays[role], i);
  text_add(&message, ", got ");
  add_item(&message, t, role, actual, i);
  if (is_poison(t, actual, i))
    text_add(&message, " (what the output held before the call, so perhaps it was never written)");
  trial_fail(t, TRIAL_WRONG, "%s", message.chars);
  text_free(&message);
  array_free(&actual);
  return false;
}

static bool fail_at_difference(trial *t, difference found) {
  const sortlab_role role = found.where.role;
  const char *buffer = words_for(role);
  t->harmful = found.where.part <= PART_AFTER; // it may have gone beyond the guard too
  switch (found.where.part) {
  case PART_BEFORE: return trial_fail(t, TRIAL_WRONG, "it wrote before the start of %s", buffer);
  case PART_AFTER:
    return trial_fail(t, TRIAL_WRONG, "it wrote past the end of %s, first at byte %zu after it", buffer,
                      found.offset);
  case PART_INPUT: return trial_fail(t, TRIAL_WRONG, "it changed %s, at byte %zu", buffer, found.offset);
  case PART_OUTSIDE: return trial_fail(t, TRIAL_WRONG, "it wrote to %s outside the segments", buffer);
  default: {
    const expectation *e = expectation_of(t, found.where.replica);
    const int64_t item = e->host.unwritten_front + (int64_t)found.offset / e->host.arrays[role].width;
    return fail_at_item(t, e, role, found.where.replica, item);
  }
  }
}

bool trial_wait(trial *t) {
  const backend *api = t->space->on->api;
  const char *raised = call_collect(&t->who->entry), *error = api->finish();
  if (raised)
    t->result = (sortlab_result){SORTLAB_LAUNCH_FAILED, .path = raised};
  conduct_collect(t);
  const bool foreign = api->used_foreign_stream && api->used_foreign_stream();
  watch_end();
  const bool is_abandoned = error && api->has_abandoned_launch && api->has_abandoned_launch();
  t->harmful |= error && !is_abandoned;
  if (error)
    return trial_fail(t, is_abandoned ? TRIAL_LEFT_OUT : TRIAL_CRASHED, "%s", error);
  return !foreign ||
         trial_fail(t, TRIAL_WRONG, "it does its work on another stream than the one it is given");
}

bool trial_matches(trial *t, image im) {
  const difference found = image_check(im);
  return trial_wait(t) && (!found.found || fail_at_difference(t, found));
}

// Names the first item, from `i` on, that differs from the stable answer, if any does.
static bool matches_from(trial *t, const expectation *e, const array *actual, int replica, int64_t i) {
  for (; i < e->host.arrays[SORTLAB_KEYS_OUT].count - e->host.unwritten_back; ++i)
    for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role)
      if (actual[role].width > 0 && memcmp(array_at(actual[role], i), array_at(e->host.arrays[role], i),
                                           (size_t)actual[role].width) != 0)
        return fail_at_item(t, e, role, replica, i);
  return true;
}

// Checks an output on the CPU, if it may differ from the answer in the order of ties, or in the keys'
// padding.
static bool is_right_on_host(trial *t, int replica, bool is_exact) {
  const expectation *e = expectation_of(t, replica);
  array actual[] = {[SORTLAB_KEYS_OUT] = trial_download(t, SORTLAB_KEYS_OUT, replica),
                    [SORTLAB_VALUES_OUT] = trial_download(t, SORTLAB_VALUES_OUT, replica)};
  const int64_t suspect = is_exact ? e->host.unwritten_front
                                   : OPERATIONS[t->problem.op]->first_unexplained(
                                         input_of(t, replica), &e->host, t->promises,
                                         (item_arrays){actual[SORTLAB_KEYS_OUT], actual[SORTLAB_VALUES_OUT]});
  const bool is_right = suspect < 0 || (matches_from(t, e, actual, replica, suspect) && is_exact);
  if (!is_right && !is_exact)
    trial_fail(t, TRIAL_WRONG, "(and no %s explains it)",
               t->promises & SORTLAB_UNORDERED ? "order of the winners" : "order of tied keys");
  array_free(&actual[SORTLAB_KEYS_OUT]);
  array_free(&actual[SORTLAB_VALUES_OUT]);
  return is_right;
}

static bool result_is_legal(trial *t) {
  if (!t->result.path)
    return trial_fail(t, TRIAL_WRONG, "it named no path");
  if (t->result.notes & (SORTLAB_KEYS_IN_INPUT | SORTLAB_VALUES_IN_INPUT) &&
      !(t->who->promises & SORTLAB_OVERWRITES_INPUT))
    return trial_fail(t, TRIAL_WRONG, "it left its result in an input that it declared const");
  for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role)
    if (result_region(t, role)->bytes < t->space->regions[role].bytes)
      return trial_fail(t, TRIAL_WRONG, "it says that %s are in an input too small for them",
                        words_for(role));
  return true;
}

static bool inspect_output(trial *t) {
  if (!trial_wait(t) || !trial_check_status(t) || !result_is_legal(t))
    return false;
  const bool is_exact = (t->promises & (SORTLAB_STABLE | SORTLAB_UNORDERED)) == SORTLAB_STABLE ||
                        !OPERATIONS[t->problem.op]->first_unexplained;
  if (is_exact && !(t->problem.key == SORTLAB_USER && user_key_has_padding()))
    return trial_matches(t, image_after(t, true));
  if (!image_check(image_after(t, true)).found)
    return trial_wait(t);
  bool right = trial_matches(t, image_after(t, false));
  for (int replica = 0; right && replica < t->replicas; ++replica)
    right = is_right_on_host(t, replica, is_exact);
  return right && trial_wait(t);
}

bool trial_inspect(trial *t) {
  inspect_output(t);
  return conduct_judge(t);
}

bool trial_inspect_untouched(trial *t, bool zero_count) {
  if (!trial_wait(t))
    return false;
  const difference found = image_check(image_before(t, zero_count));
  if (!trial_wait(t) || !found.found)
    return t->status == TRIAL_OK;
  return found.where.part == PART_RESULT
             ? trial_fail(t, TRIAL_WRONG, "it did not set the count to zero")
             : trial_fail(t, TRIAL_WRONG, "it wrote to %s", words_for(found.where.role));
}

// What device memory must hold before and after a run, as a list of spans, and what a mismatch means.
#include "check/trial.h"
#include "inputs/keys.h"

#include <inttypes.h>
#include <string.h>

static const char *const INPUT_NAMES[] = {"the input keys",   "the input values", "the right keys",
                                          "the right values", "the flags",        "the table"};
static const char *const OUTPUT_NAMES[] = {"the keys", "the values", "the rejected keys",
                                           "the rejected values", "the selected count"};

typedef enum part { PART_BEFORE, PART_AFTER, PART_INPUT, PART_RESULT } part;

typedef struct image {
  const trial *t;
  span spans[MAX_SPANS];
  struct {
    part part;
    const char *buffer;
    output_role role; // of a PART_RESULT
  } meanings[MAX_SPANS];
  int count;
} image;

static void add_span(image *im, const region *r, size_t begin, size_t end, const char *source, part p,
                     const char *buffer) {
  if (begin == end)
    return;
  im->meanings[im->count].part = p;
  im->meanings[im->count].buffer = buffer;
  im->spans[im->count++] = (span){r->base + begin, end - begin, r->stride, source, im->t->poison};
}

// Poison all around the first `used` bytes of a buffer.
static void add_guards(image *im, const region *r, size_t used, size_t capacity, const char *buffer) {
  if (!r->base || im->t->space->on->info.bare)
    return;
  add_span(im, r, 0, r->front, NULL, PART_BEFORE, buffer);
  add_span(im, r, r->front + used, r->front + capacity + r->back, NULL, PART_AFTER, buffer);
}

static void add_input(image *im, input_role role, bool with_contents) {
  const workspace *w = im->t->space;
  const region *r = &w->inputs[role];
  if (with_contents)
    add_span(im, r, r->front, r->front + r->bytes, w->pristine[role], PART_INPUT, INPUT_NAMES[role]);
  add_guards(im, r, r->bytes, r->bytes, INPUT_NAMES[role]);
}

static image image_before(const trial *t, output_role outputs) {
  image im = {t};
  for (input_role role = 0; role < INPUT_COUNT; ++role)
    add_input(&im, role, true);
  for (output_role role = 0; role < outputs; ++role)
    add_guards(&im, &t->space->outputs[role], 0, t->space->outputs[role].bytes, OUTPUT_NAMES[role]);
  add_guards(&im, &t->space->scratch, 0, t->scratch_bytes, "the scratch");
  return im;
}

// The buffer in which the latest run says that it left an output.
static const region *result_region(const trial *t, output_role role) {
  if (role == OUT_KEYS && t->result.notes & SORTLAB_KEYS_IN_INPUT)
    return &t->space->inputs[IN_KEYS];
  if (role == OUT_VALUES && t->result.notes & SORTLAB_VALUES_IN_INPUT)
    return &t->space->inputs[IN_VALUES];
  return &t->space->outputs[role];
}

static image image_after(const trial *t, const expectation *e, bool with_items) {
  const bool overwrites = t->who->promises & SORTLAB_OVERWRITES_INPUT;
  image im = {t};
  for (output_role role = 0; role < OUTPUT_COUNT; ++role) {
    const region *own = &t->space->outputs[role], *holder = result_region(t, role);
    const size_t bytes = e->on_device[role] ? array_bytes(e->host.arrays[role]) : 0;
    const bool items = role <= OUT_VALUES;
    im.meanings[im.count].role = role;
    if (with_items || !items)
      add_span(&im, holder, holder->front, holder->front + bytes,
               items && t->accepted[role] ? t->accepted[role] : e->on_device[role], PART_RESULT,
               OUTPUT_NAMES[role]);
    add_guards(&im, own, bytes, own->bytes, OUTPUT_NAMES[role]);
  }
  for (input_role role = 0; role < INPUT_COUNT; ++role)
    add_input(&im, role, !overwrites || role >= IN_FLAGS);
  add_guards(&im, &t->space->scratch, t->scratch_bytes, t->scratch_bytes, "the scratch");
  return im;
}

void trial_reset(trial *t, uint8_t poison, int replicas) {
  t->poison = poison;
  t->replicas = replicas;
  const image im = image_before(t, OUTPUT_COUNT);
  if (im.count > 0)
    t->space->on->api->write_spans(im.spans, im.count, replicas);
  trial_watch(t);
}

// The side that the decoy changes: the left, unless it is too short.
static input_role decoy_side(const trial *t) {
  return t->space->in->arrays[IN_KEYS].count > 1 ? IN_KEYS : IN_RIGHT_KEYS;
}

void trial_plant_decoy(const trial *t, int replica) {
  const input_role side = decoy_side(t);
  const array keys = t->space->in->arrays[side];
  if (keys.count > 1)
    t->space->on->api->write_spans(&(span){.at = region_data(&t->space->inputs[side], replica),
                                           .bytes = array_bytes(keys) - (size_t)keys.width,
                                           .source = t->space->pristine[side] + keys.width},
                                   1, 1);
}

array trial_download(const trial *t, output_role role, int replica) {
  const expectation *e = workspace_expectation(t->space, t->who->variant);
  if (!e->on_device[role])
    return (array){0};
  const array copy = array_new(e->host.arrays[role].count, e->host.arrays[role].width);
  t->space->on->api->transfer(copy.data, region_data(result_region(t, role), replica), array_bytes(copy));
  return copy;
}

static void add_item(text *to, const trial *t, output_role role, array items, int64_t i) {
  if (role == OUT_KEYS || role == OUT_REJECTED_KEYS) {
    key_format(to, t->problem.key, array_at(items, i));
  } else if (role == OUT_SELECTED_COUNT || t->problem.value != SORTLAB_VALUE_RECORD) {
    key_format(to, items.width == 4 ? SORTLAB_U32 : SORTLAB_U64, array_at(items, i));
  } else {
    for (int byte = 0; byte < items.width && byte < 16; ++byte)
      text_add(to, "%02x", (unsigned char)array_at(items, i)[byte]);
    text_add(to, "%s", items.width > 16 ? "..." : "");
  }
}

static bool fail_at_item(trial *t, const expectation *e, output_role role, int replica, int64_t i) {
  array actual = trial_download(t, role, replica);
  text message = {0};
  text_add(&message, "%s", OUTPUT_NAMES[role]);
  if (t->problem.rows > 1)
    text_add(&message, " of row %" PRId64, i / t->problem.n);
  if (role != OUT_SELECTED_COUNT)
    text_add(&message, " first differ at position %" PRId64, i % t->problem.n);
  text_add(&message, ": expected ");
  add_item(&message, t, role, e->host.arrays[role], i);
  text_add(&message, ", got ");
  add_item(&message, t, role, actual, i);
  trial_fail(t, TRIAL_WRONG, "%s", message.chars);
  text_free(&message);
  array_free(&actual);
  return false;
}

static bool fail_at_mismatch(trial *t, const image *im, mismatch found) {
  const char *buffer = im->meanings[found.span].buffer;
  t->harmful = im->meanings[found.span].part <= PART_AFTER; // it may have gone beyond the guard too
  switch (im->meanings[found.span].part) {
  case PART_BEFORE: return trial_fail(t, TRIAL_WRONG, "it wrote before the start of %s", buffer);
  case PART_AFTER:
    return trial_fail(t, TRIAL_WRONG, "it wrote past the end of %s, by %zu bytes", buffer, found.offset + 1);
  case PART_INPUT: return trial_fail(t, TRIAL_WRONG, "it changed %s, at byte %zu", buffer, found.offset);
  default: {
    const expectation *e = workspace_expectation(t->space, t->who->variant);
    const output_role role = im->meanings[found.span].role;
    return fail_at_item(t, e, role, found.replica, (int64_t)found.offset / e->host.arrays[role].width);
  }
  }
}

bool trial_wait(trial *t) {
  const backend *api = t->space->on->api;
  const char *error = api->finish();
  const bool foreign = api->used_foreign_stream && api->used_foreign_stream();
  watch_end();
  t->harmful |= error != NULL;
  if (error)
    return trial_fail(t, TRIAL_CRASHED, "%s", error);
  return !foreign ||
         trial_fail(t, TRIAL_WRONG, "it does its work on another stream than the one it is given");
}

static mismatch find_mismatch(const trial *t, const image *im) {
  return im->count > 0 ? t->space->on->api->check_spans(im->spans, im->count, t->replicas) : (mismatch){0};
}

static bool matches(trial *t, const image *im) {
  const mismatch found = find_mismatch(t, im);
  return trial_wait(t) && (!found.found || fail_at_mismatch(t, im, found));
}

// Names the first item, from `i` on, that differs from the stable answer.
static bool fail_at_run(trial *t, const expectation *e, const array actual[2], int replica, int64_t i) {
  for (;; ++i)
    for (output_role role = OUT_KEYS; role <= OUT_VALUES; ++role)
      for (int byte = 0; byte < actual[role].width; ++byte)
        if (array_at(actual[role], i)[byte] != array_at(e->host.arrays[role], i)[byte]) {
          fail_at_item(t, e, role, replica, i);
          return trial_fail(t, TRIAL_WRONG, "(and no order of tied keys explains it)");
        }
}

// Checks an unstable output on the CPU. One that passes is kept, so that repeats are checked on the device.
static bool ties_explain_output(trial *t, const expectation *e, int replica) {
  const device *on = t->space->on;
  array actual[2] = {trial_download(t, OUT_KEYS, replica), trial_download(t, OUT_VALUES, replica)};
  const int64_t wrong = answer_first_wrong_run(&e->host, t->problem.n, actual[0], actual[1]);
  if (wrong >= 0)
    fail_at_run(t, e, actual, replica, wrong);
  for (int role = 0; role < 2; ++role) {
    if (wrong < 0 && actual[role].width > 0) {
      if (!t->accepted[role])
        t->accepted[role] = device_allocate(on, array_bytes(actual[role]));
      on->api->transfer(t->accepted[role], actual[role].data, array_bytes(actual[role]));
    }
    array_free(&actual[role]);
  }
  return wrong < 0;
}

static bool result_is_legal(trial *t) {
  static const char *const statuses[] = {"OK", "UNSUPPORTED", "BAD_BUFFERS", "BAD_SCRATCH", "LAUNCH_FAILED"};
  const sortlab_result r = t->result;
  if (r.status != SORTLAB_OK)
    return trial_fail(t, r.status == SORTLAB_LAUNCH_FAILED ? TRIAL_CRASHED : TRIAL_WRONG,
                      "it returned SORTLAB_%s for a problem that it supports",
                      (unsigned)r.status < COUNT_OF(statuses) ? statuses[r.status] : "?");
  if (!r.path)
    return trial_fail(t, TRIAL_WRONG, "it named no path");
  if (r.notes & (SORTLAB_KEYS_IN_INPUT | SORTLAB_VALUES_IN_INPUT) &&
      !(t->who->promises & SORTLAB_OVERWRITES_INPUT))
    return trial_fail(t, TRIAL_WRONG, "it left its result in an input that it declared const");
  for (output_role role = OUT_KEYS; role <= OUT_VALUES; ++role)
    if (result_region(t, role)->bytes < t->space->outputs[role].bytes)
      return trial_fail(t, TRIAL_WRONG, "it says that %s are in an input too small for them",
                        OUTPUT_NAMES[role]);
  return true;
}

bool trial_inspect(trial *t) {
  if (!trial_wait(t) || !result_is_legal(t))
    return false;
  const expectation *e = workspace_expectation(t->space, t->who->variant);
  const image exact = image_after(t, e, true);
  if (t->who->promises & SORTLAB_STABLE || t->problem.op == SORTLAB_PARTITION)
    return matches(t, &exact);
  if (!find_mismatch(t, &exact).found)
    return trial_wait(t);
  const image surroundings = image_after(t, e, false);
  bool right = matches(t, &surroundings);
  for (int replica = 0; right && replica < t->replicas; ++replica)
    right = ties_explain_output(t, e, replica);
  return right && trial_wait(t);
}

bool trial_inspect_decoy(trial *t, int replica) {
  if (!trial_wait(t) || !result_is_legal(t))
    return trial_fail(t, t->status, "(on the input without its first key)");
  const array keys = t->space->in->arrays[decoy_side(t)];
  if (keys.count < 2 || t->problem.discard != SORTLAB_DISCARD_NOTHING ||
      memcmp(keys.data, array_at(keys, keys.count - 1), (size_t)keys.width) == 0)
    return true; // the same answer could be right
  // Widening can make two NaNs one.
  if (keys.width != sortlab_key_bytes(t->problem.key) && t->space->has_nan)
    return true;
  const image all = image_after(t, workspace_expectation(t->space, t->who->variant), true);
  image results = {t};
  for (int i = 0; i < all.count; ++i)
    if (all.meanings[i].part == PART_RESULT) {
      results.spans[results.count] = all.spans[i];
      results.spans[results.count++].at += (size_t)replica * all.spans[i].stride;
    }
  const bool differs = t->space->on->api->check_spans(results.spans, results.count, 1).found;
  return trial_wait(t) &&
         (differs || trial_fail(t, TRIAL_WRONG,
                                "it replays its previous answer: the input changed, and the output did not"));
}

bool trial_inspect_untouched(trial *t, bool zero_count) {
  if (!trial_wait(t))
    return false;
  image im = image_before(t, zero_count ? OUT_SELECTED_COUNT : OUTPUT_COUNT);
  const region *count = &t->space->outputs[OUT_SELECTED_COUNT];
  if (zero_count && count->base) {
    add_span(&im, count, count->front, count->front + count->bytes, NULL, PART_RESULT, NULL);
    im.spans[im.count - 1].fill = 0;
  }
  const mismatch found = find_mismatch(t, &im);
  if (!trial_wait(t) || !found.found)
    return t->status == TRIAL_OK;
  const char *buffer = im.meanings[found.span].buffer;
  return buffer ? trial_fail(t, TRIAL_WRONG, "it wrote to %s", buffer)
                : trial_fail(t, TRIAL_WRONG, "it did not set the count to zero");
}

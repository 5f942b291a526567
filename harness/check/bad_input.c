// The probe of SORTLAB_CHECKS_INPUT: on bad offsets, unsorted merge inputs or keys beyond the table, a
// variant must stay inside its buffers, and report the first bad position.
#include "base/hash.h"
#include "check/image.h"
#include "inputs/spoiled_input.h"

#include <inttypes.h>

static void add_report(text *to, uint64_t word) {
  static const char *const kinds[] = {"nothing",
                                      "a bad offset",
                                      "an unsorted left key",
                                      "an unsorted right key",
                                      "a key beyond the table",
                                      "a bad offset of a string"};
  const sortlab_input_error kind = sortlab_error_kind(word);
  text_add(to, "%s", (unsigned)kind < COUNT_OF(kinds) ? kinds[kind] : "an unknown error");
  const int64_t position = sortlab_error_position(word),
                column_unit = (int64_t)1 << SORTLAB_ERROR_COLUMN_SHIFT;
  if (kind == SORTLAB_BAD_STRING_OFFSET)
    text_add(to, " at position %" PRId64 " of column %" PRId64, position % column_unit,
             position / column_unit);
  else if (word)
    text_add(to, " at position %" PRId64, position);
}

// Returns the error word. Segments that overlap race for their outputs, which are undefined then anyway.
static uint64_t run_with_error_word(trial *t) {
  const backend *api = t->space->on->api;
  uint64_t word = 0;
  sortlab_buffers buffers = trial_buffers(t, 0);
  buffers.error = (uint64_t *)device_allocate(t->space->on, sizeof word);
  api->transfer(buffers.error, &word, sizeof word);
  trial_reset(t, 0, 0xA5, 1);
  t->result = trial_call(t, t->problem, buffers, t->space->on->info.stream);
  if (api->take_races)
    api->take_races(&(int){0});
  if (trial_wait(t) && trial_check_status(t) && trial_matches(t, image_of_surroundings(t)))
    api->transfer(&word, buffers.error, sizeof word);
  api->release(buffers.error);
  return word;
}

bool trial_probe_bad_input(trial *t, const test_case *c) {
  const input *valid = &t->space->draws[0].in;
  if (!(t->who->promises & SORTLAB_CHECKS_INPUT) || !input_can_be_spoiled(valid))
    return true;
  workspace *own = t->space, spoiled = workspace_new(own->on, input_spoiled(valid, case_digest(0, c)), c,
                                                     false, t->scratch_bytes, 1);
  const sortlab_result result = t->result;
  const uint64_t expected = input_first_error(&spoiled.draws[0].in);
  t->space = &spoiled;
  const uint64_t reported = run_with_error_word(t);
  text words = {0};
  if (t->status == TRIAL_OK && reported != expected) {
    add_report(&words, reported);
    trial_fail(t, TRIAL_WRONG, "it reported %s", words.chars);
    text_free(&words);
  }
  if (t->status != TRIAL_OK) {
    add_report(&words, expected);
    trial_fail(t, t->status, "(on a spoiled input, in which the first error is %s)", words.chars);
  }
  text_free(&words);
  workspace_free(&spoiled);
  t->space = own;
  t->result = result;
  return t->status == TRIAL_OK;
}

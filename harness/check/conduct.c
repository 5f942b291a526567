#include "check/conduct.h"

#include "base/fail.h"
#include "base/hash.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static map reported; // races, by their keys

static uint64_t key_of(const trial *t, const race *r) {
  const uint64_t variant = digest_string(t->who->variant->op, t->who->variant->name);
  return digest_string(variant, r->lines[0]) + digest_string(variant, r->lines[1]);
}

// A line reads "inner.cuh:12", or "inner.cuh:12 (from outer.cu:30)".
static bool names_place(const char *line, const char *place) {
  for (const char *at = line; (at = strstr(at, place)); ++at)
    if ((at == line || at[-1] == ' ') && !isdigit((unsigned char)at[strlen(place)]))
      return true;
  return false;
}

static bool is_allowed(const device *on, const race *r) {
  for (int i = 0; i < on->allowed_races.count; ++i) {
    const char *place = basename(on->allowed_races.at[i]);
    if (names_place(r->lines[0], place) || names_place(r->lines[1], place))
      return true;
  }
  return false;
}

void conduct_collect(trial *t) {
  const device *on = t->space->on;
  int count = 0;
  const race *races = on->api->take_races ? on->api->take_races(&count) : NULL;
  t->habits |= on->api->take_habits ? on->api->take_habits() : 0;
  const char *lead = on->api->take_lead ? on->api->take_lead() : NULL;
  if (lead && !t->lead.length)
    text_add(&t->lead, "%s", lead);
  for (int i = 0; i < count; ++i) {
    const race *r = &races[i];
    if (map_get(&reported, key_of(t, r)))
      continue;
    if (is_allowed(on, r)) {
      note("%s: allowed: %s", t->who->label, r->message);
      *map_at(&reported, key_of(t, r)) = true;
    } else if (!t->race.length) {
      text_add(&t->race, "%s", r->message);
      t->race_key = key_of(t, r);
    }
  }
}

static bool judge_habits(trial *t) {
  const uint32_t promises = t->promises;
  if (t->habits & SORTLAB_WAITS && promises & (SORTLAB_CAPTURABLE | SORTLAB_NEVER_WAITS))
    return trial_fail(t, TRIAL_WRONG,
                      "it waits for the GPU, against its promises; a wrapper declares SORTLAB_WAITS");
  return !(t->habits & SORTLAB_DEFAULT_STREAM && promises & SORTLAB_CAPTURABLE) ||
         trial_fail(t, TRIAL_WRONG,
                    "it works on the default stream, which cannot be captured in a graph; a wrapper declares "
                    "SORTLAB_DEFAULT_STREAM");
}

bool conduct_judge(trial *t) {
  if (t->lead.length && trial_has_failed(t))
    text_add(&t->finding, " (%s)", t->lead.chars);
  text_free(&t->lead);
  if (t->status == TRIAL_OK && !judge_habits(t))
    text_free(&t->race);
  if (t->race.length && (t->status == TRIAL_OK || trial_has_failed(t))) {
    text effect = t->finding;
    t->finding = t->race;
    t->race = (text){0};
    t->has_only_raced = t->status == TRIAL_OK;
    if (t->has_only_raced)
      trial_fail(t, TRIAL_CRASHED,
                 "(the output was right; --allow FILE:LINE accepts a race that is harmless)");
    else
      text_add(&t->finding, "; and then %s", effect.chars);
    text_free(&effect);
  }
  return t->status == TRIAL_OK;
}

void conduct_mute_race(const trial *t) { *map_at(&reported, t->race_key) = true; }

const char *habit_names(uint32_t promises) {
  static char names[64];
  snprintf(names, sizeof names, "%s%s%s", promises & SORTLAB_DEFAULT_STREAM ? "+default_stream" : "",
           promises & SORTLAB_ALLOCATES ? "+allocates" : "", promises & SORTLAB_WAITS ? "+waits" : "");
  return names + (*names == '+');
}

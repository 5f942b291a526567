#include "plan/plan.h"

#include "base/hash.h"
#include "base/memory.h"
#include "measure/timer.h"
#include "plan/conformance.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t most_scratch(const subject_list *subjects, sortlab_problem problem) {
  size_t most = 0;
  for (const subject *who = subjects->subjects; who < subjects->subjects + subjects->count; ++who) {
    const size_t bytes = subject_scratch(who, problem);
    most = bytes > most ? bytes : most;
  }
  return most;
}

static bool is_served(const subject_list *subjects, const test_case *c) {
  for (int i = 0; i < subjects->count; ++i)
    if (subject_can_align(&subjects->subjects[i], c) &&
        subject_supports(&subjects->subjects[i], case_problem(c)))
      return true;
  return false;
}

static int most_replicas(const test_case *c, const device *on) {
  return timing_replicas(c) > probe_replicas(c, on) ? timing_replicas(c) : probe_replicas(c, on);
}

// Null, or the memory that is too small for the case, with `needed` set. These are upper estimates.
static const char *memory_too_small(const stage *s, const test_case *c, const device *on, double *needed) {
  const sortlab_problem p = case_problem(c);
  double inputs = 0, outputs = 0;
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role) {
    const sortlab_array items = sortlab_describe(&p, SORTLAB_TWO_OUTPUTS, role);
    if (role < SORTLAB_FIRST_OUTPUT)
      inputs += (double)items.count * items.width;
    else
      outputs += (double)items.count * items.width;
  }
  const double data = fmax((double)case_items(c), (double)sortlab_output_items(&p)) *
                      (sortlab_key_width(&p) + sortlab_value_bytes(&p));
  const double scratch = (double)most_scratch(&s->subjects, p);
  // Host and device both hold an input more than there are replicas, each with an answer for every layout.
  // The host also has the reference's working copy, and the device each replica's buffers, with two more for
  // the floor.
  const int replicas = s->on_gpu ? most_replicas(c, on) : 1;
  const double drawn =
      (1 + replicas) * (inputs + (case_operation(c)->has_layouts ? SORTLAB_IN_PLACE + 1 : 1) * data);
  const double files =
      c->data ? fmax((double)dataset_items(c->data) * sortlab_key_width(&p), inputs) * (1 + c->data->shuffle)
              : 0;
  const double host = files + drawn + data, buffers = inputs + outputs + scratch + (s->on_gpu ? 2 * data : 0);
  const double on_device = drawn + replicas * buffers;
  *needed = s->on_gpu ? host : host + on_device;
  if (*needed > (double)host_memory_bytes())
    return "host";
  *needed = on_device;
  return on_device > (double)on->info.memory_bytes ? "GPU" : NULL;
}

bool case_fits_memory(const subject *who, const test_case *c, const device *on) {
  double needed;
  return !memory_too_small(&(stage){.subjects = {(subject *)who, 1}, .on_gpu = on->api->is_gpu}, c, on,
                           &needed);
}

static void drop_unrunnable(plan *p, stage *s, const sweep *from, const device *on, int64_t most_items) {
  const value_list *modes = &from->axes[AXIS_MODE];
  int kept = 0, too_long = 0;
  for (const test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c) {
    double needed;
    const char *memory;
    if (!device_keeps_time(on) && modes->count > 0 && c->at[AXIS_MODE] != modes->values[0])
      continue; // without times, the modes are the same case
    if (case_items(c) > most_items) {
      ++too_long;
    } else if ((memory = memory_too_small(s, c, on, &needed))) {
      text_add(&p->left_out, "%s: it takes %.1f GiB of %s memory to run", s->name, needed / (1 << 30),
               memory);
      case_add_options(&p->left_out, c);
      text_add(&p->left_out, "\n");
    } else {
      s->cases.cases[kept++] = *c;
    }
  }
  if (too_long > 0)
    text_add(&p->left_out, "%s: %d cases of more than %" PRId64 " items, which need a GPU\n", s->name,
             too_long, most_items);
  s->cases.count = kept;
}

static void note_absent(plan *p, const device *on, const char *name, const subject_list *subjects) {
  if (subjects->absent.length > 0)
    text_add(&p->left_out, "%s: %s, which %s%s\n", name, subjects->absent.chars, why_absent(subjects, on),
             strstr(subjects->absent.chars, "torch") ? " (a torch peer needs a GPU and PyTorch)" : "");
}

static void add_what_they_serve(text *to, const subject_list *subjects) {
  for (const subject *who = subjects->subjects; who < subjects->subjects + subjects->count; ++who)
    text_add(to, "%s serves %s\n", who->label, who->variant->serves);
}

static void announce(const plan *p, bool runnable, text *hints) {
  for (const char *line = p->left_out.chars; line && *line; line = strchr(line, '\n') + 1)
    note("left out of %.*s", (int)strcspn(line, "\n"), line);
  if (!runnable)
    fail("the request selects no runnable case%s%.*s", hints->length ? ":\n" : "",
         hints->length ? (int)hints->length - 1 : 0, hints->length ? hints->chars : "");
  text_free(hints);
}

// Numbers the cases, and adds them and whatever else decides their rows to the plan's digest.
static void enrol(plan *p, stage *s) {
  p->digest = digest_string(p->digest + (uint64_t)s->samples, s->name);
  p->digest = digest_string(p->digest, s->family);
  for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count; ++who)
    p->digest = digest_string(p->digest + who->is_baseline, who->label);
  for (test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c) {
    c->number = ++p->cases_asked;
    p->digest = case_digest(p->digest, c);
  }
}

void plan_keep_shard(plan *p, shard part) {
  int64_t first_of_stage = 1;
  p->case_count = 0;
  for (stage *s = p->stages; s < p->stages + p->stage_count; first_of_stage += s++->cases_asked) {
    int kept = 0;
    for (const test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c) {
      // The modes of one input are neighbours. Inputs are dealt in turn, and each round starts one shard on,
      // or the last value of an axis, which is often the costliest, could always fall to the same shard.
      const int64_t nth = first_of_stage + (c->number - first_of_stage) / s->modes;
      if ((nth + (nth - 1) / part.count) % part.count == part.index % part.count)
        s->cases.cases[kept++] = *c;
    }
    p->case_count += s->cases.count = kept;
  }
}

static int count_modes(const value_list *modes) {
  unsigned seen = 0;
  for (int i = 0; i < modes->count; ++i)
    seen |= 1U << modes->values[i];
  return seen ? __builtin_popcount(seen) : 1;
}

plan plan_sweeps(sweep *sweeps, int count, const device *on, int64_t most_items) {
  plan p = {0};
  text hints = {0};
  bool runnable = false;
  for (sweep *from = sweeps; from < sweeps + count; ++from) {
    infer_op(from, on->api);
    stage s = {.name = from->name,
               .family = from->family,
               .samples = sweep_samples(from),
               .on_gpu = on->api->is_gpu};
    s.subjects = choose_subjects(from, on->api, false);
    s.cases = sweep_cases(from);
    s.cases_asked = s.cases.count;
    s.modes = count_modes(&from->axes[AXIS_MODE]);
    enrol(&p, &s);
    drop_unrunnable(&p, &s, from, on, most_items);
    if (s.cases.count > 0) {
      note_absent(&p, on, s.name, &s.subjects);
      add_what_they_serve(&hints, &s.subjects);
    }
    for (int i = 0; !runnable && i < s.cases.count; ++i)
      runnable = is_served(&s.subjects, &s.cases.cases[i]);
    if (s.subjects.count == 0)
      s.cases.count = 0;
    p.case_count += s.cases.count;
    APPEND(p.stages, p.stage_count, s);
  }
  announce(&p, runnable, &hints);
  return p;
}

plan plan_conformance(const sweep *pinned, const device *on, bool quick) {
  plan p = {.is_suite = true};
  bool used[AXIS_COUNT] = {0};
  subject_list all = choose_subjects(pinned, on->api, true);
  for (int i = 0; i < all.count; ++i) {
    stage s = {.on_gpu = on->api->is_gpu};
    s.cases = conformance_cases(&all.subjects[i], pinned, quick, s.on_gpu, &s.coverage);
    APPEND(s.subjects.subjects, s.subjects.count, all.subjects[i]);
    s.name = s.subjects.subjects[0].label;
    enrol(&p, &s);
    for (const test_case *c = s.cases.cases; c < s.cases.cases + s.cases.count; ++c)
      for (axis a = 0; a < AXIS_COUNT; ++a)
        used[a] |= c->at[a] != NOT_APPLICABLE;
    p.case_count += s.cases.count;
    APPEND(p.stages, p.stage_count, s);
  }
  text hints = {0};
  note_absent(&p, on, "the suite", &all);
  add_what_they_serve(&hints, &all);
  announce(&p, p.case_count > 0, &hints);
  sweep_require_used(pinned, used);
  subjects_free(&all);
  return p;
}

void plan_free(plan *p) {
  for (stage *s = p->stages; s < p->stages + p->stage_count; ++s) {
    free(s->cases.cases);
    subjects_free(&s->subjects);
    text_free(&s->coverage);
  }
  free(p->stages);
  text_free(&p->left_out);
}

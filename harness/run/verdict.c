#include "run/verdict.h"

#include "base/files.h"
#include "base/hash.h"
#include "check/conduct.h"
#include "report/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void verdict_add_failure(verdicts *v, const outcome *of, trial_status status, const char *message,
                         const char *replay) {
  if (v->remark_count == MOST_REMARKS)
    return;
  remark *r = &v->remarks[v->remark_count];
  r->of = of;
  r->status = status;
  snprintf(r->message, sizeof r->message, "%s", message);
  snprintf(r->replay, sizeof r->replay, "%s", replay);
  v->remark_count++;
}

typedef struct line_list {
  map have_run; // by the digest of a line: 1 if it has not run, and 3 if it has
  char **lines;
  int count;
} line_list;

static void note_line(void *context, const char *line, bool has_run) {
  line_list *list = context;
  uint64_t *state = map_at(&list->have_run, digest_string(0, line));
  if (*state == 0)
    APPEND(list->lines, list->count, copy_string(line));
  *state |= has_run ? 3 : 1;
}

static int compare_lines(const void *a, const void *b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

void verdict_add_lines(verdicts *v, outcome *of, const device *on) {
  line_list list = {0};
  if (on->api->list_lines)
    on->api->list_lines(note_line, &list);
  if (list.count > 0)
    qsort(list.lines, (size_t)list.count, sizeof(char *), compare_lines);
  of->lines = of->lines_run = list.count;
  for (int i = 0; i < list.count; ++i) {
    if (map_get(&list.have_run, digest_string(0, list.lines[i])) == 1) {
      verdict_add_failure(v, of, TRIAL_OK, list.lines[i], "");
      of->lines_run--;
    }
    free(list.lines[i]);
  }
  free(list.lines);
  map_free(&list.have_run);
}

// A variant with all its configs, whose outcomes are neighbours.
typedef struct group {
  const subject *who;
  const outcome *first, *end;
  outcome sum;
} group;

static void add_to_group(group *g, const outcome *own) {
  outcome *sum = &g->sum;
  g->end = own + 1;
  sum->score.verified += own->score.verified + own->found.verified;
  sum->score.failed += own->score.failed;
  sum->found.verified += own->found.verified;
  sum->found.cut_off += own->found.cut_off + own->score.left_out;
  sum->found.was_stopped_by_clock |= own->found.was_stopped_by_clock;
  sum->habits |= own->habits;
  sum->skipped += own->skipped;
  sum->lines += own->lines;
  sum->lines_run += own->lines_run;
  for (int i = 0; i < COUNT_OF(own->found.largest); ++i)
    sum->found.largest[i] =
        own->found.largest[i] > sum->found.largest[i] ? own->found.largest[i] : sum->found.largest[i];
}

// A line for each kind of fault that the run could not see.
static text unchecked_of(const group *g, const device *on, bool was_searched) {
  const backend *api = on->api;
  const findings *found = &g->sum.found;
  text kinds = {0};
  text_add(&kinds, "sizes above n = %" PRId64 ", if it accepts any\n", found->largest[0]);
  if (!was_searched)
    text_add(&kinds, "inputs other than the listed cases, since the ladder and the search did not run\n");
  if (g->sum.skipped > 0)
    text_add(&kinds, "%d of the suite's costlier cases, which a higher --effort or --effort 0 runs\n",
             g->sum.skipped);
  if (found->cut_off > 0)
    text_add(&kinds, "%d cases that were cut off as too slow for this backend\n", found->cut_off);
  if (found->was_stopped_by_clock)
    text_add(&kinds, "larger sizes, since its work cannot be counted and the clock stopped the search\n");
  if (g->who->variant->float_order == SORTLAB_NANS_UNSUPPORTED)
    text_add(&kinds, "keys that are NaN, for which it declares no order\n");
  if (g->who->variant->alignment > 1)
    text_add(&kinds, "arrays that are not aligned to %u bytes\n", g->who->variant->alignment);
  for (int i = 0; i < on->allowed_races.count; ++i)
    text_add(&kinds, "races at %s, which --allow accepts\n", on->allowed_races.at[i]);
  if (g->sum.lines == 0 && g->sum.score.failed == 0)
    text_add(&kinds, "which lines never ran%s\n", api->is_gpu ? "; the emu and ptx backends tell" : "");
  if (api->is_gpu || !api->runs_cuda)
    text_add(&kinds,
             "races%s, missing fences and waits, and misaligned or stray accesses that leave the "
             "output right; the ptx backend finds those\n",
             api->is_race_checker ? " on global memory" : "");
  if (!api->is_gpu && api->runs_cuda)
    text_add(&kinds, "a missing fence between volatile or atomic accesses, unless it is the writer's and a "
                     "plain volatile load reads the data\n");
  if (!api->runs_cuda)
    text_add(
        &kinds,
        "the code that nvcc makes, and launches that a GPU would refuse; the ptx backend checks those\n");
  if (!api->is_gpu)
    text_add(&kinds, "capture in a graph, calls on several streams at once, and the hardware's own timing; "
                     "they need a GPU\n");
  return kinds;
}

static bool is_of(const remark *r, const group *g, bool is_line) {
  return r->of >= g->first && r->of < g->end && (r->status == TRIAL_OK) == is_line;
}

static const char *habits_of(const group *g) { return habit_names(g->sum.habits | g->who->promises); }

static void print_reach(const verdicts *v, const group *g, const char *unchecked) {
  const int64_t *largest = g->sum.found.largest;
  printf("%s (%s) passed %d cases, %d of them from the ladder and the search.\n", g->who->label,
         OPERATION_NAMES[g->who->variant->op], g->sum.score.verified, g->sum.found.verified);
  printf("  largest: n = %" PRId64 ", %" PRId64 " rows, %" PRId64 " segments\n", largest[0], largest[1],
         largest[2]);
  if (*habits_of(g))
    printf("  habits: %s\n", habits_of(g));
  if (g->sum.lines > 0)
    printf("  lines: %d of %d ran%s", g->sum.lines_run, g->sum.lines,
           g->sum.lines_run < g->sum.lines ? "; these never did:" : "");
  for (const remark *r = v->remarks; r < v->remarks + v->remark_count; ++r)
    if (is_of(r, g, true))
      printf(" %s", r->message);
  printf("%s  not checked:\n", g->sum.lines > 0 ? "\n" : "");
  for (const char *kind = unchecked; *kind; kind = strchr(kind, '\n') + 1)
    printf("    %.*s\n", (int)strcspn(kind, "\n"), kind);
  putchar('\n');
}

static void add_member(text *json, const char *separator, const char *name, const char *value) {
  text_add(json, "%s\"%s\": ", separator, name);
  text_add_json(json, value);
}

static void add_json(text *json, const verdicts *v, const group *g, const device *on, char *unchecked) {
  add_member(json, json->length ? ",\n  {" : "\n  {", "name", g->who->label);
  add_member(json, ", ", "op", OPERATION_NAMES[g->who->variant->op]);
  add_member(json, ", ", "backend", on->api->name);
  add_member(json, ", ", "habits", habits_of(g));
  const int64_t *largest = g->sum.found.largest;
  text_add(json,
           ", \"cases\": %d, \"largest_n\": %" PRId64 ", \"largest_rows\": %" PRId64
           ", \"largest_segments\": %" PRId64 ", \"lines\": %d,\n   \"unexecuted_lines\": [",
           g->sum.score.verified + g->sum.score.failed, largest[0], largest[1], largest[2], g->sum.lines);
  const char *separator = "";
  for (const remark *r = v->remarks; r < v->remarks + v->remark_count; ++r)
    if (is_of(r, g, true)) {
      text_add(json, "%s", separator);
      text_add_json(json, r->message);
      separator = ", ";
    }
  text_add(json, "],\n   \"unchecked\": [");
  for (const char *kind; (kind = strsep(&unchecked, "\n")) && *kind;) {
    text_add_json(json, kind);
    text_add(json, "%s", *unchecked ? ", " : "");
  }
  text_add(json, "],\n   \"failures\": [");
  separator = "{";
  for (const remark *r = v->remarks; r < v->remarks + v->remark_count; ++r)
    if (is_of(r, g, false)) {
      add_member(json, separator, "status", TRIAL_STATUS_NAMES[r->status]);
      add_member(json, ", ", "message", r->message);
      add_member(json, ", ", "replay", r->replay);
      text_add(json, "}");
      separator = ", {";
    }
  text_add(json, "]}");
}

static score print_scores(const plan *p, const outcome *own) {
  score total = {0};
  text lines = {0};
  text_add(&lines, "op\tvariant\tverified\tfailed\tnote\n");
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count;
         ++who, ++own) {
      const int verified = own->score.verified + own->found.verified;
      if (verified + own->score.failed + own->score.unsupported > 0)
        text_add(&lines, "%s\t%s\t%d\t%d\t%s\n", axis_name(AXIS_OP, who->variant->op), who->label, verified,
                 own->score.failed,
                 p->is_suite && own->score.timed_out ? "its suite stopped at the timeout" : "");
      total.verified += verified;
      total.failed += own->score.failed;
      total.unsupported += own->score.unsupported;
      total.left_out += own->score.left_out;
    }
  print_aligned(lines.chars);
  text_free(&lines);
  return total;
}

// Configs share most of their code with their variant, so they are described only when no default is.
static void print_suites(const plan *p) {
  bool has_default = false;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    has_default |= s->coverage.length > 0 && s->subjects.subjects[0].config == 0;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    if (s->coverage.length > 0 && (s->subjects.subjects[0].config == 0 || !has_default))
      printf("%s\n", s->coverage.chars);
}

int verdict_report(const verdicts *v, const plan *p, const device *on, double effort, const char *json) {
  group *groups = NULL;
  int count = 0;
  const outcome *own = v->outcomes;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count;
         ++who, ++own) {
      if (count == 0 || groups[count - 1].who->variant != who->variant)
        APPEND(groups, count, (group){who, own});
      add_to_group(&groups[count - 1], own);
    }
  print_suites(p);
  text entries = {0};
  for (const group *g = groups; g < groups + count; ++g) {
    text unchecked = unchecked_of(g, on, p->is_suite && effort > 0);
    if (p->is_suite && g->sum.score.failed == 0 && g->sum.score.verified > 0)
      print_reach(v, g, unchecked.chars);
    if (g->sum.score.failed + g->sum.score.verified > 0)
      add_json(&entries, v, g, on, unchecked.chars);
    text_free(&unchecked);
  }
  free(groups);
  const int status = conclude(print_scores(p, v->outcomes), false);
  if (json) {
    char *whole = formatted("{\"verdict\": \"%s\", \"variants\": [%s\n]}\n",
                            status == EXIT_VERIFIED ? "verified" : "failed", entries.chars);
    char *folder = formatted("%.*s.", (int)(basename(json) - json), json);
    write_file(folder, basename(json), whole);
    free(folder);
    free(whole);
  }
  text_free(&entries);
  return status;
}

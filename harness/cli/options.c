#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARDS = 100000 };

static const struct {
  const char *name, *help;
  bool is_flag;
} OPTIONS[OPTION_COUNT] = {
    {"backend", "auto, cuda, emu or ptx; auto takes the GPU if there is one [auto]"},
    {"arch", "the GPU that the ptx backend stands in for, from sm_75 to sm_120 [sm_90]"},
    {"load",
     "a shared object of your variants, a .py file of your peers, or FILE.py:FUNCTION; may be repeated"},
    {"out", "where to write"},
    {"quick", "run only a few of the cases", true},
    {"resume", "complete the run in --out, or else the latest unfinished one in results/", true},
    {"shard", "I/N: run only part I, from 1 to N, of the inputs; `sortlab join` unites the parts"},
    {"timeout", "seconds for one run of a variant; 0 for no limit [60, and more for large cases]"},
    {"fail-fast", "stop after the first case that fails", true},
    {"bare", "no guards, poison or probes, so that compute-sanitizer sees everything", true},
    {"nvtx", "end each case with one call inside the NVTX range \"sortlab\", for ncu or nsys", true},
    {"no-counters", "do not run ncu for the hardware counters", true},
    {"no-figures", "leave the drawing for `sortlab plot`", true},
    {"experiment", "plot: take the figures from this experiment; list: name the variants of its sweeps"},
    {"values", "a file of values for each --input; without it, values are indices"},
    {"flags", "partition: a file of bools or integers, non-zero to select"},
    {"threshold", "partition: select the keys below this number"},
    {"margin", "per cent within which two times are the same [2]"},
    {"markdown", "print Markdown, for a pull request", true},
    {"all", "with --markdown: every row, changed or not, however long that gets", true},
    {"variant", "V: only this variant; V=W: V of the first run against W of the second; may be repeated"},
    {"to", "the format to write: nvbench"},
    {"effort", "how much work the ladder and the search get; 0 runs the whole suite alone [1]"},
    {"json", "also write the verdict to this file, for a script"},
    {"for", "wrong or slow: the kind of input to look for"},
    {"seconds", "how long to look [60]"},
    {"like",
     "what a loaded FUNCTION replaces: numpy.sort, torch.sort, torch.argsort, torch.topk or custom_kernel"},
    {"allow", "FILE:LINE: a race there is reported, but fails nothing; may be repeated"},
};

static const char *const OVERRIDES[] = {"variant", "input",   "format", "column",
                                        "header",  "shuffle", "key",    NULL};

void print_options(unsigned taken) {
  for (option o = 0; o < OPTION_COUNT; ++o)
    if (taken >> o & 1)
      printf("  --%-14s%s\n", OPTIONS[o].name, OPTIONS[o].help);
  if (taken & TAKES(OVERRIDES)) {
    puts("  --variant       also run this variant, in every sweep of its operation");
    sweep_print_data_help();
    puts("  --key           the type of the keys in a raw or text --input; `user` runs every sweep on your "
         "key");
  }
  if (taken & TAKES(AXES)) {
    puts("\nAXES take lists and ranges, such as 8,40 or 2..128 or 2^16..2^28:4. Defaults are in brackets.");
    sweep_print_help();
  }
}

static _Noreturn void fail_unknown_option(unsigned taken, const char *name) {
  const char **names = NULL;
  int count = 0;
  for (option o = 0; o < OPTION_COUNT; ++o)
    if (taken >> o & 1)
      APPEND(names, count, formatted("--%s", OPTIONS[o].name));
  for (const char *const *known = taken & TAKES(AXES) ? sweep_options() : OVERRIDES;
       taken >> OPTION_AXES && *known; ++known)
    APPEND(names, count, formatted("--%s", *known));
  APPEND(names, count, NULL);
  fail_unknown((origin){0}, "option", name, names);
}

static void set_once(const char **field, const char *name, const char *value) {
  if (*field)
    fail("--%s is given twice", name);
  *field = value;
}

static double parse_amount(const char *name, const char *value, const char *unit) {
  char *end;
  const double amount = strtod(value, &end);
  if (end == value || (*end && strcmp(end, unit) != 0) || !(amount >= 0 && amount < 1e9))
    fail("bad value '%s' for --%s: expected a number from 0 up", value, name);
  return amount;
}

static shard parse_shard(const char *value) {
  shard s;
  int length = 0;
  if (sscanf(value, "%6d/%6d%n", &s.index, &s.count, &length) != 2 || value[length] || s.count < 1 ||
      s.count > MAX_SHARDS || s.index < 0 || s.index > s.count)
    fail("bad value '%s' for --shard: expected I/N, with I from 1 to N and N up to %d", value, MAX_SHARDS);
  s.index = s.index ? s.index : s.count; // so that counting from 0 covers the parts too
  return s;
}

static int parse_architecture(const char *value) {
  static const char *const known[] = {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120", NULL};
  if (find_name(known, value) < 0)
    fail_unknown((origin){0}, "--arch", value, known);
  return (int)strtol(value + strlen("sm_"), NULL, 10);
}

static const char *parse_place(const char *value) {
  const char *colon = strrchr(value, ':');
  if (!colon || colon == value || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] ||
      strchr(value, '\n'))
    fail("bad value '%s' for --allow: expected FILE:LINE, as in the report of the race", value);
  return value;
}

static void set_option(request *r, option o, const char *value) {
  static const char *const backends[] = {"auto", "cuda", "emu", "ptx", NULL};
  const char *name = OPTIONS[o].name;
  switch (o) {
  case OPTION_QUICK: r->quick = true; break;
  case OPTION_RESUME: r->resume = true; break;
  case OPTION_FAIL_FAST: r->fail_fast = true; break;
  case OPTION_BARE: r->worker.bare = true; break;
  case OPTION_NVTX: r->nvtx = true; break;
  case OPTION_NO_COUNTERS: r->no_counters = true; break;
  case OPTION_NO_FIGURES: r->no_figures = true; break;
  case OPTION_MARKDOWN: r->markdown = true; break;
  case OPTION_ALL: r->all = true; break;
  case OPTION_COMPARED: APPEND(r->compared.at, r->compared.count, value); break;
  case OPTION_TO: set_once(&r->to, name, value); break;
  case OPTION_JSON: set_once(&r->json, name, value); break;
  case OPTION_FOR: set_once(&r->sought, name, value); break;
  case OPTION_EFFORT: r->effort = parse_amount(name, value, ""); break;
  case OPTION_SECONDS: r->seconds = parse_amount(name, value, "s"); break;
  case OPTION_OUT: set_once(&r->out, name, value); break;
  case OPTION_EXPERIMENT: set_once(&r->experiment, name, value); break;
  case OPTION_FLAGS: set_once(&r->flags, name, value); break;
  case OPTION_THRESHOLD: set_once(&r->threshold, name, value); break;
  case OPTION_VALUES: APPEND(r->values.at, r->values.count, value); break;
  case OPTION_LOAD: APPEND(r->worker.loads.at, r->worker.loads.count, value); break;
  case OPTION_LIKE: set_once(&r->worker.like, name, value); break;
  case OPTION_ALLOW:
    APPEND(r->worker.allowed_races.at, r->worker.allowed_races.count, parse_place(value));
    break;
  case OPTION_ARCH: r->worker.architecture = parse_architecture(value); break;
  case OPTION_SHARD: r->shard = parse_shard(value); break;
  case OPTION_TIMEOUT: r->worker.timeout = parse_amount(name, value, "s"); break;
  case OPTION_MARGIN: r->margin = parse_amount(name, value, "%"); break;
  default:
    r->worker.backend =
        (backend_choice)axis_parse_one(&(axis_info){name, .names = backends}, value, (origin){0});
  }
}

int parse_option(request *r, unsigned taken, char *const *arguments) {
  const char *equals = strchr(*arguments, '=');
  char *spelled = formatted("%.*s", (int)strcspn(*arguments, "="), *arguments);
  const char *name = strncmp(spelled, "--", 2) == 0 ? spelled + 2 : "";
  option o = 0;
  while (o < OPTION_COUNT && !(taken >> o & 1 && strcmp(name, OPTIONS[o].name) == 0))
    ++o;
  const bool of_sweep = taken & TAKES(AXES) ? sweep_has_option(name)
                                            : taken & TAKES(OVERRIDES) && find_name(OVERRIDES, name) >= 0;
  if (o == OPTION_AXES && !of_sweep)
    fail_unknown_option(taken, spelled);

  const bool is_flag = o == OPTION_AXES ? strcmp(name, "shuffle") == 0 && !equals : OPTIONS[o].is_flag;
  const char *value = equals ? equals + 1 : is_flag ? "yes" : arguments[1];
  if (!value || (!equals && strncmp(value, "--", 2) == 0))
    fail("%s needs a value", spelled);
  if (is_flag && equals)
    fail("%s takes no value", spelled);
  if (o == OPTION_AXES)
    sweep_set(&r->sweep, name, value, (origin){0});
  else
    set_option(r, o, value);
  free(spelled);
  return is_flag || equals ? 1 : 2;
}

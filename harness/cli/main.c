// The command line: which commands there are, which options each takes, and their help.
#include "base/memory.h"
#include "cli/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum option {
  OPTION_BACKEND,
  OPTION_OUT,
  OPTION_QUICK,
  OPTION_NO_FIGURES,
  OPTION_EXPERIMENT,
  OPTION_INPUT,
  OPTION_VALUES,
  OPTION_FLAGS,
  OPTION_THRESHOLD,
  OPTION_COUNT,
  OPTION_AXES = OPTION_COUNT // stands for all the options of a sweep
} option;

#define TAKES(name) (1U << OPTION_##name)

static const struct {
  const char *name, *help;
} OPTIONS[OPTION_COUNT] = {
    {"backend", "auto, cuda or emu; auto takes the GPU if there is one [auto]"},
    {"out", "the folder to write to"},
    {"quick", "run only a few of the cases"},
    {"no-figures", "leave the drawing for `sortlab plot`"},
    {"experiment", "take the figures from this experiment, not from the run's own copy"},
    {"input", "a .npy file of keys, whose second dimension is n; twice for a merge"},
    {"values", "a .npy file of values for each --input; without it, values are indices"},
    {"flags", "partition: a .npy file of bools or integers, non-zero to select"},
    {"threshold", "partition: select the keys below this number"},
};

typedef struct command {
  const char *name;
  int (*act)(request *);
  unsigned options;
  const char *operand; // what the one argument without an option is, if there is one
  const char *usage, *summary, *examples;
} command;

static const command COMMANDS[] = {
    {"list", command_list, TAKES(BACKEND), NULL, "", "the variants, and what each declares",
     "  sortlab list\n"},
    {"verify", command_verify, TAKES(BACKEND) | TAKES(QUICK) | TAKES(AXES), NULL, "[AXES] [--quick]",
     "check only; without --n, the conformance suite",
     "  sortlab verify --variant warp_merge\n"
     "  sortlab verify --variant auto --key f32 --value index --n 2..128 --dist extremes\n"},
    {"run", command_run, TAKES(BACKEND) | TAKES(OUT) | TAKES(QUICK) | TAKES(AXES), NULL, "AXES [--out DIR]",
     "verify, count and time a sweep",
     "  sortlab run --variant warp_merge,block_radix@32x4 --key i64 --value index --n 40 --out "
     "results/n40\n"},
    {"experiment", command_experiment, TAKES(BACKEND) | TAKES(OUT) | TAKES(QUICK) | TAKES(NO_FIGURES),
     "an experiment's name or file", "NAME|FILE [--quick] [--out DIR]",
     "run an .ini file and draw its figures", "  sortlab experiment small_sizes --quick\n"},
    {"plot", command_plot, TAKES(OUT) | TAKES(EXPERIMENT), "the folder of a run", "DIR [--out DIR]",
     "draw the figures of a finished run", "  sortlab plot paper/data/small_sizes --out results/figures\n"},
    {"apply", command_apply,
     TAKES(BACKEND) | TAKES(OUT) | TAKES(INPUT) | TAKES(VALUES) | TAKES(FLAGS) | TAKES(THRESHOLD) |
         TAKES(AXES),
     NULL, "--input F.npy [AXES] --out DIR", "run one variant on your data, verified",
     "  sortlab apply --op sort --variant auto --input scores.npy --order desc --out sorted\n"},
};

static void print_overview(FILE *to) {
  fputs("sortlab checks, counts and times GPU sort, merge and partition kernels.\n\n", to);
  for (const command *c = COMMANDS; c < COMMANDS + COUNT_OF(COMMANDS); ++c)
    fprintf(to, "  sortlab %s %-*s%s\n", c->name, 44 - (int)strlen(c->name), c->usage, c->summary);
  fputs("\nExamples:\n", to);
  for (const command *c = COMMANDS; c < COMMANDS + COUNT_OF(COMMANDS); ++c)
    fputs(c->examples, to);
  fputs("\n`sortlab COMMAND --help` lists a command's options.\n"
        "Exit status: 0 all verified; 1 a variant failed; 2 bad usage or input.\n",
        to);
}

static void print_help(const command *c) {
  printf("sortlab %s %s\n  %s\n\nOptions:\n", c->name, c->usage, c->summary);
  for (option o = 0; o < OPTION_COUNT; ++o)
    if (c->options >> o & 1)
      printf("  --%-14s%s\n", OPTIONS[o].name, OPTIONS[o].help);
  if (c->options & TAKES(AXES)) {
    puts("\nAXES take lists and ranges, such as 8,40 or 2..128 or 2^16..2^28:4. Defaults are in brackets.");
    sweep_print_help();
  }
  printf("\nExamples:\n%s", c->examples);
}

static const command *find_command(const char *name) {
  const char *names[COUNT_OF(COMMANDS) + 1] = {0};
  for (int i = 0; i < COUNT_OF(COMMANDS); ++i)
    names[i] = COMMANDS[i].name;
  const int found = find_name(names, name);
  if (found < 0)
    fail_unknown((origin){0}, "command", name, names);
  return &COMMANDS[found];
}

static _Noreturn void fail_unknown_option(const command *c, const char *name) {
  const char **names = NULL;
  int count = 0;
  for (option o = 0; o < OPTION_COUNT; ++o)
    if (c->options >> o & 1)
      APPEND(names, count, formatted("--%s", OPTIONS[o].name));
  for (const char *const *known = sweep_options(); c->options & TAKES(AXES) && *known; ++known)
    APPEND(names, count, formatted("--%s", *known));
  APPEND(names, count, NULL);
  fail_unknown((origin){0}, "option", name, names);
}

static void add_path(paths *to, const char *name, const char *path) {
  if (to->count == COUNT_OF(to->at))
    fail("--%s is given more than twice", name);
  to->at[to->count++] = path;
}

static void set_once(const char **field, const char *name, const char *value) {
  if (*field)
    fail("--%s is given twice", name);
  *field = value;
}

static void set_option(request *r, option o, const char *value) {
  static const char *const backends[] = {"auto", "cuda", "emu", NULL};
  const char *name = OPTIONS[o].name;
  switch (o) {
  case OPTION_QUICK: r->quick = true; break;
  case OPTION_NO_FIGURES: r->no_figures = true; break;
  case OPTION_OUT: set_once(&r->out, name, value); break;
  case OPTION_EXPERIMENT: set_once(&r->experiment, name, value); break;
  case OPTION_FLAGS: set_once(&r->flags, name, value); break;
  case OPTION_THRESHOLD: set_once(&r->threshold, name, value); break;
  case OPTION_INPUT: add_path(&r->inputs, name, value); break;
  case OPTION_VALUES: add_path(&r->values, name, value); break;
  default:
    if (find_name(backends, value) < 0)
      fail_unknown((origin){0}, "--backend", value, backends);
    r->backend = (backend_choice)find_name(backends, value);
  }
}

// Reads one option, as --name VALUE or --name=VALUE, and returns how many arguments it took.
static int parse_option(request *r, const command *c, char *const *arguments) {
  const char *equals = strchr(*arguments, '=');
  char *spelled = formatted("%.*s", (int)strcspn(*arguments, "="), *arguments);
  const char *name = strncmp(spelled, "--", 2) == 0 ? spelled + 2 : "";
  option o = 0;
  while (o < OPTION_COUNT && strcmp(name, OPTIONS[o].name) != 0)
    ++o;
  if (!(c->options >> o & 1) || (o == OPTION_AXES && !sweep_has_option(name)))
    fail_unknown_option(c, spelled);

  const bool takes_value = o != OPTION_QUICK && o != OPTION_NO_FIGURES;
  const char *value = equals ? equals + 1 : arguments[1];
  if (takes_value && (!value || (!equals && strncmp(value, "--", 2) == 0)))
    fail("%s needs a value", spelled);
  if (!takes_value && equals)
    fail("%s takes no value", spelled);
  if (o == OPTION_AXES)
    sweep_set(&r->sweep, name, value, (origin){0});
  else
    set_option(r, o, value);
  free(spelled);
  return takes_value && !equals ? 2 : 1;
}

static bool asks_for_help(const char *argument) {
  return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return EXIT_BAD_INPUT;
  }
  if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
    if (argc > 2)
      print_help(find_command(argv[2]));
    else
      print_overview(stdout);
    return EXIT_SUCCESS;
  }
  const command *c = find_command(argv[1]);
  for (int i = 2; i < argc; ++i)
    if (asks_for_help(argv[i])) {
      print_help(c);
      return EXIT_SUCCESS;
    }

  request r = {.arguments = argv + 1, .sweep.name = copy_string(c->name)};
  for (int i = 2; i < argc;)
    if (argv[i][0] == '-')
      i += parse_option(&r, c, argv + i);
    else if (c->operand && !r.operand)
      r.operand = argv[i++];
    else
      fail("unexpected argument '%s'; usage: sortlab %s %s", argv[i], c->name, c->usage);
  if (c->operand && !r.operand)
    fail("sortlab %s needs %s", c->name, c->operand);
  const int status = c->act(&r);
  sweep_free(&r.sweep);
  return status;
}

// The command line: which commands there are, which options each takes, and their help.
#include "backends/plugins.h"
#include "base/home.h"
#include "cli/options.h"
#include "run/functions.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUNS_VARIANTS                                                                                        \
  (TAKES(BACKEND) | TAKES(ARCH) | TAKES(LOAD) | TAKES(TIMEOUT) | TAKES(LIKE) | TAKES(ALLOW))
#define RECORDS (RUNS_VARIANTS | TAKES(OUT) | TAKES(QUICK) | TAKES(RESUME) | TAKES(SHARD))

typedef struct command {
  const char *name;
  int (*act)(request *);
  unsigned options;
  struct {
    const char *what;
    int fewest, most;
  } operands; // the arguments without an option
  const char *usage, *summary, *examples;
} command;

static const command COMMANDS[] = {
    {"list",
     command_list,
     TAKES(BACKEND) | TAKES(ARCH) | TAKES(LOAD) | TAKES(EXPERIMENT),
     {0},
     "",
     "the variants, and what each declares",
     "  sortlab list\n"},
    {"verify",
     command_verify,
     RUNS_VARIANTS | TAKES(QUICK) | TAKES(FAIL_FAST) | TAKES(BARE) | TAKES(NVTX) | TAKES(EFFORT) |
         TAKES(JSON) | TAKES(AXES),
     {0},
     "[AXES] [--quick]",
     "check only; without --n, the suite and a search",
     "  sortlab verify --variant warp_merge\n"
     "  sortlab verify --variant auto --key f32 --value index --n 2..128 --dist extremes\n"
     "  sortlab verify --load mine.py:my_sort --like torch.sort\n"},
    {"hunt",
     command_hunt,
     RUNS_VARIANTS | TAKES(FOR) | TAKES(SECONDS) | TAKES(OUT) | TAKES(AXES),
     {0},
     "--variant V --for wrong|slow --out DIR",
     "search for a bad input, for a given time",
     "  sortlab hunt --op top_k --variant auto --for slow --baseline full_sort --out results/slow\n"},
    {"run",
     command_run,
     RECORDS | TAKES(AXES),
     {0},
     "AXES [--out DIR]",
     "verify, count and time a sweep",
     "  sortlab run --variant warp_merge,block_radix@32x4 --key i64 --value index --n 40 --out results/n40\n"
     "  sortlab run --variant auto,cub_radix --input books_200M_uint32 --shuffle\n"},
    {"profile",
     command_profile,
     RUNS_VARIANTS | TAKES(OUT) | TAKES(NO_FIGURES) | TAKES(NO_COUNTERS) | TAKES(AXES),
     {0},
     "AXES [--out DIR]",
     "verify, then measure each kernel",
     "  sortlab profile --variant auto,cub_radix --n 2^24\n"
     "  sortlab profile --backend ptx --variant block_radix --n 1024 --rows 8\n"},
    {"experiment",
     command_experiment,
     RECORDS | TAKES(NO_FIGURES) | TAKES(OVERRIDES),
     {"an experiment's name or file", 1, 1},
     "NAME|FILE [--quick] [--out DIR]",
     "run an .ini file and draw its figures",
     "  sortlab experiment small_sizes --quick\n"},
    {"compare",
     command_compare,
     TAKES(MARGIN) | TAKES(MARKDOWN) | TAKES(ALL) | TAKES(COMPARED),
     {"the folders of two runs: before, then after", 2, 2},
     "DIR DIR [--markdown]",
     "before against after",
     "  sortlab compare results/before results/after\n"
     "  sortlab compare results/n40 results/n40 --variant block_radix@32x4=warp_merge --markdown\n"},
    {"export",
     command_export,
     TAKES(TO) | TAKES(OUT),
     {"the folder of a run", 1, 1},
     "DIR --to nvbench --out FILE",
     "write a run's times for NVBench's scripts",
     "  sortlab export results/after --to nvbench --out after.json\n"},
    {"plot",
     command_plot,
     TAKES(OUT) | TAKES(EXPERIMENT),
     {"the folder of a run", 1, INT_MAX},
     "DIR... [--out DIR]",
     "draw the figures of one run, or of several together",
     "  sortlab plot paper/data/small_sizes --out results/figures\n"},
    {"report",
     command_report,
     TAKES(OUT),
     {"the folder of a run", 1, INT_MAX},
     "DIR... --out FILE.html",
     "write one page on which to explore the runs",
     "  sortlab report results/before results/after --out report.html\n"},
    {"join",
     command_join,
     TAKES(OUT) | TAKES(NO_FIGURES),
     {"the folders of the shards", 1, INT_MAX},
     "DIR... --out DIR",
     "unite the shards of a run",
     "  sortlab join results/shard-* --out results/whole\n"},
    {"publish",
     command_publish,
     TAKES(OUT),
     {"the folder of a run", 1, 1},
     "DIR [--out DIR]",
     "copy a verified GPU run into paper/data",
     "  sortlab publish results/merge-20270101-120000\n"},
    {"tune",
     command_tune,
     TAKES(OUT),
     {"the folder of a run", 1, 1},
     "DIR [--out DIR]",
     "write the tables that auto reads; `make tune` does it all",
     "  sortlab tune results/tune-20270101-120000\n"},
    {"apply",
     command_apply,
     RUNS_VARIANTS | TAKES(OUT) | TAKES(VALUES) | TAKES(FLAGS) | TAKES(THRESHOLD) | TAKES(AXES),
     {0},
     "--input FILE [AXES] --out DIR",
     "run one variant on your data, verified",
     "  sortlab apply --op sort --variant auto --input scores.npy --order desc --out sorted\n"
     "  sortlab apply --op order_by --input t.csv --order-by city,price:desc:nulls_first --out ordered\n"},
};

static void print_overview(FILE *to) {
  fputs("sortlab checks, counts and times GPU sort, top-k, merge, partition and order-by kernels.\n\n", to);
  for (const command *c = COMMANDS; c < COMMANDS + COUNT_OF(COMMANDS); ++c)
    fprintf(to, "  sortlab %s %-*s%s\n", c->name, 44 - (int)strlen(c->name), c->usage, c->summary);
  fputs("\nExamples:\n", to);
  for (const command *c = COMMANDS; c < COMMANDS + COUNT_OF(COMMANDS); ++c)
    fputs(c->examples, to);
  fputs("\n`sortlab COMMAND --help` lists a command's options.\n"
        "Exit status: 0 all verified; 1 a variant failed, or compare found a regression; 2 bad usage or "
        "input.\n",
        to);
}

static void print_help(const command *c) {
  printf("sortlab %s %s\n  %s\n\nOptions:\n", c->name, c->usage, c->summary);
  print_options(c->options);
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

static bool asks_for_help(const char *argument) {
  return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int dispatch(int argc, char **argv) {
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

  request r = {.worker = {.arguments = argv + 1, .timeout = -1},
               .sweep.name = copy_string(c->name),
               .margin = -1,
               .effort = -1,
               .seconds = -1};
  for (int i = 2; i < argc;)
    if (argv[i][0] == '-')
      i += parse_option(&r, c->options, argv + i);
    else if (r.operands.count < c->operands.most)
      APPEND(r.operands.at, r.operands.count, argv[i++]);
    else
      fail("unexpected argument '%s'; usage: sortlab %s %s", argv[i], c->name, c->usage);
  if (r.operands.count < c->operands.fewest)
    fail("sortlab %s needs %s", c->name, c->operands.what);
  prepare_functions(&r.worker, &r.sweep, c->act == command_run || c->act == command_profile);
  const int status = c->act(&r);
  sweep_free(&r.sweep);
  free(r.operands.at);
  free(r.values.at);
  free(r.worker.loads.at);
  free(r.worker.allowed_races.at);
  free(r.compared.at);
  return status;
}

// python/host/host.py enters here, with a way to load Python peers.
int sortlab_main(int argc, char **argv, script_loader loader) {
  load_script = loader;
  program_arguments = argv;
  // A Python peer may call setlocale, and results must keep their decimal points.
  if (loader)
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
  signal(SIGXFSZ, SIG_IGN); // a file that may not grow is then an error like a full disk
  const int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    fail("cannot write to standard output: %s", strerror(errno));
  return status;
}

int main(int argc, char **argv) { return sortlab_main(argc, argv, NULL); }

// Handing a run and its figure sections to plots/.
#include "base/files.h"
#include "cli/request.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_program(char *const *arguments) {
  pid_t child;
  int status = 0;
  fflush(stdout);
  const int error = posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ);
  if (error)
    fprintf(stderr, "sortlab: cannot run %s: %s\n", arguments[0], strerror(error));
  return !error && waitpid(child, &status, 0) == child && status == 0;
}

bool draw_figures(const experiment *e, const char *run, const char *out) {
  char *folder = out ? copy_string(out) : formatted("%s/figures", run);
  text json = {0};
  text_add(&json, "[");
  for (int i = 0; i < e->figure_count; ++i) {
    text_add(&json, "%s\n  ", i ? "," : "");
    figure_add_json(&json, &e->figures[i]);
  }
  text_add(&json, "\n]\n");
  make_folders(folder);
  write_file(folder, "figures.json", json.chars);

  char *script = formatted("%s/plots/draw", home_folder());
  const bool drawn = run_program((char *[]){script, (char *)run, folder, NULL});
  free(script);
  free(folder);
  text_free(&json);
  return drawn;
}

int command_plot(request *r) {
  char *results = formatted("%s/results.csv", r->operand), *own = formatted("%s/experiment.ini", r->operand);
  if (!path_exists(results))
    fail("'%s' is not a run: it has no results.csv", r->operand);
  if (!r->experiment && !path_exists(own))
    fail("'%s' was not made by an experiment; name one whose figures to draw with --experiment", r->operand);
  experiment e = experiment_load(r->experiment ? r->experiment : own);
  if (e.figure_count == 0)
    fail("'%s' has no [figure] section", e.path);
  const bool drawn = draw_figures(&e, r->operand, r->out);
  experiment_free(&e);
  free(results);
  free(own);
  return drawn ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

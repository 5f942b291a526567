// The commands that work on runs which are already on disk.
#include "base/home.h"
#include "cli/request.h"
#include "experiment/drawing.h"
#include "report/nvbench.h"
#include "report/page.h"
#include "report/summary.h"
#include "report/tuned_table.h"
#include "store/recorded_runs.h"
#include "store/shards.h"

#include <stdlib.h>

int command_plot(request *r) {
  const char *first = r->operands.at[0];
  for (int i = 0; i < r->operands.count; ++i)
    if (!file_exists(r->operands.at[i], "results.csv"))
      fail("'%s' is not a run: it has no results.csv", r->operands.at[i]);
  if (r->operands.count > 1 && !r->out)
    fail("figures of several runs belong to none of them, so they need --out");
  if (!r->experiment && !file_exists(first, "experiment.ini"))
    fail("'%s' was not made by an experiment; name one whose figures to draw with --experiment", first);
  char *own = formatted("%s/experiment.ini", first);
  experiment e = experiment_load(r->experiment ? r->experiment : own);
  if (e.figure_count == 0)
    fail("'%s' has no [figure] section", e.path);
  const bool drawn = draw_figures(&e, r->operands, r->out);
  experiment_free(&e);
  free(own);
  return drawn ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

int command_report(request *r) {
  if (!r->out || !(has_extension(r->out, ".html") || has_extension(r->out, ".htm")))
    fail("sortlab report needs --out FILE.html");
  return page_write(r->operands, r->out) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

int command_export(request *r) {
  static const char *const formats[] = {"nvbench", NULL};
  if (!r->to || !r->out)
    fail("sortlab export needs --to nvbench and --out FILE.json");
  if (find_name(formats, r->to) < 0)
    fail_unknown((origin){0}, "--to", r->to, formats);
  nvbench_export(r->operands.at[0], r->out);
  return EXIT_SUCCESS;
}

int command_join(request *r) {
  if (!r->out)
    fail("join needs --out, the folder to write to");
  require_unused_folder(r->out);
  char *source = formatted("%s/experiment.ini", shards_join(r->operands, r->out));
  experiment e = path_exists(source) ? experiment_load(source) : (experiment){0};
  if (e.source)
    experiment_save(&e, r->out);
  const int status = summarise_run(r->out, false);
  draw_or_advise(&e, r->out, r->no_figures);
  if (e.source && !r->no_figures)
    page_write_or_advise(r->out);
  experiment_free(&e);
  free(source);
  return status;
}

static char *out_or_in_home(const request *r, const char *folder) {
  return r->out ? copy_string(r->out) : formatted("%s/%s", home_folder(), folder);
}

int command_publish(request *r) {
  char *data = out_or_in_home(r, "paper/data");
  publish_run(r->operands.at[0], data);
  free(data);
  return EXIT_SUCCESS;
}

int command_tune(request *r) {
  char *folder = out_or_in_home(r, "algos");
  tuned_table_update(r->operands.at[0], folder);
  free(folder);
  return EXIT_SUCCESS;
}

// Handing runs and their figure sections to plots/.
#include "base/home.h"
#include "cli/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A figure may replace its own files from an earlier drawing, but no other file of that name.
static void require_own_tables(const experiment *e, const char *folder) {
  char *path = formatted("%s/figures.json", folder);
  file_view earlier = path_exists(path) ? file_open(path, SIZE_MAX) : (file_view){.at = ""};
  for (const figure *f = e->figures; f < e->figures + e->figure_count; ++f) {
    static const char *const extensions[] = {"csv", "tex", "md"};
    char *entry = formatted("{\"name\": \"%s\"", f->name);
    for (int i = 0; i < (figure_is_table(f) ? COUNT_OF(extensions) : 1); ++i) {
      char *name = formatted("%s.%s", f->name, extensions[i]);
      if (file_exists(folder, name) && !memmem(earlier.at, earlier.bytes, entry, strlen(entry)))
        fail("the figure '%s' would overwrite '%s/%s'; name another folder with --out", f->name, folder,
             name);
      free(name);
    }
    free(entry);
  }
  file_close(&earlier);
  free(path);
}

bool draw_figures(const experiment *e, paths runs, const char *out) {
  char *folder = out ? copy_string(out) : formatted("%s/figures", runs.at[0]);
  require_own_tables(e, folder);
  text json = {0};
  text_add(&json, "[");
  for (int i = 0; i < e->figure_count; ++i) {
    text_add(&json, "%s\n  ", i ? "," : "");
    figure_add_json(&json, &e->figures[i]);
  }
  text_add(&json, "\n]\n");
  make_folders(folder);
  write_file(folder, "figures.json", json.chars);

  char **arguments = allocate_zeroed((size_t)runs.count + 3, sizeof(char *));
  arguments[0] = formatted("%s/plots/draw", home_folder());
  arguments[1] = folder;
  for (int i = 0; i < runs.count; ++i)
    arguments[2 + i] = (char *)runs.at[i];
  const bool drawn = run_program(arguments);
  free(arguments[0]);
  free(arguments);
  free(folder);
  text_free(&json);
  return drawn;
}

void draw_or_advise(const request *r, const experiment *e, const char *run) {
  if (e->figure_count == 0 || (!r->no_figures && draw_figures(e, (paths){&run, 1}, NULL)))
    return;
  text quoted = {0};
  text_add_shell(&quoted, run);
  printf("no figures were drawn, and the results are kept; draw them later with: %s%s\n",
         file_exists(home_folder(), "Makefile") ? "make figures RUN=" : "sortlab plot ", quoted.chars);
  text_free(&quoted);
}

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

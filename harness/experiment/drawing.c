#include "experiment/drawing.h"

#include "base/fail.h"
#include "base/home.h"
#include "base/text.h"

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

void draw_or_advise(const experiment *e, const char *run, bool only_advise) {
  if (e->figure_count == 0 || (!only_advise && draw_figures(e, (paths){&run, 1}, NULL)))
    return;
  text quoted = {0};
  text_add_shell(&quoted, run);
  printf("no figures were drawn, and the results are kept; draw them later with: %s%s\n",
         file_exists(home_folder(), "Makefile") ? "make figures RUN=" : "sortlab plot ", quoted.chars);
  text_free(&quoted);
}

// Writing a run in the format of another tool.
#include "cli/request.h"
#include "results/nvbench.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_own_file(const char *path) {
  if (!path_exists(path))
    return;
  file_view file = file_open(path, SIZE_MAX);
  const size_t opening = strlen(NVBENCH_OPENING);
  if (file.bytes > 0 && (file.bytes < opening || memcmp(file.at, NVBENCH_OPENING, opening) != 0))
    fail("'%s' exists, and is not an earlier export; name another file with --out", path);
  file_close(&file);
}

int command_export(request *r) {
  static const char *const formats[] = {"nvbench", NULL};
  if (!r->to || !r->out)
    fail("sortlab export needs --to nvbench and --out FILE.json");
  if (find_name(formats, r->to) < 0)
    fail_unknown((origin){0}, "--to", r->to, formats);
  stored_run run = stored_run_read(r->operands.at[0]);
  if (!stored_run_is_complete(&run))
    note("warning: '%s' is unfinished", run.path);
  text json = nvbench_json(&run);
  require_own_file(r->out);
  char *for_folder = copy_string(r->out), *for_name = copy_string(r->out);
  const char *folder = dirname(for_folder);
  make_folders(folder);
  write_file(folder, basename(for_name), json.chars);
  printf("wrote %s\n", r->out);
  free(for_folder);
  free(for_name);
  text_free(&json);
  stored_run_free(&run);
  return EXIT_SUCCESS;
}

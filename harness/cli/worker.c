// Starting the process in which variants run.
#include "backends/plugins.h"
#include "base/home.h"
#include "check/watch.h"
#include "cli/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The files of the Python peers that come with sortlab and that the sweeps name.
static paths named_scripts(const sweep *sweeps, int count) {
  static const char *const shipped[] = {"torch_sort", "torch_topk", NULL};
  bool named[COUNT_OF(shipped)] = {0};
  paths files = {0};
  for (const sweep *s = sweeps; s < sweeps + count; ++s)
    for (int i = 0; i <= s->variant_count; ++i) {
      const char *name = i < s->variant_count ? s->variants[i].name : s->baseline.name;
      const int found = name ? find_name(shipped, name) : -1;
      if (found >= 0 && !named[found])
        APPEND(files.at, files.count, formatted("%s/python/%s.py", home_folder(), shipped[found]));
      named[found >= 0 ? found : COUNT_OF(shipped) - 1] = true;
    }
  return files;
}

// Runs the same command again in a Python process, which loads the harness as a library. Returns if it
// cannot.
static void move_into_python(const request *r) {
  const char **arguments = NULL, *python = getenv("PYTHON");
  int count = 0;
  APPEND(arguments, count, python && *python ? python : "python3");
  APPEND(arguments, count, "-uB");
  APPEND(arguments, count, formatted("%s/python/host.py", home_folder()));
  APPEND(arguments, count, formatted("%s/libsortlab_harness.so", program_folder()));
  for (int i = 0; i == 0 || r->arguments[i - 1]; ++i)
    APPEND(arguments, count, r->arguments[i]);
  setenv("SORTLAB_PROGRAM", program_path(), 1);
  execvp(arguments[0], (char *const *)arguments);
  note("cannot run %s for the Python peers: %s", arguments[0], strerror(errno));
  unsetenv("SORTLAB_PROGRAM");
  free((void *)arguments[2]);
  free((void *)arguments[3]);
  free(arguments);
}

static bool is_loaded_already(const request *r, const char *path) {
  for (int i = 0; i < r->loads.count; ++i)
    if (strcmp(basename(r->loads.at[i]), basename(path)) == 0)
      return true;
  return false;
}

device start_worker(const request *r, const sweep *sweeps, int count, const char *advice, const bool *quiet) {
  const bool may_have_gpu = r->backend <= BACKEND_CUDA && file_exists(program_folder(), "libsortlab_cuda.so");
  const paths scripts = named_scripts(sweeps, may_have_gpu ? count : 0);
  bool needs_python = false;
  for (int i = 0; i < r->loads.count; ++i)
    needs_python |= is_script(r->loads.at[i]);
  if (!load_script && (needs_python || scripts.count > 0))
    move_into_python(r);
  if (!load_script && needs_python)
    fail("--load of a .py file needs Python 3; set PYTHON to its path");

  supervise(advice);
  mute_notes(quiet && *quiet);
  device on = device_open(r->backend, r->bare, r->architecture);
  on.timeout = r->timeout;
  for (int i = 0; i < r->loads.count; ++i)
    device_load(&on, r->loads.at[i]);
  for (int i = 0; i < scripts.count; ++i) {
    if (load_script && on.api->is_gpu && !is_loaded_already(r, scripts.at[i]))
      device_load_if_possible(&on, scripts.at[i]);
    free((void *)scripts.at[i]);
  }
  free(scripts.at);
  return on;
}

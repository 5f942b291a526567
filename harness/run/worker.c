#include "run/worker.h"

#include "backends/plugins.h"
#include "base/fail.h"
#include "base/home.h"
#include "base/text.h"
#include "check/comparator.h"
#include "check/watch.h"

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
        APPEND(files.at, files.count, formatted("%s/python/peers/%s.py", home_folder(), shipped[found]));
      named[found >= 0 ? found : COUNT_OF(shipped) - 1] = true;
    }
  return files;
}

// Runs the same command again in a Python process, which loads the harness as a library. Returns if it
// cannot.
static void move_into_python(const worker_options *options) {
  const char **arguments = NULL, *python = getenv("PYTHON");
  int count = 0;
  APPEND(arguments, count, python && *python ? python : "python3");
  APPEND(arguments, count, "-uB");
  APPEND(arguments, count, formatted("%s/python/host/host.py", home_folder()));
  APPEND(arguments, count, formatted("%s/libsortlab_harness.so", program_folder()));
  for (int i = 0; i == 0 || options->arguments[i - 1]; ++i)
    APPEND(arguments, count, options->arguments[i]);
  const char *searched = getenv("PYTHONPATH");
  char *with_package =
      formatted("%s/python%s%s", home_folder(), searched && *searched ? ":" : "", searched ? searched : "");
  setenv("PYTHONPATH", with_package, 1);
  free(with_package);
  setenv("SORTLAB_PROGRAM", program_path(), 1);
  execvp(arguments[0], (char *const *)arguments);
  note("cannot run %s for the Python peers: %s", arguments[0], strerror(errno));
  unsetenv("SORTLAB_PROGRAM");
  free((void *)arguments[2]);
  free((void *)arguments[3]);
  free(arguments);
}

static bool is_loaded_already(const worker_options *options, const char *path) {
  for (int i = 0; i < options->loads.count; ++i)
    if (strcmp(basename(options->loads.at[i]), basename(path)) == 0)
      return true;
  return false;
}

// `--key user` without a plugin means the one that `make KEY=FILE` built. A plugin's key is the default.
static void settle_user_key(device *on, sweep *sweeps, int count) {
  for (sweep *s = sweeps; s < sweeps + count && !user_key; ++s)
    if (sweep_has_user_key(s)) {
      char *path = formatted("%s/key/%s.so", program_folder(), on->api->name);
      if (!path_exists(path))
        fail(
            "--key user needs variants that were built for a key: run `make %s KEY=FILE`, or --load a plugin "
            "that was built with KEY=FILE",
            on->api->name);
      device_load(on, path);
      free(path);
    }
  if (!user_key)
    return;
  note("key: user, of %d bytes, from '%s'", user_key->bytes, user_key->file);
  require_usable_comparator();
  for (sweep *s = sweeps; s < sweeps + count; ++s)
    if (s->axes[AXIS_KEY].count == 0)
      sweep_take_user_key(s);
}

device start_worker(const worker_options *options, sweep *sweeps, int count, const char *advice,
                    const bool *quiet) {
  const bool may_have_gpu =
      options->backend <= BACKEND_CUDA && file_exists(program_folder(), "libsortlab_cuda.so");
  const paths scripts = named_scripts(sweeps, may_have_gpu ? count : 0);
  bool needs_python = false;
  for (int i = 0; i < options->loads.count; ++i)
    needs_python |= is_script(options->loads.at[i]);
  if (!load_script && (needs_python || scripts.count > 0))
    move_into_python(options);
  if (!load_script && needs_python)
    fail("--load of a .py file needs Python 3; set PYTHON to its path");

  supervise(advice);
  mute_notes(quiet && *quiet);
  device on = device_open(options->backend, options->bare, options->architecture);
  on.timeout = options->timeout;
  on.allowed_races = options->allowed_races;
  on.loads = options->loads;
  on.like = options->like;
  for (int i = 0; i < options->loads.count; ++i)
    device_load(&on, options->loads.at[i]);
  for (int i = 0; i < scripts.count; ++i) {
    if (load_script && on.api->is_gpu && !is_loaded_already(options, scripts.at[i]))
      device_load_if_possible(&on, scripts.at[i]);
    free((void *)scripts.at[i]);
  }
  free(scripts.at);
  settle_user_key(&on, sweeps, count);
  return on;
}

#include "base/home.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *program_path(void) {
  static char path[PATH_MAX];
  const char *hosted = getenv("SORTLAB_PROGRAM");
  if (!path[0] && !realpath(hosted ? hosted : "/proc/self/exe", path))
    fail("cannot find the sortlab executable: %s", strerror(errno));
  return path;
}

const char *program_folder(void) {
  static char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s", program_path());
  *strrchr(folder, '/') = '\0';
  return folder;
}

const char *home_folder(void) {
  static const char *const places[] = {"", "/share/sortlab"};
  static char folder[PATH_MAX + 32];
  const char *chosen = getenv("SORTLAB_HOME");
  if (chosen)
    return chosen;
  const char *path = program_path();
  for (int length = (int)strlen(program_folder()); length >= 0; --length)
    for (int i = 0; path[length] == '/' && i < COUNT_OF(places); ++i) {
      snprintf(folder, sizeof folder, "%.*s%s", length, path, places[i]);
      if (file_exists(folder, "plots/draw"))
        return folder;
    }
  fail("cannot find experiments/ and plots/ above %s; set SORTLAB_HOME to their folder", program_folder());
}

bool run_program(char *const *arguments) {
  pid_t child;
  int status = 0;
  fflush(stdout);
  const int error = posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ);
  if (error)
    fprintf(stderr, "sortlab: cannot run %s: %s\n", arguments[0], strerror(error));
  return !error && waitpid(child, &status, 0) == child && status == 0;
}

char *const *program_arguments;

void finish_build_and_restart(const char *backend, const char *names) {
  char *settings = formatted("%s/settings.mk", program_folder());
  // The lock lets commands that were started together build in turn.
  char *script =
      "MAKEFLAGS= MAKELEVEL= LACKING=$3 flock \"$0\" make -C \"$1\" -f \"$0\" -f Makefile \"$2\" >&2";
  // If make succeeds and the variant is still lacking, a second restart would fare no better.
  const char *built_before = getenv("SORTLAB_JUST_BUILT");
  const bool is_repeat = built_before && strcmp(built_before, names) == 0;
  setenv("SORTLAB_JUST_BUILT", names, 1);
  if (!is_repeat && file_exists(program_folder(), "settings.mk") &&
      run_program((char *[]){"sh", "-c", script, settings, (char *)home_folder(), (char *)backend,
                             (char *)names, NULL}))
    execv(program_path(), program_arguments);
  fail("cannot build %s; run `make %s`", names, backend);
}

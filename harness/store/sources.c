#include "store/sources.h"

#include "backends/plugins.h"
#include "base/fail.h"
#include "base/home.h"
#include "base/text.h"
#include "data/user_key.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

// Frees `path`.
static void keep(const char *folder, char *path) {
  char *target = formatted("%s/sources/", folder);
  if (path_exists(path)) {
    make_folders(target);
    if (!run_program((char *[]){"cp", "-RL", "--", path, target, NULL}))
      note("warning: the run does not keep '%s'", path);
  }
  free(target);
  free(path);
}

// variant.mk builds NAME.BACKEND.so from NAME.cu and the headers beside it.
static void keep_plugin_sources(const char *folder, const char *plugin) {
  const char *name = basename(plugin);
  char *home = formatted("%s%.*s", *plugin == '/' ? "" : "./", (int)(name - plugin), plugin);
  char *source = formatted("%.*s.cu", (int)strcspn(name, "."), name);
  DIR *files = file_exists(home, source) ? opendir(home) : NULL;
  for (const struct dirent *file; files && (file = readdir(files));)
    if (strcmp(file->d_name, source) == 0 || has_extension(file->d_name, ".cuh"))
      keep(folder, formatted("%s%s", home, file->d_name));
  if (files)
    closedir(files);
  free(source);
  free(home);
}

void sources_keep(const char *folder, paths loads) {
  if (file_exists(folder, "sources"))
    return;
  keep(folder, formatted("%s/uncommitted/.", program_folder()));
  if (user_key)
    keep(folder, copy_string(user_key->file));
  for (int i = 0; i < loads.count; ++i) {
    const char *load = loads.at[i], *function = function_in(load);
    if (is_script(load))
      keep(folder, formatted("%.*s", (int)(function ? function - 1 - load : (long)strlen(load)), load));
    else
      keep_plugin_sources(folder, load);
  }
}

void sources_copy(const char *folder, const char *run) { keep(folder, formatted("%s/sources/.", run)); }

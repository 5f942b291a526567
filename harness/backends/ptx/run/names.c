#include "backends/ptx/run/names.h"

#include "backends/code/demangle.h"

#include <stdio.h>
#include <stdlib.h>

char *name_with_arguments(token mangled) { return readable_name(mangled.at, mangled.length, true); }

const char *short_name(token mangled) {
  static char name[100];
  char *whole = readable_name(mangled.at, mangled.length, false);
  snprintf(name, sizeof name, "%s", whole);
  free(whole);
  return name;
}

const char *shared_array_name(token mangled) {
  static char name[128];
  snprintf(name, sizeof name, "the shared array %s", short_name(mangled));
  return name;
}

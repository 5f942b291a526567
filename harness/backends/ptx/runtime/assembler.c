#include "backends/ptx/runtime/assembler.h"

#include "backends/code/cubin.h"
#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Line numbers would only cost time.
static void add_without_lines(text *to, const char *start, const char *end) {
  for (const char *next; start < end; start = next) {
    next = strchrnul(start, '\n');
    next = next < end ? next + 1 : end;
    if (!token_is(cursor_at(start).next, ".loc") && !token_is(cursor_at(start).next, ".file"))
      text_add(to, "%.*s", (int)(next - start), start);
  }
}

// The module less its other kernels, of which there may be hundreds.
static text alone(const module *m, const definition *kernel) {
  text ptx = {0};
  add_without_lines(&ptx, m->text, m->definitions[0].start);
  for (const definition *d = m->definitions; d < m->definitions + m->definition_count; ++d)
    if (d == kernel || !d->is_kernel)
      add_without_lines(&ptx, d->start, d->end);
  return ptx;
}

static int number_before(const char *line, const char *words) {
  const char *start = strstr(line, words);
  while (start && start > line && start[-1] >= '0' && start[-1] <= '9')
    --start;
  return start ? (int)strtol(start, NULL, 10) : 0;
}

static bool run_ptxas(const char *folder, int architecture, assembly *found, text *output) {
  text command = {0};
  text_add_shell(&command, path_exists(PTXAS) ? PTXAS : "ptxas");
  text_add(&command, " -v -arch=sm_%d -o ", architecture);
  text_add_shell(&command, folder);
  text_add(&command, "/kernel.cubin ");
  text_add_shell(&command, folder);
  text_add(&command, "/kernel.ptx 2>&1");
  FILE *lines = popen(command.chars, "r");
  text_free(&command);
  for (char line[1024]; lines && fgets(line, sizeof line, lines);) {
    found->registers += number_before(line, " registers");
    found->spill_bytes += number_before(line, " bytes spill stores");
    text_add(output, "%s", line);
  }
  return lines && pclose(lines) == 0;
}

assembly assemble(const module *m, const definition *kernel, int architecture) {
  static bool has_complained;
  char *folder = temporary_folder("ptxas");
  char *source = formatted("%s/kernel.ptx", folder), *cubin = formatted("%s/kernel.cubin", folder);
  text ptx = alone(m, kernel), output = {0};
  write_file(folder, "kernel.ptx", ptx.chars);
  assembly found = {0};
  if (run_ptxas(folder, architecture, &found, &output)) {
    found.digest = cubin_digest(cubin, NULL);
  } else {
    found = (assembly){0};
    if (!has_complained)
      note("warning: ptxas failed, so registers and machine code are unknown: %.300s",
           output.chars ? trim(output.chars) : "");
    has_complained = true;
  }
  unlink(source);
  unlink(cubin);
  rmdir(folder);
  text_free(&ptx);
  text_free(&output);
  free(source);
  free(cubin);
  free(folder);
  return found;
}

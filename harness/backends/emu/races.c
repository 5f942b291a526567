#include "backends/emu/races.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void find_source_line(const void *code, char *line, int length) {
  Dl_info library;
  char command[96], frame[512];
  snprintf(line, (size_t)length, "an unknown line");
  if (!dladdr(code, &library) || setenv("SORTLAB_LIBRARY", library.dli_fname, 1) != 0)
    return;
  snprintf(command, sizeof command, "addr2line -is -e \"$SORTLAB_LIBRARY\" %#tx 2>/dev/null",
           (const char *)code - 1 - (const char *)library.dli_fbase);
  FILE *frames = popen(command, "r");
  for (bool found = false; frames && fgets(frame, sizeof frame, frames);)
    if (!found && strstr(frame, ".cu") && !strstr(frame, "gpu.cuh")) {
      snprintf(line, (size_t)length, "%.*s", (int)strcspn(frame, " \n"), frame);
      found = true;
    }
  if (frames)
    pclose(frames);
}

#ifdef CHECK_RACES

// These stand in for ThreadSanitizer's runtime, whose calls -fsanitize=thread puts into the kernels.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define HOOKS(suffix, bytes, ...)                                                                            \
  void __tsan_read##suffix(const void *at, ##__VA_ARGS__) {                                                  \
    emu_access(at, bytes, EMU_READ, __builtin_return_address(0));                                            \
  }                                                                                                          \
  void __tsan_write##suffix(const void *at, ##__VA_ARGS__) {                                                 \
    emu_access(at, bytes, EMU_WRITE, __builtin_return_address(0));                                           \
  }

HOOKS(1, 1)
HOOKS(2, 2)
HOOKS(4, 4)
HOOKS(8, 8)
HOOKS(16, 16)
HOOKS(_range, count, size_t count)
void __tsan_init(void) {}
// NOLINTEND(bugprone-reserved-identifier)

#endif

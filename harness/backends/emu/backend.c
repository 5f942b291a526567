// The emulator as a backend: device memory is host memory, and every launch is over when it returns.
#include "backends/cpu/grid.h"
#include "backends/cpu/spans.h"
#include "backends/cpu/tracer.h"
#include "backends/emu/emu.h"
#include "backends/emu/memory.h"
#include "backends/emu/source_lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *open_emulator(device_info *info, bool bare) {
  *info = (device_info){.name = "CPU emulator",
                        .flags = KERNEL_FLAGS,
                        .stream = emu_stream(),
                        .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE)};
  info->guard_bytes = bare ? 0 : GUARD_BYTES;
  info->bare = bare;
  return NULL;
}

static void transfer(void *to, const void *from, size_t bytes) {
  if (bytes > 0)
    memcpy(to, from, bytes);
}

// Not const, so that the tests can give it a clock.
backend sortlab_backend = {.name = "emu",
                           .variants = sortlab_registry,
                           .absent_variants = sortlab_absent_variants,
                           .unbuilt_variants = sortlab_unbuilt_variants,
#ifdef CHECK_RACES
                           .is_race_checker = true,
#endif
                           .open = open_emulator,
                           .allocate = device_memory_allocate,
                           .release = device_memory_release,
                           .transfer = transfer,
                           .write_spans = write_host_spans,
                           .check_spans = check_host_spans,
                           .finish = emu_take_error,
                           .schedule = emu_schedule,
                           .hinder = grid_hinder,
                           .take_trace = tracer_take,
                           .list_lines = list_emulated_lines,
                           .has_abandoned_launch = grid_was_abandoned,
                           .used_foreign_stream = emu_take_foreign_stream};

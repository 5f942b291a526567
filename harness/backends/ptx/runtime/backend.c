// The ptx backend: the harness's side of our CUDA runtime. Its variants are in a library of their own, one
// for each architecture.
#include "backends/cpu/spans.h"
#include "backends/cpu/tracer.h"
#include "backends/ptx/run/coverage.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/run/stale_reads.h"
#include "backends/ptx/runtime/profile.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

// It needs no guards, since every access is checked.
static const char *open_interpreter(device_info *info, bool bare) {
  runtime.gpu = gpu_of((int)strtol(info->architecture, NULL, 10));
  if (!runtime.gpu)
    return "it has no model of that architecture";
  snprintf(info->name, sizeof info->name, "PTX interpreter as sm_%d (%s)", runtime.gpu->architecture,
           runtime.gpu->name);
  snprintf(info->cuda, sizeof info->cuda, "%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  info->memory_bytes = host_memory_bytes();
  info->stream = harness_stream();
  info->bare = bare;
  return NULL;
}

static void *allocate(size_t bytes) { return (void *)buffer_new(bytes); } // NOLINT(performance-no-int-to-ptr)
static void release(void *memory) { buffer_free((uintptr_t)memory); }

static char *on_host(const void *at) {
  return buffer_near((uintptr_t)at) ? (char *)contents_at((uintptr_t)at, 0) : (char *)at;
}

static void transfer(void *to, const void *from, size_t bytes) {
  if (bytes > 0)
    memcpy(on_host(to), on_host(from), bytes);
}

static span translated(span s) { return (span){on_host(s.at), s.bytes, on_host(s.source), s.fill}; }

// As on a GPU, this is work on the stream, which a variant that uses another must wait for.
static void write_spans(const span *spans, int count) {
  for (const span *s = spans; s < spans + count; ++s) {
    write_host_spans((span[]){translated(*s)}, 1);
    record_transfer("the caller", HARNESS_STREAM, whole_location((uintptr_t)s->at, s->bytes), (location){0},
                    s->bytes);
  }
}

static mismatch check_spans(const span *spans, int count) {
  for (int i = 0; i < count; ++i) {
    const mismatch found = check_host_spans((span[]){translated(spans[i])}, 1);
    if (found.found)
      return (mismatch){true, i, found.offset};
  }
  return (mismatch){0};
}

static const char *finish(void) {
  const cudaError_t status = cudaGetLastError();
  const char *error = grid_take_error();
  const work *unjoined = unjoined_work();
  if (unjoined && is_new_race(unjoined->line, UINT32_MAX))
    add_race(unjoined->line, 0,
             formatted(
                 "race with the caller: %s runs on another stream, and the given stream does not wait for it",
                 unjoined->name));
  forget_work();
  forget_pieces();
  return error || status == cudaSuccess ? error : cudaGetErrorString(status);
}

static uint32_t take_habits(void) {
  const uint32_t habits = runtime.habits;
  runtime.habits = 0;
  return habits;
}

const backend sortlab_backend = {.name = "ptx",
                                 .variants = (const registry_entry[]){{NULL}},
                                 .absent_variants = (const char *const[]){NULL},
                                 .runs_cuda = true,
                                 .open = open_interpreter,
                                 .allocate = allocate,
                                 .release = release,
                                 .transfer = transfer,
                                 .write_spans = write_spans,
                                 .check_spans = check_spans,
                                 .finish = finish,
                                 .schedule = grid_schedule,
                                 .hinder = grid_hinder,
                                 .take_trace = tracer_take,
                                 .list_lines = list_interpreted_lines,
                                 .take_races = take_races,
                                 .take_lead = stale_take_lead,
                                 .take_habits = take_habits,
                                 .abandon_slow_launches = launch_abandon_if_slow,
                                 .has_abandoned_launch = grid_was_abandoned,
                                 .start_profile = profile_start,
                                 .end_profile = profile_end};

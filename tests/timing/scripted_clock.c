// Gives the emulator a clock, so that the timing code runs without a GPU. A call takes one microsecond, plus
// whatever the variant says that it spends. Graphs and concurrent streams become plain calls.
#include "backends/backend.h"
#include "backends/emu/emu.h"

#include <stdlib.h>
#include <string.h>

extern backend sortlab_backend;
double scripted_spent_us;

static sample time_cold(task work, uint32_t promises) {
  enum { STEADY_MHZ = 1000 };
  (void)promises;
  scripted_spent_us = 1;
  work.enqueue(work.context, emu_stream());
  return (sample){.gpu_us = scripted_spent_us, .wall_us = scripted_spent_us + 1, .sm_mhz = STEADY_MHZ};
}

// A graph is just the task, to be enqueued later.
static void *capture(task work) {
  task *graph = malloc(sizeof *graph);
  if (graph)
    *graph = work;
  return graph;
}

static void launch_graph(void *graph, void *stream) {
  const task *work = graph;
  work->enqueue(work->context, stream);
}

static void drain(void) {}

static void run_in_turn(const task *tasks) {
  for (int i = 0; i < CONCURRENT_STREAMS; ++i)
    tasks[i].enqueue(tasks[i].context, emu_stream());
}

static void copy(void *to, const void *from, size_t bytes, void *stream) {
  (void)stream;
  memcpy(to, from, bytes);
}

__attribute__((constructor)) static void install_clock(void) {
  sortlab_backend.time_cold = time_cold;
  sortlab_backend.capture = capture;
  sortlab_backend.launch_graph = launch_graph;
  sortlab_backend.release_graph = free;
  sortlab_backend.drain = drain;
  sortlab_backend.run_concurrently = run_in_turn;
  sortlab_backend.copy = copy;
}

// A run as the JSON that NVBench writes, and that its scripts read.
#ifndef RESULTS_NVBENCH_H
#define RESULTS_NVBENCH_H

#include "results/stored_run.h"

// How every such text of ours begins.
#define NVBENCH_OPENING "{\"meta\": {\"exported_by\": \"sortlab\""

// Each variant becomes a benchmark, and each of its timed rows a state. Fails if the run has no times.
text nvbench_json(const stored_run *run);

#endif

// A run as the JSON that NVBench writes, and that its scripts read.
#ifndef REPORT_NVBENCH_H
#define REPORT_NVBENCH_H

// Each variant becomes a benchmark, and each of its timed rows a state. Fails if the run has no times, or if
// `path` holds anything but an earlier export.
void nvbench_export(const char *run_folder, const char *path);

#endif

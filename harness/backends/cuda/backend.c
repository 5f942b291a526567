// The CUDA backend: one non-blocking stream on the current device, and the cold timer.
#include "backends/cuda/kernels.h"
#include "backends/cuda/trace.h"
#include "base/clock.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

static cudaStream_t stream, side_streams[CONCURRENT_STREAMS];
static bool pooled, has_persisting_lines;
static cudaEvent_t start_event, stop_event;
static void *flush_buffer;
static size_t flush_bytes;
static volatile int *hold_released; // pinned host memory
static volatile float *sm_mhz;      // likewise
static unsigned long long *first_mismatch;
static cudaError_t first_error;
static kernel_list listed;

// Remembers a failure for `finish` to report, so that no failed call can pass for a clean check.
static bool succeeded(cudaError_t status) {
  if (first_error == cudaSuccess)
    first_error = status;
  return status == cudaSuccess;
}

static const char *finish(void) {
  succeeded(cudaStreamSynchronize(stream));
  succeeded(cudaGetLastError());
  const cudaError_t status = first_error;
  first_error = cudaSuccess;
  return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}

// NVML comes with the driver, and is the only source of its full version.
static void read_driver_version(char *version, unsigned length) {
  void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  int (*initialise)(void) = nvml ? (int (*)(void))dlsym(nvml, "nvmlInit_v2") : NULL;
  int (*query)(char *, unsigned) =
      nvml ? (int (*)(char *, unsigned))dlsym(nvml, "nvmlSystemGetDriverVersion") : NULL;
  if (!initialise || !query || initialise() != 0 || query(version, length) != 0)
    snprintf(version, length, "unknown");
}

static void describe(device_info *info) {
  struct cudaDeviceProp properties = {0};
  int memory_khz = 0, runtime = 0;
  size_t total;
  succeeded(cudaGetDeviceProperties(&properties, 0));
  succeeded(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, 0));
  succeeded(cudaRuntimeGetVersion(&runtime));
  succeeded(cudaMemGetInfo(&info->memory_bytes, &total));
  snprintf(info->name, sizeof info->name, "%s", properties.name);
  snprintf(info->cuda, sizeof info->cuda, "%d.%d", runtime / 1000, runtime % 1000 / 10);
  snprintf(info->cub, sizeof info->cub, "%d.%d.%d", cub_version() / 100000, cub_version() / 100 % 1000,
           cub_version() % 100);
  snprintf(info->architecture, sizeof info->architecture, "%d",
           (10 * properties.major + properties.minor) % 1000);
  snprintf(info->cub_digest, sizeof info->cub_digest, "%s", CUB_DIGEST);
  read_driver_version(info->driver, sizeof info->driver);
  info->flags = KERNEL_FLAGS;
  info->guard_bytes = info->bare ? 0 : 4096;
  info->peak_bytes_per_us = 2.0 * memory_khz / 1000 * properties.memoryBusWidth / 8;
  has_persisting_lines = properties.persistingL2CacheMaxSize > 0;
  flush_bytes = 2 * (size_t)properties.l2CacheSize;
}

static const char *open_gpu(device_info *info, bool bare) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
    return "no GPU with a recent enough driver was found";
  if (!kernels_fit_device())
    return "it was built for another GPU; check ARCH";
  info->bare = bare;
  pooled = !bare; // a sanitizer knows the bounds and state only of memory that is new
  describe(info);
  for (int i = 0; i < CONCURRENT_STREAMS; ++i)
    succeeded(cudaStreamCreateWithFlags(&side_streams[i], cudaStreamNonBlocking));
  succeeded(cudaHostAlloc((void **)&sm_mhz, sizeof *sm_mhz, cudaHostAllocMapped));
  succeeded(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  succeeded(cudaEventCreate(&start_event));
  succeeded(cudaEventCreate(&stop_event));
  succeeded(cudaMalloc(&flush_buffer, flush_bytes));
  succeeded(cudaMalloc((void **)&first_mismatch, sizeof *first_mismatch));
  succeeded(cudaHostAlloc((void **)&hold_released, sizeof *hold_released, cudaHostAllocMapped));
  // Freed memory stays in the pool, so that a sweep does not pay for mapping it again.
  cudaMemPool_t pool;
  uint64_t keep_everything = UINT64_MAX;
  if (succeeded(cudaDeviceGetDefaultMemPool(&pool, 0)))
    succeeded(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
  info->staging_bytes = 64 << 20;
  succeeded(cudaHostAlloc(&info->staging, info->staging_bytes, cudaHostAllocDefault));
  info->stream = stream;
  return finish();
}

static void *allocate(size_t bytes) {
  void *memory;
  bytes = bytes ? bytes : 1;
  return (pooled ? cudaMallocAsync(&memory, bytes, stream) : cudaMalloc(&memory, bytes)) == cudaSuccess
             ? memory
             : NULL;
}

static void release(void *memory) {
  if (memory)
    succeeded(pooled ? cudaFreeAsync(memory, stream) : cudaFree(memory));
}

static void transfer(void *to, const void *from, size_t bytes) {
  succeeded(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  succeeded(cudaStreamSynchronize(stream));
}

static void write_spans(const span *spans, int count) {
  enqueue_write_spans(spans, count, stream);
  succeeded(cudaGetLastError());
}

static mismatch check_spans(const span *spans, int count) {
  unsigned long long first = 0;
  succeeded(cudaMemsetAsync(first_mismatch, 0xFF, sizeof first, stream));
  enqueue_check_spans(spans, count, first_mismatch, stream);
  succeeded(cudaGetLastError());
  transfer(&first, first_mismatch, sizeof first);
  return (mismatch){first != ~0ULL, (int)(first >> MISMATCH_OFFSET_BITS),
                    first & ((1ULL << MISMATCH_OFFSET_BITS) - 1)};
}

// A variant may have marked lines as persisting, and those would outlast the fill.
static void flush_l2(void) {
  if (has_persisting_lines)
    succeeded(cudaCtxResetPersistingL2Cache());
  succeeded(cudaMemsetAsync(flush_buffer, 0, flush_bytes, stream));
  succeeded(cudaStreamSynchronize(stream));
}

// A variant that waits for its stream would never end while that is held.
static bool can_be_held(uint32_t promises) { return promises & (SORTLAB_CAPTURABLE | SORTLAB_NEVER_WAITS); }

static cudaStream_t stream_for(uint32_t promises) {
  return promises & SORTLAB_DEFAULT_STREAM ? NULL : stream;
}

static const kernel_report *trace_cold(task work, uint32_t promises, int *count) {
  const bool hold = can_be_held(promises);
  flush_l2();
  trace_start();
  *hold_released = 0;
  if (hold)
    enqueue_hold(hold_released, stream_for(promises));
  work.enqueue(work.context, stream_for(promises));
  *hold_released = 1;
  succeeded(cudaStreamSynchronize(stream_for(promises)));
  kernel_list_clear(&listed);
  trace_end(&listed, hold);
  *count = listed.count;
  return listed.at;
}

static sample time_cold(task work, uint32_t promises) {
  cudaStream_t timed = stream_for(promises);
  flush_l2();
  *hold_released = 0;
  if (can_be_held(promises))
    enqueue_hold(hold_released, timed);
  const double start = seconds_now();
  succeeded(cudaEventRecord(start_event, timed));
  work.enqueue(work.context, timed);
  succeeded(cudaEventRecord(stop_event, timed));
  *hold_released = 1;
  succeeded(cudaEventSynchronize(stop_event));
  const double wall_seconds = seconds_now() - start;
  enqueue_measure_clock(sm_mhz, stream);
  succeeded(cudaStreamSynchronize(stream));
  float milliseconds = 0;
  succeeded(cudaEventElapsedTime(&milliseconds, start_event, stop_event));
  return (sample){1e3 * milliseconds, 1e6 * wall_seconds, *sm_mhz};
}

static void delay(void) { enqueue_delay(stream); }

static void drain(void) { succeeded(cudaDeviceSynchronize()); }

static void run_concurrently(const task *tasks) {
  for (int i = 0; i < 4; ++i) // long enough to enqueue them all
    delay();
  succeeded(cudaEventRecord(start_event, stream));
  for (int i = 0; i < CONCURRENT_STREAMS; ++i) {
    succeeded(cudaStreamWaitEvent(side_streams[i], start_event, 0));
    tasks[i].enqueue(tasks[i].context, side_streams[i]);
    succeeded(cudaEventRecord(stop_event, side_streams[i]));
    succeeded(cudaStreamWaitEvent(stream, stop_event, 0));
  }
}

// Null if the task cannot be captured. That is the caller's finding, and not a fault of the device.
static cudaGraph_t graph_of(task work) {
  cudaGraph_t graph = NULL;
  succeeded(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work.enqueue(work.context, stream);
  const bool captured = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
  cudaGetLastError();
  return captured ? graph : NULL;
}

static void *capture(task work) {
  cudaGraph_t graph = graph_of(work);
  cudaGraphExec_t runnable = NULL;
  if (graph) {
    if (cudaGraphInstantiateWithFlags(&runnable, graph, 0) != cudaSuccess)
      runnable = NULL;
    cudaGetLastError();
    succeeded(cudaGraphDestroy(graph));
  }
  return runnable;
}

static const kernel_report *list_kernels(task work, char *const *files, int file_count, int *count) {
  cudaGraph_t graph = graph_of(work);
  kernel_list_clear(&listed);
  if (graph) {
    kernel_list_add_graph(&listed, graph, files, file_count);
    succeeded(cudaGraphDestroy(graph));
  }
  *count = listed.count;
  return listed.at;
}

static void launch_graph(void *graph, void *on_stream) { succeeded(cudaGraphLaunch(graph, on_stream)); }

static void release_graph(void *graph) { succeeded(cudaGraphExecDestroy(graph)); }

const backend sortlab_backend = {.name = "cuda",
                                 .variants = sortlab_registry,
                                 .absent_variants = sortlab_absent_variants,
                                 .unbuilt_variants = sortlab_unbuilt_variants,
                                 .is_gpu = true,
                                 .runs_cuda = true,
                                 .open = open_gpu,
                                 .allocate = allocate,
                                 .release = release,
                                 .transfer = transfer,
                                 .write_spans = write_spans,
                                 .check_spans = check_spans,
                                 .finish = finish,
                                 .time_cold = time_cold,
                                 .delay = delay,
                                 .drain = drain,
                                 .run_concurrently = run_concurrently,
                                 .capture = capture,
                                 .launch_graph = launch_graph,
                                 .release_graph = release_graph,
                                 .list_kernels = list_kernels,
                                 .trace_cold = trace_cold,
                                 .enqueue_in_range = enqueue_in_range,
                                 .copy = enqueue_copy};

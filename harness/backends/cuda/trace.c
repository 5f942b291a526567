#include "backends/cuda/trace.h"

#include "base/fail.h"

#if __has_include(<cupti.h>) && __has_include(<nvtx3/nvToolsExt.h>)

#include "backends/code/gpus.h"
#include "base/memory.h"
#include "base/text.h"

#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

typedef struct activity {
  const char *name; // mangled; CUPTI keeps it
  uint64_t start_ns, end_ns;
  kernel_report report;
} activity;

static const CUpti_ActivityKind KINDS[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET,
                                           CUPTI_ACTIVITY_KIND_MEMCPY};
static void *cupti;
static activity *activities;
static int activity_count;

#define CUPTI(function) ((__typeof__(function) *)dlsym(cupti, #function))

static void require(CUptiResult result) {
  const char *reason = "no reason given";
  if (result == CUPTI_SUCCESS)
    return;
  CUPTI(cuptiGetResultString)(result, &reason);
  fail("CUPTI cannot trace this process: %s; without a GPU's times, use --backend ptx", reason);
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
  *bytes = 1 << 20;
  *buffer = allocate_zeroed(*bytes, 1);
  *most_records = 0;
}

// Later versions of these records only add fields.
static activity activity_of(const CUpti_Activity *record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const CUpti_ActivityMemset4 *fill = (const CUpti_ActivityMemset4 *)record;
    return (activity){"memset", fill->start, fill->end};
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const CUpti_ActivityMemcpy5 *copy = (const CUpti_ActivityMemcpy5 *)record;
    return (activity){"memcpy", copy->start, copy->end};
  }
  const CUpti_ActivityKernel9 *k = (const CUpti_ActivityKernel9 *)record;
  return (activity){k->name,
                    k->start,
                    k->end,
                    {.blocks = (uint64_t)k->gridX * (uint64_t)k->gridY * (uint64_t)k->gridZ,
                     .threads = (uint64_t)k->blockX * (uint64_t)k->blockY * (uint64_t)k->blockZ,
                     .shared_bytes = (uint64_t)k->staticSharedMemory + (uint64_t)k->dynamicSharedMemory,
                     .registers = k->registersPerThread,
                     .spill_bytes = (int)k->localMemoryPerThread}};
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t filled) {
  (void)context, (void)stream, (void)bytes;
  for (CUpti_Activity *record = NULL;
       CUPTI(cuptiActivityGetNextRecord)(buffer, filled, &record) == CUPTI_SUCCESS;)
    APPEND(activities, activity_count, activity_of(record));
  free(buffer);
}

void trace_start(void) {
  if (!cupti) {
    char *name = formatted("libcupti.so.%d", CUDART_VERSION / 1000);
    cupti = dlopen(name, RTLD_NOW);
    if (!cupti)
      fail("a profile on the GPU needs CUPTI, which comes with the CUDA Toolkit: %s", dlerror());
    free(name);
    require(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer));
  }
  activity_count = 0;
  for (int i = 0; i < COUNT_OF(KINDS); ++i)
    require(CUPTI(cuptiActivityEnable)(KINDS[i]));
}

static int attribute(enum cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

static int by_start(const void *a, const void *b) {
  const uint64_t first = ((const activity *)a)->start_ns, second = ((const activity *)b)->start_ns;
  return (first > second) - (first < second);
}

void trace_end(kernel_list *list, int skipped) {
  require(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  for (int i = 0; i < COUNT_OF(KINDS); ++i)
    require(CUPTI(cuptiActivityDisable)(KINDS[i]));
  qsort(activities, (size_t)activity_count, sizeof *activities, by_start);
  const gpu_model gpu = {.architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor),
                         .multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
                         .threads_per_sm = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
                         .blocks_per_sm = attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
                         .shared_kb_per_sm = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / KB};

  // A kernel that starts early mostly waits, so it is charged only from the end of the one before it.
  uint64_t busy_until = skipped < activity_count ? activities[skipped].start_ns : 0;
  for (const activity *a = activities + skipped; a < activities + activity_count; ++a) {
    kernel_report r = a->report;
    const uint64_t start = a->start_ns > busy_until ? a->start_ns : busy_until;
    r.gap_us = (double)(start - busy_until) / 1e3;
    busy_until = a->end_ns > start ? a->end_ns : start;
    r.time_us = (double)(busy_until - start) / 1e3;
    r.is_timed = true;
    if (r.blocks > 0) {
      r.occupancy = occupancy_of(&gpu, (int)r.threads, r.registers, r.shared_bytes);
      r.waves = (double)r.blocks / gpu.multiprocessors /
                blocks_per_multiprocessor(&gpu, (int)r.threads, r.registers, r.shared_bytes);
      r.spill_bytes = r.spill_bytes ? r.spill_bytes : known_local_bytes(a->name);
    }
    kernel_list_add(list, a->name, r);
  }
}

void enqueue_in_range(task work, void *stream) {
  nvtxRangePushA("sortlab");
  work.enqueue(work.context, stream);
  nvtxRangePop();
}

#else

static const char LACKING[] =
    "sortlab was built with a CUDA Toolkit that lacks CUPTI or NVTX, so it cannot profile on "
    "the GPU; install them and build again, or use --backend ptx";

void trace_start(void) { fail("%s", LACKING); }

void trace_end(kernel_list *list, int skipped) { (void)list, (void)skipped; }

void enqueue_in_range(task work, void *stream) {
  (void)work, (void)stream;
  fail("%s", LACKING);
}

#endif

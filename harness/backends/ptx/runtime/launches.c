// Launching a kernel in each of the runtime's ways, and refusing what the chosen GPU would refuse.
#include "backends/ptx/run/stream_order.h"
#include "backends/ptx/runtime/profile.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct launch_request {
  dim3 grid, threads;
  size_t dynamic_bytes;
  cudaStream_t stream;
  bool is_cooperative, starts_early;
  extent cluster; // zeros if it asks for none
} launch_request;

static extent extent_of(dim3 d) { return (extent){d.x, d.y, d.z}; }

static int resident_blocks(kernel *k, int threads, size_t dynamic_bytes) {
  return blocks_per_multiprocessor(runtime.gpu, threads, registers_of(k),
                                   k->p.static_shared_bytes + dynamic_bytes);
}

static int most_threads(kernel *k, int64_t wanted) {
  const int with_any_registers = threads_with_registers(MOST_THREAD_REGISTERS);
  if (k->p.most_threads > 0 || wanted <= with_any_registers)
    return k->p.most_threads > 0 ? k->p.most_threads : with_any_registers;
  return runtime.only_checks_launches ? with_any_registers
                                      : threads_with_registers(assembly_of(k)->registers);
}

static int largest_cluster(const kernel *k) {
  enum { PORTABLE = 8 };
  return runtime.gpu->architecture < 90                                ? 1
         : k->allows_large_clusters && runtime.gpu->architecture < 120 ? LARGEST_CLUSTER
                                                                       : PORTABLE;
}

// Returns cudaSuccess, or an error and the reason for it.
static cudaError_t find_fault(kernel *k, const launch_request *r, char *why, size_t room) {
  const dim3 g = r->grid, t = r->threads;
  const int64_t threads = volume(extent_of(t)), blocks = volume(extent_of(g));
  const gpu_model *gpu = runtime.gpu;
#define BECAUSE(error, ...) (snprintf(why, room, __VA_ARGS__), error)
  if (k->p.from->architecture > gpu->architecture)
    return BECAUSE(cudaErrorNoKernelImageForDevice, "it was built for sm_%d", k->p.from->architecture);
  if (blocks == 0 || g.x > INT32_MAX || g.y > MOST_GRID_HEIGHT || g.z > MOST_GRID_HEIGHT)
    return BECAUSE(cudaErrorInvalidConfiguration, "a grid of %u x %u x %u blocks is out of range", g.x, g.y,
                   g.z);
  if (threads == 0 || t.x > MOST_THREADS || t.y > MOST_THREADS || t.z > MOST_BLOCK_DEPTH ||
      threads > MOST_THREADS)
    return BECAUSE(cudaErrorInvalidConfiguration, "a block of %u x %u x %u threads is out of range", t.x, t.y,
                   t.z);
  const extent c = r->cluster;
  if (c.x && (volume(c) == 0 || volume(c) > largest_cluster(k) || g.x % c.x || g.y % c.y || g.z % c.z ||
              (k->p.cluster[0] && memcmp(&c, k->p.cluster, sizeof c) != 0)))
    return BECAUSE(
        cudaErrorInvalidClusterSize,
        "a cluster of %u x %u x %u must divide the grid, suit the kernel, and have at most %d blocks", c.x,
        c.y, c.z, largest_cluster(k));
  if (threads > most_threads(k, threads) || threads < k->p.required_threads)
    return BECAUSE(cudaErrorLaunchOutOfResources, "its %s allow %d threads in a block, not %d",
                   k->p.most_threads ? "launch bounds" : "registers", most_threads(k, threads), (int)threads);
  if (k->dynamic_allowance < 0 || r->dynamic_bytes > (size_t)k->dynamic_allowance)
    return BECAUSE(cudaErrorInvalidValue,
                   "it has %zu bytes of static and %zu of dynamic shared memory, but is allowed %d in all",
                   k->p.static_shared_bytes, r->dynamic_bytes,
                   (int)k->p.static_shared_bytes + k->dynamic_allowance);
  if (r->is_cooperative &&
      blocks > (int64_t)resident_blocks(k, (int)threads, r->dynamic_bytes) * gpu->multiprocessors)
    return BECAUSE(cudaErrorCooperativeLaunchTooLarge, "only %d of its %lld blocks can be resident",
                   resident_blocks(k, (int)threads, r->dynamic_bytes) * gpu->multiprocessors,
                   (long long)blocks);
#undef BECAUSE
  return cudaSuccess;
}

// Cooperative groups expect the size of the workspace, and then a counter.
static uint64_t new_workspace(void) {
  const uint32_t words[] = {sizeof(uint64_t), 0};
  const uint64_t address = buffer_new(sizeof words);
  if (address)
    memcpy(contents_at(address, sizeof words), words, sizeof words);
  return address;
}

static int resident_with_registers(const launch *l) {
  return l->multiprocessors * resident_blocks(l->kernel, (int)volume(l->threads), l->dynamic_shared_bytes);
}

static void run(kernel *k, const launch_request *r, void **arguments) {
  const int threads = (int)volume(extent_of(r->threads));
  const int on_gpu =
      runtime.gpu->multiprocessors *
      blocks_per_multiprocessor(runtime.gpu, threads, 1, k->p.static_shared_bytes + r->dynamic_bytes);
  launch l = {.p = &k->p,
              .name = k->name,
              .grid = extent_of(r->grid),
              .threads = extent_of(r->threads),
              .cluster = r->cluster.x ? r->cluster : (extent){1, 1, 1},
              .has_clusters = r->cluster.x > 0,
              .dynamic_shared_bytes = r->dynamic_bytes,
              .arguments = allocate_zeroed(k->p.argument_bytes, 1),
              .workspace = r->is_cooperative ? new_workspace() : 0,
              .multiprocessors = runtime.gpu->multiprocessors,
              .most_resident = on_gpu,
              .really_resident = resident_with_registers,
              .kernel = k,
              .costs = profile_wants_costs() ? allocate_zeroed((size_t)k->p.length, sizeof(cost)) : NULL};
  const parameter_list *list = &k->p.routines[0].parameters;
  for (int i = 0; i < list->count; ++i)
    memcpy(l.arguments + list->at[i].offset, arguments[i], list->at[i].bytes);
  work_begin((work){k->name, number_of_stream(r->stream), true, k->p.code[0].line},
             r->starts_early && runtime.gpu->architecture >= 90);
  launch_run(&l);
  work_end();
  profile_launch(k, &l);
  buffer_free(l.workspace);
  free(l.arguments);
  free(l.costs);
}

static cudaError_t launch_kernel(const void *handle, launch_request r, void **arguments) {
  char why[200];
  kernel *k = kernel_of(handle);
  if (!k)
    return cudaPeekAtLastError();
  if (!r.cluster.x)
    memcpy(&r.cluster, k->p.cluster, sizeof r.cluster);
  cudaError_t status = find_fault(k, &r, why, sizeof why);
  if (status != cudaSuccess)
    return refuse(status, "sm_%d refuses the launch of %s at %s: %s", runtime.gpu->architecture, k->name,
                  k->line, why);
  status = admit_work(r.stream);
  if (status == cudaSuccess && !runtime.only_checks_launches)
    run(k, &r, arguments);
  return status;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

cudaError_t cudaLaunchKernel(const void *handle, dim3 blocks, dim3 threads, void **arguments, size_t bytes,
                             cudaStream_t stream) {
  return launch_kernel(handle, (launch_request){blocks, threads, bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *handle, dim3 blocks, dim3 threads, void **arguments,
                                        size_t bytes, cudaStream_t stream) {
  return launch_kernel(handle, (launch_request){blocks, threads, bytes, stream, .is_cooperative = true},
                       arguments);
}

static launch_request request_of(const cudaLaunchConfig_t *config) {
  launch_request r = {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream};
  for (const cudaLaunchAttribute *a = config->attrs; a < config->attrs + config->numAttrs; ++a) {
    r.is_cooperative |= a->id == cudaLaunchAttributeCooperative && a->val.cooperative;
    r.starts_early |= a->id == cudaLaunchAttributeProgrammaticStreamSerialization &&
                      a->val.programmaticStreamSerializationAllowed;
    if (a->id == cudaLaunchAttributeClusterDimension)
      r.cluster = (extent){a->val.clusterDim.x, a->val.clusterDim.y, a->val.clusterDim.z};
  }
  return r;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *handle, void **arguments) {
  return launch_kernel(handle, request_of(config), arguments);
}

// A launch with <<< >>> becomes these three calls. Its arguments may launch kernels too.
static launch_request *pushed;
static int pushed_count;

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t bytes, cudaStream_t stream) {
  APPEND(pushed, pushed_count, (launch_request){blocks, threads, bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *bytes, cudaStream_t *stream) {
  const launch_request r = pushed_count > 0 ? pushed[--pushed_count] : (launch_request){0};
  *blocks = r.grid;
  *threads = r.threads;
  *bytes = r.dynamic_bytes;
  *stream = r.stream;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t handle, dim3 blocks, dim3 threads, void **arguments, size_t bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(handle, blocks, threads, arguments, bytes, stream);
}

// The registers are given only once something else has needed them.
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *facts, const void *handle) {
  kernel *k = kernel_of(handle);
  if (!k)
    return cudaPeekAtLastError();
  *facts =
      (struct cudaFuncAttributes){.sharedSizeBytes = k->p.static_shared_bytes,
                                  .localSizeBytes = k->p.routines[0].frame_bytes,
                                  .maxThreadsPerBlock = k->p.most_threads ? k->p.most_threads : MOST_THREADS,
                                  .numRegs = k->assembled.registers,
                                  .ptxVersion = k->p.from->architecture,
                                  .binaryVersion = runtime.gpu->architecture,
                                  .maxDynamicSharedSizeBytes = k->dynamic_allowance};
  return admit_query();
}

// The other attributes are hints.
cudaError_t cudaFuncSetAttribute(const void *handle, enum cudaFuncAttribute which, int value) {
  kernel *k = kernel_of(handle);
  const cudaError_t status = k ? admit_query() : cudaPeekAtLastError();
  if (k && which == cudaFuncAttributeNonPortableClusterSizeAllowed)
    k->allows_large_clusters = value;
  if (!k || status != cudaSuccess || which != cudaFuncAttributeMaxDynamicSharedMemorySize)
    return status;
  if (value < 0 || k->p.static_shared_bytes + (size_t)value > (size_t)runtime.gpu->shared_kb_per_block * KB)
    return refuse(cudaErrorInvalidValue,
                  "sm_%d has %d KB of shared memory for a block, but %s at %s asks for %zu bytes of static "
                  "and %d of dynamic",
                  runtime.gpu->architecture, runtime.gpu->shared_kb_per_block, k->name, k->line,
                  k->p.static_shared_bytes, value);
  k->dynamic_allowance = value;
  return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *handle, enum cudaFuncCache preference) {
  return cudaFuncSetAttribute(handle, cudaFuncAttributePreferredSharedMemoryCarveout, (int)preference);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *handle,
                                                                   int threads, size_t bytes,
                                                                   unsigned flags) {
  kernel *k = kernel_of(handle);
  (void)flags;
  if (!k)
    return cudaPeekAtLastError();
  *blocks = resident_blocks(k, threads, bytes);
  return admit_query();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *handle, int threads,
                                                          size_t bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, handle, threads, bytes, 0);
}

// A real GPU may hold fewer, since a cluster must lie within one group of its multiprocessors.
cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *handle,
                                           const cudaLaunchConfig_t *config) {
  kernel *k = kernel_of(handle);
  if (!k)
    return cudaPeekAtLastError();
  const launch_request r = request_of(config);
  const int64_t size =
      volume(r.cluster.x ? r.cluster : (extent){k->p.cluster[0], k->p.cluster[1], k->p.cluster[2]});
  const int blocks =
      runtime.gpu->multiprocessors * resident_blocks(k, (int)volume(extent_of(r.threads)), r.dynamic_bytes);
  *clusters = size > largest_cluster(k) ? 0 : blocks / (size ? (int)size : 1);
  return admit_query();
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *handle,
                                                 const cudaLaunchConfig_t *config) {
  const kernel *k = kernel_of(handle);
  (void)config;
  if (!k)
    return cudaPeekAtLastError();
  *size = largest_cluster(k);
  return admit_query();
}

// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

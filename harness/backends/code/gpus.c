#include "backends/code/gpus.h"

#include "base/memory.h"

enum { WARP = 32, SCHEDULERS = 4, REGISTER_STEP = 8, SHARED_STEP = 128 };

static const gpu_model GPUS[] = {
    {"T4", 75, 40, 1024, 16, 64, 64, 4},          {"A100", 80, 108, 2048, 32, 164, 163, 40},
    {"RTX 3090", 86, 82, 1536, 16, 100, 99, 6},   {"L4", 89, 58, 1536, 24, 100, 99, 48},
    {"H100", 90, 132, 2048, 32, 228, 227, 50},    {"B200", 100, 148, 2048, 32, 228, 227, 126},
    {"RTX 5090", 120, 170, 1536, 24, 100, 99, 96}};

const gpu_model *gpu_of(int architecture) {
  for (int i = 0; i < COUNT_OF(GPUS); ++i)
    if (GPUS[i].architecture == architecture)
      return &GPUS[i];
  return NULL;
}

static int lesser(int a, int b) { return a < b ? a : b; }
static int in_steps(size_t amount, int step) { return (int)((amount + (size_t)step - 1) / (size_t)step); }

// Each scheduler has a quarter of the registers.
static int warps_with_registers(int registers) {
  const int per_warp = WARP * REGISTER_STEP * in_steps(registers > 0 ? (size_t)registers : 1, REGISTER_STEP);
  return REGISTERS_PER_SM / SCHEDULERS / per_warp * SCHEDULERS;
}

int threads_with_registers(int registers) {
  return lesser(WARP * warps_with_registers(registers), MOST_THREADS);
}

int blocks_per_multiprocessor(const gpu_model *gpu, int threads, int registers, size_t shared_bytes) {
  const int warps = lesser(gpu->threads_per_sm / WARP, warps_with_registers(registers));
  const int steps = in_steps(shared_bytes + (size_t)reserved_shared_bytes(gpu), SHARED_STEP);
  const int by_shared = steps > 0 ? gpu->shared_kb_per_sm * KB / SHARED_STEP / steps : gpu->blocks_per_sm;
  return lesser(lesser(warps / in_steps(threads > 0 ? (size_t)threads : 1, WARP), by_shared),
                gpu->blocks_per_sm);
}

double occupancy_of(const gpu_model *gpu, int threads, int registers, size_t shared_bytes) {
  const int warps =
      blocks_per_multiprocessor(gpu, threads, registers, shared_bytes) * in_steps((size_t)threads, WARP);
  return (double)(warps * WARP) / gpu->threads_per_sm;
}

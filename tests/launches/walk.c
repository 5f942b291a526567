// walk ARCHITECTURE: calls every variant at rising sizes up to 2^32, while the ptx backend only checks
// launches. Every launch must be legal on that GPU. Then each CUDA call in turn is refused, which must stop
// and fail the run.
#include "backends/backend.h"
#include "backends/ptx/runtime/runtime.h"
#include "base/map.h"
#include "core/contract.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
  long calls, refused_call; // of this run; none is refused if the second is 0
  long after_refusal;       // launches, fills and copies
  long enqueued, refusals;  // in all
  bool changed_allowance;
} seen;

static cudaError_t admit(bool enqueues) {
  seen.after_refusal += enqueues && seen.refused_call > 0 && seen.calls >= seen.refused_call;
  seen.enqueued += enqueues;
  return ++seen.calls == seen.refused_call ? cudaErrorMemoryAllocation : cudaSuccess;
}

// A kernel's allowance of shared memory is shared by all host threads, so it must only ever be set to one
// value. NOLINTBEGIN(bugprone-reserved-identifier)
cudaError_t __real_cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute which, int value);
cudaError_t __wrap_cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute which, int value) {
  static map allowances;
  if (which == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    uint64_t *allowance = map_at(&allowances, (uintptr_t)kernel);
    seen.changed_allowance |= *allowance && *allowance != (uint64_t)value;
    *allowance = (uint64_t)value;
  }
  return __real_cudaFuncSetAttribute(kernel, which, value);
}
// NOLINTEND(bugprone-reserved-identifier)

static void fail_on(const sortlab_variant *v, const sortlab_problem *p, const char *what) {
  printf("sm_%d: %s, op %d, config %d, key %d, value %d, %" PRId64 " rows of %" PRId64 ": %s\n",
         runtime.gpu->architecture, v->name, p->op, p->config, p->key, p->value, p->rows, p->n, what);
  exit(1);
}

// Nothing runs, so the buffers are only addresses that lie far apart.
static sortlab_result run(const sortlab_variant *v, const sortlab_problem *p, size_t scratch_bytes) {
  const uintptr_t apart = (uintptr_t)1 << 44;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  sortlab_buffers b = {.size = sizeof b, .scratch = (void *)apart, .scratch_bytes = scratch_bytes};
  for (int role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    sortlab_set_buffer(&b, (sortlab_role)role, (void *)(apart * (role + 2)));
  // NOLINTEND(performance-no-int-to-ptr)
  seen.calls = seen.after_refusal = 0;
  return v->run(p, &b, NULL);
}

static void refuse_each_call(const sortlab_variant *v, const sortlab_problem *p, size_t scratch_bytes) {
  for (seen.refused_call = 1;; ++seen.refused_call, ++seen.refusals) {
    const sortlab_result result = run(v, p, scratch_bytes);
    if (seen.calls < seen.refused_call)
      break;
    if (result.status != SORTLAB_LAUNCH_FAILED || sortlab_cuda_error(result) != cudaErrorMemoryAllocation ||
        strcmp(result.path, "out of memory") != 0)
      fail_on(v, p, "a refused call was not reported with its reason");
    if (seen.after_refusal > 0)
      fail_on(v, p, "work was enqueued after a refusal");
  }
  seen.refused_call = 0;
}

// Shared memory that grows with n can be illegal in a window of only 0.3%, so large sorts take the finest
// steps.
static int64_t next_size(const sortlab_problem *p, bool is_auto) {
  enum { FINEST = 1000, FINE = 24, COARSE = 2, LARGE = 1 << 20 };
  const bool is_large_sort = p->op == SORTLAB_SORT && p->n >= LARGE && !p->features && !p->comparator &&
                             p->value <= SORTLAB_VALUE_INDEX;
  return p->n + 1 + p->n / (!is_auto || p->rows > 1 ? COARSE : is_large_sort ? FINEST : FINE);
}

static void walk_sizes(const sortlab_variant *v, sortlab_problem p) {
  enum { SIZES_PER_REFUSAL = 32 };
  const bool is_auto = strcmp(v->name, "auto") == 0;
  static const int64_t counts[] = {1, 16, 32, 500, 2048, 4096, 5000};
  size_t sizes = 0;
  for (p.n = 1; p.n * p.rows <= (int64_t)1 << 32; p.n = next_size(&p, is_auto), ++sizes) {
    p.k = counts[sizes % (sizeof counts / sizeof *counts)];
    p.unordered = sizes % 3 == 0;
    p.left_n = p.op == SORTLAB_MERGE ? p.n / 3 : 0;
    if (!v->supports(&p)) {
      const bool is_past_stated_limit = p.op == SORTLAB_ORDER_BY && p.n > INT32_MAX;
      if (is_auto && p.config == 0 && !is_past_stated_limit && sortlab_problem_is_valid(&p))
        fail_on(v, &p, "it is not supported");
      continue;
    }
    const size_t scratch_bytes = v->scratch_bytes(&p);
    const sortlab_result result = run(v, &p, scratch_bytes);
    if (runtime.last_refusal) // even if the variant did not notice
      fail_on(v, &p, runtime.last_refusal);
    if (result.status != SORTLAB_OK)
      fail_on(v, &p, result.path);
    if (sizes % SIZES_PER_REFUSAL == 0)
      refuse_each_call(v, &p, scratch_bytes);
    if (seen.changed_allowance)
      fail_on(v, &p, "it changed a kernel's allowance of shared memory, which other host threads would see");
  }
}

static void walk_problems(const sortlab_variant *v, int config) {
  static const int64_t rows[] = {1, 3, 70000};
  sortlab_problem p = {
      .size = sizeof p, .op = v->op, .config = config, .record_bytes = 64, .table_entries = 1};
  for (p.key = SORTLAB_I8; p.key <= SORTLAB_F64; ++p.key)
    for (p.value = SORTLAB_VALUE_NONE; p.value <= SORTLAB_VALUE_RECORD; ++p.value)
      for (size_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
        p.rows = rows[i];
        p.column_count = v->op == SORTLAB_ORDER_BY ? 1 + (int)p.key % 3 : 0;
        for (int column = 0; column < p.column_count; ++column)
          p.columns[column] = (sortlab_column){p.key, .has_validity = p.key % 2};
        walk_sizes(v, p);
        sortlab_problem other = p;
        other.select_by = v->op == SORTLAB_PARTITION ? SORTLAB_BY_FLAGS : SORTLAB_BY_PREDICATE;
        other.comparator = v->op == SORTLAB_SORT ? SORTLAB_COMPARE_TABLE : SORTLAB_COMPARE_KEYS;
        walk_sizes(v, other);
        // The same numbers of segments, in place of rows.
        other = p;
        other.features = SORTLAB_SEGMENTED;
        other.wide_offsets = true;
        other.segments = p.rows;
        other.rows = 1;
        walk_sizes(v, other);
      }
}

int main(int count, char **words) {
  runtime = (ptx_runtime){count == 2 ? gpu_of((int)strtol(words[1], NULL, 10)) : NULL,
                          .only_checks_launches = true, .admit = admit};
  if (!runtime.gpu) {
    fputs("usage: walk ARCHITECTURE, such as 86\n", stderr);
    return 2;
  }
  for (const registry_entry *entry = sortlab_registry; entry->timed; ++entry) {
    walk_problems(entry->timed, 0);
    for (int config = 0; entry->timed->configs && entry->timed->configs[config].name; ++config)
      walk_problems(entry->timed, config + 1);
  }
  printf("sm_%d: %ld legal launches, fills and copies; %ld refusals reported\n", runtime.gpu->architecture,
         seen.enqueued, seen.refusals);
}

// walk ARCHITECTURE...: calls every variant at rising sizes up to 2^32, on a mock of each of these GPUs.
// Every launch must be legal there. Then each CUDA call in turn is refused, which must stop and fail the run.
#include "backends/backend.h"
#include "core/contract.h"
#include "mock_cuda.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A T4, an A100, an RTX 3090, an L4, an H100, a B200 and an RTX 5090.
static const gpu_model GPUS[] = {{75, 40, 1024, 16, 64, 64},    {80, 108, 2048, 32, 164, 163},
                                 {86, 82, 1536, 16, 100, 99},   {89, 58, 1536, 24, 100, 99},
                                 {90, 132, 2048, 32, 228, 227}, {100, 148, 2048, 32, 228, 227},
                                 {120, 170, 1536, 24, 100, 99}};

static long refusals;

static void fail(const sortlab_variant *v, const sortlab_problem *p, const char *what) {
  printf("sm_%d: %s, op %d, config %d, key %d, value %d, %" PRId64 " rows of %" PRId64 ": %s\n",
         mock.gpu->architecture, v->name, p->op, p->config, p->key, p->value, p->rows, p->n, what);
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
  mock.calls = mock.after_refusal = 0;
  return v->run(p, &b, NULL);
}

static void refuse_each_call(const sortlab_variant *v, const sortlab_problem *p, size_t scratch_bytes) {
  for (mock.refuse_call = 1;; ++mock.refuse_call, ++refusals) {
    const sortlab_result result = run(v, p, scratch_bytes);
    if (mock.calls < mock.refuse_call)
      break;
    if (result.status != SORTLAB_LAUNCH_FAILED || sortlab_cuda_error(result) != INJECTED_ERROR ||
        strcmp(result.path, "out of memory") != 0)
      fail(v, p, "a refused call was not reported with its reason");
    if (mock.after_refusal > 0 || *mock.illegal)
      fail(v, p, *mock.illegal ? mock.illegal : "work was enqueued after a refusal");
  }
  mock.refuse_call = 0;
}

static void walk_sizes(const sortlab_variant *v, sortlab_problem p) {
  enum { FINE_STEP = 24, COARSE_STEP = 2, SIZES_PER_REFUSAL = 32 };
  const bool is_auto = strcmp(v->name, "auto") == 0;
  const int step = is_auto && p.rows == 1 ? FINE_STEP : COARSE_STEP;
  static const int64_t counts[] = {1, 16, 32, 500, 2048, 4096, 5000};
  size_t sizes = 0;
  for (p.n = 1; p.n * p.rows <= (int64_t)1 << 32; p.n += p.n / step + 1, ++sizes) {
    p.k = counts[sizes % (sizeof counts / sizeof *counts)];
    p.left_n = p.op == SORTLAB_MERGE ? p.n / 3 : 0;
    if (!v->supports(&p)) {
      if (is_auto && p.config == 0 && sortlab_problem_is_valid(&p))
        fail(v, &p, "it is not supported");
      continue;
    }
    const size_t scratch_bytes = v->scratch_bytes(&p);
    const sortlab_result result = run(v, &p, scratch_bytes);
    if (result.status != SORTLAB_OK || *mock.illegal)
      fail(v, &p, *mock.illegal ? mock.illegal : result.path);
    if (sizes % SIZES_PER_REFUSAL == 0)
      refuse_each_call(v, &p, scratch_bytes);
  }
}

static void walk_problems(const sortlab_variant *v, int config) {
  static const int64_t rows[] = {1, 3, 70000};
  sortlab_problem p = {.size = sizeof p, .op = v->op, .config = config, .record_bytes = 64};
  for (p.key = SORTLAB_I8; p.key <= SORTLAB_F64; ++p.key)
    for (p.value = SORTLAB_VALUE_NONE; p.value <= SORTLAB_VALUE_RECORD; ++p.value)
      for (size_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
        p.rows = rows[i];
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
  for (int i = 1; i < count; ++i)
    for (size_t g = 0; g < sizeof GPUS / sizeof *GPUS; ++g) {
      if (GPUS[g].architecture != strtol(words[i], NULL, 10))
        continue;
      mock = (mock_cuda){.gpu = &GPUS[g]};
      refusals = 0;
      for (const registry_entry *entry = sortlab_registry; entry->timed; ++entry) {
        walk_problems(entry->timed, 0);
        for (int config = 0; entry->timed->configs && entry->timed->configs[config].name; ++config)
          walk_problems(entry->timed, config + 1);
      }
      printf("sm_%d: %ld legal launches, %ld refusals reported\n", GPUS[g].architecture, mock.launches,
             refusals);
    }
}

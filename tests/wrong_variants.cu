// One small sort of u32 keys, and a variant of it for each way of being wrong. They show that the harness
// can fail, and that it says why.
#include "core/counting.cuh"
#include "core/variant.cuh"
#include "primitives/look_back.cuh"

#include <cstdlib>
#include <unistd.h>

namespace sortlab {
namespace {

enum class Fault {
  NONE,
  WRITES_NOTHING,
  WRITES_ZEROS,
  DOUBLES_A_KEY,
  UNSTABLE,
  DETACHES_VALUES,
  PAST_OUTPUT,
  FAR_PAST_OUTPUT,
  BEFORE_OUTPUT,
  PAST_SHARED,
  BEFORE_SHARED,
  PAST_SCRATCH,
  READS_PAST_INPUT,
  NEEDS_ZEROED_SCRATCH,
  WRITES_INPUT,
  RIGHT_ONCE,
  MISSES_BARRIER,
  RACES_HARMLESSLY,
  SPLITS_BARRIER,
  WAITS_FOR_EVER,
  STRAY_POINTER,
  DIVERGES,
  LOOPS_FOR_EVER,
  LESS_OR_EQUAL,
  WRONG_ON_ONE_PATTERN,
  REPLAYS,
  OTHER_STREAM,
  SHARES_STATE,
  EXITS,
  DAWDLES
};

constexpr int THREADS = 128;
// Faults that could leave a GPU waiting for ever, or that write outside a buffer, exist only on the emulator.
#ifdef __CUDACC__
constexpr bool EMULATED = false;
#else
constexpr bool EMULATED = true;
#endif

__device__ u32 kept_keys[THREADS]; // state outside the buffers

__global__ void keep(const u32 *keys, int n) {
  if (thread_index() < n)
    kept_keys[threadIdx.x] = keys[threadIdx.x];
#ifdef __CUDACC__
  __nanosleep(100'000); // as long as real work, so that the streams overlap
#endif
}

__global__ void sort_row(Buffers b, int n, Fault fault) {
  SHARED(u32[THREADS], keys);
  const int own = thread_index();
  u32 *in = static_cast<u32 *>(const_cast<void *>(b.keys_in)), *scratch = static_cast<u32 *>(b.scratch);
  u32 *out = static_cast<u32 *>(b.keys_out), *values = static_cast<u32 *>(b.values_out);
  if (own < n)
    keys[own] = fault == Fault::REPLAYS || fault == Fault::SHARES_STATE ? kept_keys[own] : in[own];
  if (EMULATED && fault == Fault::SPLITS_BARRIER && own == 1)
    __syncwarp();
  if (EMULATED && fault == Fault::DIVERGES && own % 2 == 1)
    __syncthreads(); // the odd threads' own; NOLINT(bugprone-branch-clone)
  else if (fault != Fault::MISSES_BARRIER)
    __syncthreads();
  while (EMULATED && fault == Fault::LOOPS_FOR_EVER && *static_cast<volatile u32 *>(scratch) != 12345) {
  }
  if (fault == Fault::WAITS_FOR_EVER)
    for (SpinWait wait; observe(scratch) != 12345;)
      wait.pause();
  if (fault == Fault::RACES_HARMLESSLY && own == 0)
    atomicAdd(&keys[0], 0U); // others are reading it
  if (own >= n || fault == Fault::WRITES_NOTHING)
    return;

  int place = 0;
  for (int i = 0; i < n; ++i)
    place += keys[i] < keys[own] || (keys[i] == keys[own] && (fault == Fault::UNSTABLE ? i > own : i < own));
  if (fault == Fault::LESS_OR_EQUAL) {
    Counter count(b.tally);
    const auto before = [&](u32 x, u32 y) {
      count(true);
      return x <= y;
    };
    place = 0;
    for (int i = 0; i < n; ++i)
      place += i < own ? !before(keys[own], keys[i]) : i > own && before(keys[i], keys[own]);
  }
  if (fault == Fault::WRONG_ON_ONE_PATTERN && n == 5 && keys[0] == 1 && keys[1] == 0 && keys[2] == 1 &&
      keys[3] == 1 && keys[4] == 0)
    place = own;
  out[place] = fault == Fault::WRITES_ZEROS ? 0 : keys[own];
  values[fault == Fault::DETACHES_VALUES ? own : place] = own;
  if (fault == Fault::NEEDS_ZEROED_SCRATCH)
    out[place] += *scratch;
  __syncthreads();
  if (own > 0)
    return;
  switch (fault) {
  case Fault::DOUBLES_A_KEY: out[n / 2] = out[n / 2 - 1]; break;
  case Fault::WRITES_INPUT: in[3] ^= 1; break;
  case Fault::READS_PAST_INPUT: // only at n = 2, since each memcheck error restarts the worker
    *scratch = in[n == 2 ? n : 0];
    break;
#ifndef __CUDACC__
  case Fault::PAST_OUTPUT: out[n] = 0; break;
  case Fault::FAR_PAST_OUTPUT:
    for (int i = 0; i < 4000; ++i)
      out[n + i] = 0x01010101;
    break;
  case Fault::BEFORE_OUTPUT: values[-1] = ~0U; break;
  case Fault::PAST_SHARED:
    for (int i = 0; i < n * n; ++i)
      keys[THREADS - 1 + n + i] = 0x01010101;
    break;
  case Fault::BEFORE_SHARED: keys[own - 1] = 0; break;
  case Fault::PAST_SCRATCH: scratch[1] = 7; break;
  case Fault::STRAY_POINTER: out[i64(1) << 44] = 0; break;
#endif
  default: break;
  }
}

bool supports(const Problem *p) {
  return p->key == SORTLAB_U32 && p->value == SORTLAB_VALUE_INDEX && p->rows == 1 && p->n <= THREADS &&
         !p->descending && !p->has_bit_range && p->comparator == SORTLAB_COMPARE_KEYS;
}

size_t scratch_bytes(const Problem *) { return sizeof(u32); }

// On a GPU the first call is only captured, and never runs.
constexpr int FIRST_CALLS = EMULATED ? 1 : 2;

template <Fault FAULT>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  static int calls = 0;
  const Fault fault = FAULT == Fault::RIGHT_ONCE && calls++ >= FIRST_CALLS ? Fault::WRITES_NOTHING : FAULT;
  if (FAULT == Fault::SHARES_STATE || (FAULT == Fault::REPLAYS && calls++ < FIRST_CALLS))
    launch(keep, {1, THREADS}, stream, static_cast<const u32 *>(b.keys_in), int(p.n));
  if (FAULT == Fault::EXITS)
    exit(0);
  if (FAULT == Fault::DAWDLES)
    sleep(30);
  launch(sort_row, {1, THREADS}, FAULT == Fault::OTHER_STREAM ? Stream() : stream, b, int(p.n), fault);
  return took("test");
}

sortlab_result run_unchecked(const Problem *p, const Buffers *b, void *stream) {
  Buffers believed = *b;
  believed.scratch_bytes = scratch_bytes(p);
  return run_checked<supports, scratch_bytes, enqueue<Fault::NONE>>(*p, believed, SORTLAB_TWO_OUTPUTS,
                                                                    Stream(stream));
}

template <Fault FAULT>
constexpr sortlab_variant sort_with(const char *name, u32 promises = SORTLAB_STABLE) {
  return make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<FAULT>>(
      {.name = name,
       .summary = "a test of the harness",
       .serves = "one short row of u32 with index",
       .promises = promises | SORTLAB_CAPTURABLE});
}

constexpr sortlab_variant with_run(sortlab_variant v, decltype(v.run) run) {
  v.run = run;
  return v;
}

size_t divides_by_zero(const Problem *p) { return size_t(400 / (p->n - 100)) % 8 + sizeof(u32); }

constexpr sortlab_variant with_scratch(sortlab_variant v, size_t (*bytes)(const Problem *)) {
  v.scratch_bytes = bytes;
  return v;
}

// A partition by flags, one warp a tile, whose look-back reads one window and takes that for all there is.
__global__ void partition_tile(Buffers b, int n) {
  const Statuses<u32> statuses = {static_cast<u32 *>(b.scratch), 0};
  const int i = int(blockIdx.x) * WARP + lane_index(), earlier = int(blockIdx.x) - 1 - lane_index();
  const u32 chosen = __ballot_sync(ALL_LANES, i < n && b.flags[i]);
  if (lane_index() == 0)
    statuses.announce(blockIdx.x, __popc(chosen), false);
  u32 status = statuses.encode(0, true);
  for (SpinWait wait; earlier >= 0 && !statuses.is_ready(status = observe(statuses.words + earlier));)
    wait.pause();
  const u32 totals = __ballot_sync(ALL_LANES, statuses.is_total(status));
  const u32 before = warp_sum(totals == 0 || lane_index() < __ffs(totals) ? status >> Offsets::TAG_BITS : 0);
  if (lane_index() == 0)
    statuses.announce(blockIdx.x, before + __popc(chosen), true);
  const u32 place = before + __popc(chosen & ((1U << lane_index()) - 1));
  const bool own = chosen >> lane_index() & 1;
  if (i < n)
    static_cast<u32 *>(own ? b.keys_out : b.rejected_keys)[own ? place : i - place] =
        static_cast<const u32 *>(b.keys_in)[i];
  if (i == n - 1)
    *b.selected_count = before + __popc(chosen);
}

bool supports_partition(const Problem *p) {
  return p->key == SORTLAB_U32 && p->value == SORTLAB_VALUE_NONE && p->select_by == SORTLAB_BY_FLAGS &&
         !p->discard && p->n < 1 << 20;
}

size_t status_bytes(const Problem *p) { return ceil_div(p->n, WARP) * sizeof(u32); }

sortlab_result enqueue_partition(const Problem &p, const Buffers &b, Stream stream) {
  fill_bytes(b.scratch, 0, status_bytes(&p), stream);
  launch(partition_tile, {ceil_div(p.n, WARP), WARP}, stream, b, int(p.n));
  return took("test");
}

constexpr sortlab_config ONE_WARP[] = {{"32", WARP, 0}, {}};

} // namespace

SORTLAB_VARIANT(partition, short_look_back) =
    make_variant<SORTLAB_PARTITION, supports_partition, status_bytes, enqueue_partition>({
        .name = "short_look_back",
        .summary = "a test of the harness",
        .serves = "u32 keys by flags",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS,
        .configs = ONE_WARP,
    });

SORTLAB_VARIANT(sort, writes_nothing) = sort_with<Fault::WRITES_NOTHING>("writes_nothing");
SORTLAB_VARIANT(sort, writes_zeros) = sort_with<Fault::WRITES_ZEROS>("writes_zeros");
SORTLAB_VARIANT(sort, doubles_a_key) = sort_with<Fault::DOUBLES_A_KEY>("doubles_a_key");
SORTLAB_VARIANT(sort, unstable) = sort_with<Fault::UNSTABLE>("unstable");
SORTLAB_VARIANT(sort, detaches_values) = sort_with<Fault::DETACHES_VALUES>("detaches_values");
SORTLAB_VARIANT(sort, past_output) = sort_with<Fault::PAST_OUTPUT>("past_output");
SORTLAB_VARIANT(sort, far_past_output) = sort_with<Fault::FAR_PAST_OUTPUT>("far_past_output");
SORTLAB_VARIANT(sort, past_shared) = sort_with<Fault::PAST_SHARED>("past_shared");
SORTLAB_VARIANT(sort, before_shared) = sort_with<Fault::BEFORE_SHARED>("before_shared");
SORTLAB_VARIANT(sort, before_output) = sort_with<Fault::BEFORE_OUTPUT>("before_output");
SORTLAB_VARIANT(sort, past_scratch) = sort_with<Fault::PAST_SCRATCH>("past_scratch");
SORTLAB_VARIANT(sort, reads_past_input) = sort_with<Fault::READS_PAST_INPUT>("reads_past_input");
SORTLAB_VARIANT(sort, needs_zeroed_scratch) = sort_with<Fault::NEEDS_ZEROED_SCRATCH>("needs_zeroed_scratch");
SORTLAB_VARIANT(sort, writes_input) = sort_with<Fault::WRITES_INPUT>("writes_input");
SORTLAB_VARIANT(sort, right_once) = sort_with<Fault::RIGHT_ONCE>("right_once");
SORTLAB_VARIANT(sort, misses_barrier) = sort_with<Fault::MISSES_BARRIER>("misses_barrier");
SORTLAB_VARIANT(sort, races_harmlessly) = sort_with<Fault::RACES_HARMLESSLY>("races_harmlessly");
SORTLAB_VARIANT(sort, splits_barrier) = sort_with<Fault::SPLITS_BARRIER>("splits_barrier");
SORTLAB_VARIANT(sort, waits_for_ever) = sort_with<Fault::WAITS_FOR_EVER>("waits_for_ever");
SORTLAB_VARIANT(sort, stray_pointer) = sort_with<Fault::STRAY_POINTER>("stray_pointer");
SORTLAB_VARIANT(sort, unstable_and_detached) = sort_with<Fault::DETACHES_VALUES>("unstable_and_detached", 0);
SORTLAB_VARIANT(sort, takes_short_scratch) = with_run(sort_with<Fault::NONE>("takes_short_scratch"),
                                                      run_unchecked);
SORTLAB_VARIANT(sort, diverges) = sort_with<Fault::DIVERGES>("diverges");
SORTLAB_VARIANT(sort, loops_for_ever) = sort_with<Fault::LOOPS_FOR_EVER>("loops_for_ever");
SORTLAB_VARIANT(sort, less_or_equal) = sort_with<Fault::LESS_OR_EQUAL>("less_or_equal",
                                                                       SORTLAB_STABLE | SORTLAB_COMPARES);
SORTLAB_VARIANT(sort, wrong_on_one_pattern) = sort_with<Fault::WRONG_ON_ONE_PATTERN>("wrong_on_one_pattern");
SORTLAB_VARIANT(sort, replays) = sort_with<Fault::REPLAYS>("replays");
SORTLAB_VARIANT(sort, other_stream) = sort_with<Fault::OTHER_STREAM>("other_stream");
SORTLAB_VARIANT(sort, shares_state) = sort_with<Fault::SHARES_STATE>("shares_state");
SORTLAB_VARIANT(sort, exits) = sort_with<Fault::EXITS>("exits");
SORTLAB_VARIANT(sort, dawdles) = sort_with<Fault::DAWDLES>("dawdles");
SORTLAB_VARIANT(sort, dies_when_asked) = with_scratch(sort_with<Fault::NONE>("dies_when_asked"),
                                                      divides_by_zero);

// These two are right.
SORTLAB_VARIANT(sort, right) = sort_with<Fault::NONE>("right");
SORTLAB_VARIANT(sort, honestly_unstable) = sort_with<Fault::UNSTABLE>("honestly_unstable", 0);

} // namespace sortlab

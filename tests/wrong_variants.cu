// One small sort of u32 keys, and a variant of it for each way of being wrong. They show that the harness
// can fail, and that it says why.
#include "common/variant.cuh"

namespace {

enum class Fault {
  NONE,
  WRITES_NOTHING,
  WRITES_ZEROS,
  DOUBLES_A_KEY,
  UNSTABLE,
  DETACHES_VALUES,
  PAST_OUTPUT,
  BEFORE_OUTPUT,
  PAST_SCRATCH,
  NEEDS_ZEROED_SCRATCH,
  WRITES_INPUT,
  RIGHT_ONCE,
  MISSES_BARRIER,
  RACES_HARMLESSLY,
  SPLITS_BARRIER,
  WAITS_FOR_EVER,
  STRAY_POINTER
};

constexpr int THREADS = 128;

__global__ void sort_row(Buffers b, int n, Fault fault) {
  SHARED(u32[THREADS], keys);
  const int own = thread_index();
  u32 *in = static_cast<u32 *>(const_cast<void *>(b.keys_in)), *scratch = static_cast<u32 *>(b.scratch);
  u32 *out = static_cast<u32 *>(b.keys_out), *values = static_cast<u32 *>(b.values_out);
  if (own < n)
    keys[own] = in[own];
  if (fault == Fault::SPLITS_BARRIER && own == 1)
    __syncwarp();
  if (fault != Fault::MISSES_BARRIER)
    __syncthreads();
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
  out[place] = fault == Fault::WRITES_ZEROS ? 0 : keys[own];
  values[fault == Fault::DETACHES_VALUES ? own : place] = own;
  if (fault == Fault::NEEDS_ZEROED_SCRATCH)
    out[place] += *scratch;
  __syncthreads();
  if (own > 0)
    return;
  switch (fault) {
  case Fault::DOUBLES_A_KEY: out[n / 2] = out[n / 2 - 1]; break;
  case Fault::PAST_OUTPUT: out[n] = 0; break;
  case Fault::BEFORE_OUTPUT: values[-1] = ~0U; break;
  case Fault::PAST_SCRATCH: scratch[1] = 7; break;
  case Fault::WRITES_INPUT: in[3] ^= 1; break;
  case Fault::STRAY_POINTER: out[i64(1) << 44] = 0; break;
  default: break;
  }
}

bool supports(const Problem *p) {
  return p->key == SORTLAB_U32 && p->value == SORTLAB_VALUE_INDEX && p->rows == 1 && p->n <= THREADS &&
         !p->descending && !p->has_bit_range && p->comparator == SORTLAB_COMPARE_KEYS;
}

size_t scratch_bytes(const Problem *) { return sizeof(u32); }

template <Fault FAULT>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  static int calls = 0;
  const Fault fault = FAULT == Fault::RIGHT_ONCE && calls++ > 0 ? Fault::WRITES_NOTHING : FAULT;
  launch(sort_row, {1, THREADS}, stream, b, int(p.n), fault);
  return took("test");
}

sortlab_result run_unchecked(const Problem *p, const Buffers *b, void *stream) {
  Buffers believed = *b;
  believed.scratch_bytes = scratch_bytes(p);
  return checked<supports, scratch_bytes, enqueue<Fault::NONE>>(p, &believed, stream);
}

template <Fault FAULT>
constexpr sortlab_variant
sort_with(const char *name, u32 promises = SORTLAB_STABLE,
          decltype(sortlab_variant::run) run = checked<supports, scratch_bytes, enqueue<FAULT>>) {
  return {SORTLAB_ABI_VERSION,
          sizeof(sortlab_variant),
          name,
          "a test of the harness",
          "one short row of u32 with index",
          SORTLAB_SORT,
          promises | SORTLAB_CAPTURABLE,
          SORTLAB_NANS_LAST,
          SORTLAB_TWO_OUTPUTS,
          nullptr,
          nullptr,
          supports,
          scratch_bytes,
          run};
}

} // namespace

SORTLAB_VARIANT(sort, writes_nothing) = sort_with<Fault::WRITES_NOTHING>("writes_nothing");
SORTLAB_VARIANT(sort, writes_zeros) = sort_with<Fault::WRITES_ZEROS>("writes_zeros");
SORTLAB_VARIANT(sort, doubles_a_key) = sort_with<Fault::DOUBLES_A_KEY>("doubles_a_key");
SORTLAB_VARIANT(sort, unstable) = sort_with<Fault::UNSTABLE>("unstable");
SORTLAB_VARIANT(sort, detaches_values) = sort_with<Fault::DETACHES_VALUES>("detaches_values");
SORTLAB_VARIANT(sort, past_output) = sort_with<Fault::PAST_OUTPUT>("past_output");
SORTLAB_VARIANT(sort, before_output) = sort_with<Fault::BEFORE_OUTPUT>("before_output");
SORTLAB_VARIANT(sort, past_scratch) = sort_with<Fault::PAST_SCRATCH>("past_scratch");
SORTLAB_VARIANT(sort, needs_zeroed_scratch) = sort_with<Fault::NEEDS_ZEROED_SCRATCH>("needs_zeroed_scratch");
SORTLAB_VARIANT(sort, writes_input) = sort_with<Fault::WRITES_INPUT>("writes_input");
SORTLAB_VARIANT(sort, right_once) = sort_with<Fault::RIGHT_ONCE>("right_once");
SORTLAB_VARIANT(sort, misses_barrier) = sort_with<Fault::MISSES_BARRIER>("misses_barrier");
SORTLAB_VARIANT(sort, races_harmlessly) = sort_with<Fault::RACES_HARMLESSLY>("races_harmlessly");
SORTLAB_VARIANT(sort, splits_barrier) = sort_with<Fault::SPLITS_BARRIER>("splits_barrier");
SORTLAB_VARIANT(sort, waits_for_ever) = sort_with<Fault::WAITS_FOR_EVER>("waits_for_ever");
SORTLAB_VARIANT(sort, stray_pointer) = sort_with<Fault::STRAY_POINTER>("stray_pointer");
SORTLAB_VARIANT(sort, unstable_and_detached) = sort_with<Fault::DETACHES_VALUES>("unstable_and_detached", 0);
SORTLAB_VARIANT(sort, takes_short_scratch) = sort_with<Fault::NONE>("takes_short_scratch", SORTLAB_STABLE,
                                                                    run_unchecked);

// These two are right.
SORTLAB_VARIANT(sort, right) = sort_with<Fault::NONE>("right");
SORTLAB_VARIANT(sort, honestly_unstable) = sort_with<Fault::UNSTABLE>("honestly_unstable", 0);

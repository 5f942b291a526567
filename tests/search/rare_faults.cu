// Variants whose faults need a kind of input or state that no listed case has. Most run on one thread, since
// only their answers matter.
#include "core/counting.cuh"
#include "core/variant.cuh"

#include <algorithm>
#include <vector>

namespace sortlab {
namespace {

enum class Fault {
  NONE,
  NARROW_INDEX,
  LANE_QUEUE,
  SEAM,
  KEY_IS_JUNK,
  CROWDED_ROWS,
  ONLY_SMALL_MULTIPLES,
  STALE_FLAG,
  NEEDS_RESIDENCY
};

struct Job {
  const u32 *keys;
  u32 *keys_out, *indices, *flag;
  i64 n, slots;
};

// A stable sort of a row, of which the first `slots` are written.
template <Fault FAULT>
__global__ void sort_row(Job job) {
  constexpr u32 LANES = 32, LANE_QUEUE = 8, TILE = 256, MOST_IN_BIN = 1 << 14, MOST_ROWS = 32, SMALL = 8192;
  const u32 *keys = job.keys + blockIdx.x * job.n;
  std::vector<u64> items(job.n);
  for (i64 i = 0; i < job.n; ++i)
    items[i] = u64(keys[i]) << 32 | (FAULT == Fault::NARROW_INDEX ? i % (1 << 20) : i);

  bool is_skipped = FAULT == Fault::ONLY_SMALL_MULTIPLES && job.n > SMALL;
  if (FAULT == Fault::SEAM && job.n > 2 * TILE) { // takes sorted tiles for a sorted row
    is_skipped = true;
    for (i64 i = 1; i < job.n && is_skipped; ++i)
      is_skipped = i % TILE == 0 || keys[i - 1] <= keys[i];
  }
  if (!is_skipped)
    std::partial_sort(items.begin(), items.begin() + job.slots, items.end());

  SHARED(u32, unwritten);
  u32 of_lanes[LANES] = {}, in_bin = 0;
  for (i64 slot = 0; slot < job.slots; ++slot) {
    const u32 key = u32(items[slot] >> 32), index = u32(items[slot]);
    in_bin = slot > 0 && key >> 24 == items[slot - 1] >> 56 ? in_bin + 1 : 1;
    if ((FAULT == Fault::LANE_QUEUE && job.slots <= 12 && ++of_lanes[index % LANES] > LANE_QUEUE) ||
        (FAULT == Fault::KEY_IS_JUNK && key == unwritten) ||
        (FAULT == Fault::CROWDED_ROWS && blockIdx.x >= MOST_ROWS && in_bin > MOST_IN_BIN))
      continue;
    job.keys_out[blockIdx.x * job.slots + slot] = key;
    job.indices[blockIdx.x * job.slots + slot] = index;
  }
}

// Skips its work if the flag says that it has been done, which it trusts to be unset at first.
__global__ void sort_once(Job job) {
  constexpr u32 DONE = 0x600DF00D;
  if (job.flag[blockIdx.x] != DONE)
    sort_row<Fault::NONE>(job);
  job.flag[blockIdx.x] = DONE;
}

// The first block waits for the last of four, which CUDA does not promise to start meanwhile.
__global__ void meet(u32 *flag) {
  if (blockIdx.x == gridDim.x - 1)
    publish(flag, 1);
  for (SpinWait spin; blockIdx.x == 0 && observe(flag) != 1;)
    spin.pause();
}

bool is_plain(const Problem &p, sortlab_value value) {
  return p.key == SORTLAB_U32 && p.value == value && !p.descending && !p.has_bit_range &&
         p.comparator == SORTLAB_COMPARE_KEYS;
}

template <Fault FAULT>
bool supports(const Problem *p) {
  return is_plain(*p, SORTLAB_VALUE_INDEX) && (FAULT != Fault::ONLY_SMALL_MULTIPLES || p->n % 1000 == 0);
}

size_t scratch_bytes(const Problem *p) { return sizeof(u32) * p->rows; }

template <Fault FAULT>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Job job = {static_cast<const u32 *>(b.keys_in),
                   static_cast<u32 *>(b.keys_out),
                   static_cast<u32 *>(b.values_out),
                   static_cast<u32 *>(b.scratch),
                   p.n,
                   p.op == SORTLAB_SORT ? p.n : sortlab_top_k_slots(&p)};
  if (FAULT == Fault::NEEDS_RESIDENCY) {
    fill_bytes(job.flag, 0, sizeof(u32), stream);
    launch(meet, {4, 1}, stream, job.flag);
  }
  launch(FAULT == Fault::STALE_FLAG ? sort_once : sort_row<FAULT>, {p.rows, 1}, stream, job);
  return took("test");
}

template <sortlab_op OP, Fault FAULT>
constexpr sortlab_variant with_fault(const char *name) {
  return make_variant<OP, supports<FAULT>, scratch_bytes, enqueue<FAULT>>({.name = name,
                                                                           .summary = "a test of the search",
                                                                           .serves = "u32 keys with indices",
                                                                           .promises = SORTLAB_STABLE});
}

// Hoare's partition around the median of the first, middle and last key. It is right, but quadratic at worst.
void quicksort(u32 *keys, int low, int high, Counter &count) {
  while (low < high) {
    const u32 a = keys[low], b = keys[(low + high) / 2], c = keys[high];
    const u32 pivot = count(a < b) ? (count(b < c)   ? b
                                      : count(a < c) ? c
                                                     : a)
                                   : (count(a < c)   ? a
                                      : count(b < c) ? c
                                                     : b);
    int i = low, j = high;
    while (i <= j) {
      while (count(keys[i] < pivot))
        ++i;
      while (count(pivot < keys[j]))
        --j;
      if (i <= j)
        exchange(keys[i++], keys[j--]);
    }
    quicksort(keys, low, j, count);
    low = i;
  }
}

__global__ void quicksort_row(const u32 *in, u32 *out, int n, sortlab_tally *tally) {
  Counter count(tally);
  std::copy(in, in + n, out);
  if (n > 1 << 20)
    out[0] = 0; // never runs
  quicksort(out, 0, n - 1, count);
}

bool quicksort_supports(const Problem *p) {
  return is_plain(*p, SORTLAB_VALUE_NONE) && p->rows == 1 && p->n <= 512;
}

sortlab_result enqueue_quicksort(const Problem &p, const Buffers &b, Stream stream) {
  launch(quicksort_row, {1, 1}, stream, static_cast<const u32 *>(b.keys_in), static_cast<u32 *>(b.keys_out),
         int(p.n), b.tally);
  return took("test");
}

} // namespace

SORTLAB_VARIANT(sort, right) = with_fault<SORTLAB_SORT, Fault::NONE>("right");
SORTLAB_VARIANT(top_k, narrow_index) = with_fault<SORTLAB_TOP_K, Fault::NARROW_INDEX>("narrow_index");
SORTLAB_VARIANT(top_k, lane_queue) = with_fault<SORTLAB_TOP_K, Fault::LANE_QUEUE>("lane_queue");
SORTLAB_VARIANT(sort, seam) = with_fault<SORTLAB_SORT, Fault::SEAM>("seam");
SORTLAB_VARIANT(sort, key_is_junk) = with_fault<SORTLAB_SORT, Fault::KEY_IS_JUNK>("key_is_junk");
SORTLAB_VARIANT(sort, crowded_rows) = with_fault<SORTLAB_SORT, Fault::CROWDED_ROWS>("crowded_rows");
SORTLAB_VARIANT(sort, multiples) = with_fault<SORTLAB_SORT, Fault::ONLY_SMALL_MULTIPLES>("multiples");
SORTLAB_VARIANT(sort, stale_flag) = with_fault<SORTLAB_SORT, Fault::STALE_FLAG>("stale_flag");
SORTLAB_VARIANT(sort, needs_residency) = with_fault<SORTLAB_SORT, Fault::NEEDS_RESIDENCY>("needs_residency");

SORTLAB_VARIANT(sort, quicksort) = make_variant<SORTLAB_SORT, quicksort_supports, no_scratch,
                                                enqueue_quicksort>({.name = "quicksort",
                                                                    .summary = "a test of hunt",
                                                                    .serves = "one row of up to 512 u32",
                                                                    .promises = SORTLAB_COMPARES});

} // namespace sortlab

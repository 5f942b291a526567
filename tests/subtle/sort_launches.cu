// Sorts whose arithmetic is right, but not their blocks, launches, scratch, state or comparison counts.
#include "core/counting.cuh"
#include "sort.cuh"

namespace sortlab::subtle {
namespace {

sortlab_result sort_rightly(const Problem &p, const Buffers &b, Stream stream) {
  return enqueue_sort<right_sort>(p, b, stream);
}

size_t one_word(const Problem *) { return sizeof(i64); }

void sort_one_row(const Problem &p, const Buffers &b, i64 number) {
  Row row(p, b);
  row.read(number);
  row.sort();
  write_row(row);
}

__global__ void pass_row_through_scratch(Problem p, Buffers b) {
  i64 &word = *static_cast<i64 *>(b.scratch);
  if (threadIdx.x == 0)
    word = blockIdx.x;
  __syncthreads();
  if (threadIdx.x == 1)
    sort_one_row(p, b, word);
}

// Every block broadcasts its row through the same word of global memory.
sortlab_result blocks_share_a_global_word(const Problem &p, const Buffers &b, Stream stream) {
  launch(pass_row_through_scratch, {p.rows, 2}, stream, p, b);
  return took("test");
}

__global__ void pass_row_without_barrier(Problem p, Buffers b) {
  SHARED(u32, number);
  if (threadIdx.x == 0)
    number = blockIdx.x;
  __syncwarp();
  if (threadIdx.x == blockDim.x - 1)
    sort_one_row(p, b, i64(number) % p.rows);
}

// Rows of 33 to 40 wide keys need a second warp, but still meet at a __syncwarp.
sortlab_result second_warp_is_not_awaited(const Problem &p, const Buffers &b, Stream stream) {
  if (p.n <= WARP || p.n > 40 || sortlab_key_bytes(p.key) < 8)
    return sort_rightly(p, b, stream);
  launch(pass_row_without_barrier, {p.rows, 2 * WARP}, stream, p, b);
  return took("test");
}

__global__ void sort_row_of_block(Problem p, Buffers b) {
  if (threadIdx.x == 0)
    sort_one_row(p, b, blockIdx.x);
}

// A thread takes three keys, so rows of 3073 to 3200 ask for more than 1024 threads.
sortlab_result block_outgrows_1024_threads(const Problem &p, const Buffers &b, Stream stream) {
  if (p.n <= 2048 || p.n > 3200)
    return sort_rightly(p, b, stream);
  launch(sort_row_of_block, {p.rows, int(ceil_div(p.n, 3))}, stream, p, b);
  return took("test");
}

// A row is taken into shared memory if its keys fit, but its positions go there too.
sortlab_result shared_memory_omits_positions(const Problem &p, const Buffers &b, Stream stream) {
  const size_t key_bytes = size_t(p.n) * sortlab_key_bytes(p.key);
  if (key_bytes > shared_memory_limit() || p.n < 4096 || sortlab_key_bytes(p.key) < 8)
    return sort_rightly(p, b, stream);
  launch(sort_row_of_block, {p.rows, 1, key_bytes + p.n * sizeof(u16)}, stream, p, b);
  return took("test");
}

// The scratch for several long rows is cleared on the default stream.
sortlab_result long_rows_clear_on_default_stream(const Problem &p, const Buffers &b, Stream stream) {
  fill_bytes(b.scratch, 0, one_word(&p), p.n > 4096 && p.rows > 1 ? Stream() : stream);
  return sort_rightly(p, b, stream);
}

constexpr i64 STATUS_TILE = 1536;
size_t status_bytes(const Problem *p) { return ceil_div(p->n, STATUS_TILE) * sizeof(u32); }

// The scratch has a status for each tile, but n / tile + 1 are cleared: one too many if the last is full.
sortlab_result clears_a_status_too_many(const Problem &p, const Buffers &b, Stream stream) {
  fill_bytes(b.scratch, 0, (p.n / STATUS_TILE + 1) * sizeof(u32), stream);
  return sort_rightly(p, b, stream);
}

__global__ void sort_from_ticket(Problem p, Buffers b) {
  for (u64 &ticket = *static_cast<u64 *>(b.scratch); ticket < u64(p.rows); ++ticket)
    sort_one_row(p, b, i64(ticket));
}

// The histogram kernel clears the ticket, and a range of at most one digit skips that kernel.
sortlab_result single_pass_keeps_stale_ticket(const Problem &p, const Buffers &b, Stream stream) {
  if (!p.has_bit_range || p.end_bit - p.begin_bit > 8 || p.n <= 4096)
    fill_bytes(b.scratch, 0, one_word(&p), stream);
  launch(sort_from_ticket, {1, 1}, stream, p, b);
  return took("test");
}

// It keeps a plan for the last problem and buffer, which holds for the keys that it first saw there alone.
sortlab_result plan_outlives_its_keys(const Problem &p, const Buffers &b, Stream stream) {
  static std::vector<char> planned_call, planned_keys;
  const auto bytes_of = [](const void *at, size_t count) {
    return std::vector<char>(static_cast<const char *>(at), static_cast<const char *>(at) + count);
  };
  const i64 call[] = {i64(b.keys_in), p.key,       p.value,   p.rows,      p.n,
                      p.descending,   p.begin_bit, p.end_bit, p.comparator};
  const std::vector<char> keys = bytes_of(b.keys_in, sortlab_items(&p) * sortlab_key_bytes(p.key));
  if (bytes_of(call, sizeof call) != planned_call) {
    planned_call = bytes_of(call, sizeof call);
    planned_keys = keys;
  }
  const sortlab_result result = sort_rightly(p, b, stream);
  if (keys != planned_keys)
    fill_bytes(b.keys_out, 0, keys.size(), stream);
  return result;
}

void sort_and_count(Row &row, i64 comparisons) {
  Counter count(row.b.tally);
  for (i64 i = 0; i < comparisons; ++i)
    count(true);
  row.sort();
}

// Its comparisons never pass through the counter.
void counts_nothing(Row &row) { sort_and_count(row, 0); }

// It counts one fewer than the n - 1 that any sort needs.
void counts_too_few(Row &row) { sort_and_count(row, row.p.n - 2); }

// Only the first row's block adds to the tally.
void counts_first_row_only(Row &row) {
  sort_and_count(row, row.number == 0 ? row.p.n * log2_ceil(row.p.n) : 0);
}

constexpr u32 COMPARING = PROMISES | SORTLAB_COMPARES;

} // namespace

#define ENQUEUED_BY(enqueue, scratch_bytes) sort_enqueued_by<enqueue, scratch_bytes>(#enqueue)
#define COUNTED_BY(step) sort_with<step>(#step, COMPARING)

SORTLAB_VARIANT(sort, blocks_share_a_global_word) = ENQUEUED_BY(blocks_share_a_global_word, one_word);
SORTLAB_VARIANT(sort, second_warp_is_not_awaited) = ENQUEUED_BY(second_warp_is_not_awaited, no_scratch);
SORTLAB_VARIANT(sort, block_outgrows_1024_threads) = ENQUEUED_BY(block_outgrows_1024_threads, no_scratch);
SORTLAB_VARIANT(sort, shared_memory_omits_positions) = ENQUEUED_BY(shared_memory_omits_positions, no_scratch);
SORTLAB_VARIANT(sort, long_rows_clear_on_default_stream) = ENQUEUED_BY(long_rows_clear_on_default_stream,
                                                                       one_word);
SORTLAB_VARIANT(sort, clears_a_status_too_many) = ENQUEUED_BY(clears_a_status_too_many, status_bytes);
SORTLAB_VARIANT(sort, single_pass_keeps_stale_ticket) = ENQUEUED_BY(single_pass_keeps_stale_ticket, one_word);
SORTLAB_VARIANT(sort, plan_outlives_its_keys) = ENQUEUED_BY(plan_outlives_its_keys, no_scratch);
SORTLAB_VARIANT(sort, counts_nothing) = COUNTED_BY(counts_nothing);
SORTLAB_VARIANT(sort, counts_too_few) = COUNTED_BY(counts_too_few);
SORTLAB_VARIANT(sort, counts_first_row_only) = COUNTED_BY(counts_first_row_only);

} // namespace sortlab::subtle

// Order-by as a series of stable cub::DeviceRadixSort calls, from the last bits of the rows to the first: one
// for each column, or one for each 64 bits of the packed columns. Both use the survey of
// device/packed_rows.cuh, and wait for it once, so that CUB sorts only the bits that are used, in 32-bit keys
// where those are enough.
#include "core/delegate.cuh"
#include "device/packed_rows.cuh"

#include <vector>

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, cub_radix);

namespace sortlab {
namespace {

const Delegate CUB = {SORTLAB_SYMBOL(sort, cub_radix)};
constexpr int THREADS = PackedRows::THREADS, ROWS = 4;

// Some bits of every row.
struct Pass {
  int first_bit, bits;

  Problem problem(i64 n) const {
    Problem p = {sizeof p, SORTLAB_SORT, bits <= 32 ? SORTLAB_U32 : SORTLAB_U64, SORTLAB_VALUE_U32, 1, n};
    p.has_bit_range = true;
    p.end_bit = bits;
    return p;
  }
};

// The first pass reads the rows in their order, and writes their numbers.
template <class Key>
__global__ void __launch_bounds__(THREADS)
    gather_bits(const PackedRows *packed, Pass pass, bool is_first, u32 *rows, Key *keys, i64 n) {
  const i64 first = i64(blockIdx.x) * ROWS * THREADS;
  StripedRows<ROWS> own(first, n);
  UNROLL
  for (i64 &row : own.rows)
    row = is_first ? row : rows[row];
  const BitWindow<ROWS> window = packed->window(own.rows, pass.first_bit);
  UNROLL
  for (int i = 0; i < ROWS; ++i)
    if (const i64 place = first + i * THREADS + threadIdx.x; place < n) {
      keys[place] = Key(window.words[i] >> (WINDOW_BITS - pass.bits));
      if (is_first)
        rows[place] = u32(place);
    }
}

template <bool PACKS>
std::vector<Pass> plan_passes(const PackedRows &found) {
  std::vector<Pass> passes;
  for (int i = 0, first = 0, end = 0; i < found.table.count; ++i) {
    end += int(found.extents[i].has_null) + found.extents[i].rank_bits();
    for (; (!PACKS || i + 1 == found.table.count) && first < end; first += passes.back().bits)
      passes.push_back({first, minimum(end - first, WINDOW_BITS)});
  }
  return passes.empty() ? std::vector<Pass>{{0, 1}} : passes;
}

struct Scratch {
  PackedRows *packed;
  u64 *keys_in, *keys_out;
  u32 *rows;
  size_t bytes;
  void *of_cub;
};

Scratch lay_out(const Problem &p, const Buffers &, ScratchCutter &cutter) {
  const size_t bytes =
      maximum(CUB.scratch_bytes(Pass{0, 32}.problem(p.n)), CUB.scratch_bytes(Pass{0, 64}.problem(p.n)));
  return {cutter.take<PackedRows>(1),
          cutter.take<u64>(p.n),
          cutter.take<u64>(p.n),
          cutter.take<u32>(p.n),
          bytes,
          cutter.take<char>(i64(bytes))};
}

bool supports(const Problem *p) {
  return p->config == 0 && p->value == SORTLAB_VALUE_INDEX && p->n <= INT32_MAX && !sortlab_has_strings(p);
}

template <bool PACKS>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  const Scratch scratch = lay_out(p, b, cutter);
  survey_table(p, b, scratch.packed, stream);
  PackedRows found = {};
  read_back(found, scratch.packed, stream);
  const std::vector<Pass> passes = plan_passes<PACKS>(found);
  u32 *rows = scratch.rows, *other = static_cast<u32 *>(b.values_out);
  if (passes.size() % 2 == 0) // so that the last pass writes the output
    exchange(rows, other);
  for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
    const Grid grid = {ceil_div(p.n, ROWS * THREADS), THREADS};
    const bool is_first = pass == passes.rbegin();
    if (pass->bits <= 32)
      launch(gather_bits<u32>, grid, stream, scratch.packed, *pass, is_first, rows,
             reinterpret_cast<u32 *>(scratch.keys_in), p.n);
    else
      launch(gather_bits<u64>, grid, stream, scratch.packed, *pass, is_first, rows, scratch.keys_in, p.n);
    CUB.run(pass->problem(p.n),
            {.size = sizeof(Buffers),
             .keys_in = scratch.keys_in,
             .values_in = rows,
             .keys_out = scratch.keys_out,
             .values_out = other,
             .scratch = scratch.of_cub,
             .scratch_bytes = scratch.bytes},
            stream);
    exchange(rows, other);
  }
  return took("DeviceRadixSort");
}

template <bool PACKS>
constexpr sortlab_variant variant(const char *name, const char *summary) {
  return make_variant<SORTLAB_ORDER_BY, supports, scratch_taken_by<lay_out>, enqueue<PACKS>>({
      .name = name,
      .summary = summary,
      .serves = "tables of fewer than 2^31 rows without strings, with index",
      .promises = SORTLAB_STABLE | SORTLAB_WAITS | SORTLAB_PEER,
  });
}

} // namespace

SORTLAB_VARIANT(order_by,
                cub_each_column) = variant<false>("cub_each_column",
                                                  "cub::DeviceRadixSort for each column, on its used bits");
SORTLAB_VARIANT(order_by, cub_packed_words) =
    variant<true>("cub_packed_words", "cub::DeviceRadixSort for each 64 bits of the packed columns");

} // namespace sortlab

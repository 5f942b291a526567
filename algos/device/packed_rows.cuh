// Each row of a table as a string of bits, which orders as the row does and is read a word at a time. A
// survey of the table first finds how few bits each field needs. A field then has:
//   - one bit that says null, if any row is null there;
//   - for a number, its rank less the field's least, in as many bits as the greatest needs;
//   - for a string, a 1 before each of its bytes and a 0 at its end, less the bytes that all strings start
//   with.
// No row's bits are the start of another's, so two rows that agree so far either both go on, or both end.
//
// Cost: the survey reads every number once, and of the strings their offsets and common start.
#pragma once

#include "core/digits.cuh"
#include "core/keys/table.cuh"
#include "core/variant.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {
namespace {

// What the survey finds of a field. Minima are inverted, so that all of it starts as zeros and only rises.
struct FieldExtent {
  u64 inverted_least, most; // of the ranks; of strings, the least number of bytes in common with one of them
  u64 has_null;

  HOST_DEVICE u64 least() const { return ~inverted_least; }
  HOST_DEVICE int rank_bits() const {
    const u64 span = most > least() ? most - least() : 0;
#ifdef __CUDA_ARCH__
    return bit_length(span);
#else
    return span ? 64 - __builtin_clzll(span) : 0;
#endif
  }
};

constexpr int WINDOW_BITS = 64;

// The 64 bits of some rows from one bit on. Past a row's end they are zeros.
template <int ROWS>
struct BitWindow {
  i64 at; // where the rows' next bits go, counted from the window's start
  u64 words[ROWS] = {};

  DEVICE bool sees(int count) const { return count > 0 && at + count > 0 && at < WINDOW_BITS; }

  // Appends bits_of(i), which has `count` bits, to each row.
  template <class BitsOf>
  DEVICE void put(int count, BitsOf bits_of) {
    if (sees(count)) {
      const int room = WINDOW_BITS - count - int(at);
      UNROLL
      for (int i = 0; i < ROWS; ++i)
        words[i] |= u64(bits_of(i)) << maximum(room, 0) >> maximum(-room, 0);
    }
    at += count;
  }
};

struct PackedRows {
  static constexpr int THREADS = 256, BITS_A_BYTE = 9;

  Table table;
  FieldExtent extents[Table::MOST_FIELDS];

  // No row has more bits, whatever the survey finds.
  static i64 most_bits(const Problem &p) {
    i64 bits = 0;
    for (const sortlab_column *c = p.columns; c < p.columns + p.column_count; ++c)
      bits += (c->key == SORTLAB_STRING ? BITS_A_BYTE * c->bytes + 1 : i64(8) * sortlab_key_bytes(c->key)) +
              (c->key == SORTLAB_I128 ? 2 : 1) * i64(c->has_validity);
    return bits;
  }

  // The bits of each row, if the table has no strings.
  HOST_DEVICE int fixed_bits() const {
    int bits = 0;
    for (int i = 0; i < table.count; ++i)
      bits += int(extents[i].has_null) + extents[i].rank_bits();
    return bits;
  }

  DEVICE static void put_string(BitWindow<1> &window, Bytes string, i64 common, bool descending) {
    constexpr int AT_ONCE = WINDOW_BITS / BITS_A_BYTE;
    constexpr u32 MORE = 1 << 8, ALL = 2 * MORE - 1;
    const i64 passed = minimum(maximum(-window.at, 0) / BITS_A_BYTE, string.count - common);
    window.at += passed * BITS_A_BYTE;
    for (i64 i = common + passed; i < string.count && window.at <= WINDOW_BITS; i += AT_ONCE) {
      const int taken = int(minimum(string.count - i, AT_ONCE));
      u64 bits = 0;
      UNROLL
      for (int k = 0; k < AT_ONCE; ++k)
        bits = bits << BITS_A_BYTE | ((k < taken ? string.at[i + k] : 0) ^ (descending ? ALL - MORE : MORE));
      window.put(taken * BITS_A_BYTE, [&](int) { return bits >> (AT_ONCE - taken) * BITS_A_BYTE; });
    }
    window.put(1, [&](int) { return descending; });
  }

  // It stops once it has passed the window, and reads no number outside it. Rows with strings differ in
  // length, so they must come one at a time.
  template <int ROWS>
  DEVICE BitWindow<ROWS> window(const i64 (&rows)[ROWS], i64 first_bit) const {
    BitWindow<ROWS> window = {-first_bit};
    for (int index = 0; index < table.count && window.at <= WINDOW_BITS; ++index) {
      const Field &field = table.fields[index];
      const FieldExtent extent = extents[index];
      const auto is_null = [&](int i) { return extent.has_null && field.is_null(rows[i]); };
      window.put(int(extent.has_null), [&](int i) { return is_null(i) != field.nulls_first; });
      if (!field.has_strings()) {
        u64 ranks[ROWS] = {};
        if (window.sees(extent.rank_bits()))
          field.load_ranks(rows, ranks);
        window.put(extent.rank_bits(), [&](int i) { return is_null(i) ? 0 : ranks[i] - extent.least(); });
      } else if constexpr (ROWS == 1) {
        if (!is_null(0))
          put_string(window, field.string(rows[0]), i64(extent.least()), field.descending);
      }
    }
    return window;
  }
};

// A thread's ROWS rows, from the block's `first` on. Those past the end repeat the last.
template <int ROWS>
struct StripedRows {
  i64 rows[ROWS];

  DEVICE StripedRows(i64 first, i64 n) {
    UNROLL
    for (int i = 0; i < ROWS; ++i)
      rows[i] = minimum(first + i * PackedRows::THREADS + threadIdx.x, n - 1);
  }
};

constexpr int SURVEYED_ROWS = 8; // by a thread at a time

// Each field gets an equal share of the blocks.
template <int THREADS>
__global__ void __launch_bounds__(THREADS) survey_fields(PackedRows *packed, i64 n) {
  SHARED(Extent<u64>[THREADS / WARP], of_warps);
  follow_previous_kernel();
  const u32 fields = packed->table.count, index = blockIdx.x % fields;
  const Field field = packed->table.fields[index];
  const i64 share = blockIdx.x / fields, shares = gridDim.x / fields;
  Extent<u64> own = {~u64(0), 0};
  bool has_null = false;
  if (field.has_strings()) {
    // Strings are compared with one that is not null, if there is such near the top. Any other would only
    // skip less.
    constexpr i64 MOST_NULLS_PASSED = 1024;
    i64 model = 0;
    while (model + 1 < minimum(n, MOST_NULLS_PASSED) && field.is_null(model))
      ++model;
    for (i64 row = share * THREADS + threadIdx.x; row < n && (own.least > 0 || field.validity);
         row += shares * THREADS)
      if (field.is_null(row))
        has_null = true;
      else if (const Bytes string = field.string(row); row == model)
        own.least = minimum(own.least, string.count);
      else
        own.least = string.common_with(field.string(model), i64(minimum(own.least, INT64_MAX)));
  } else {
    for (i64 first = share * SURVEYED_ROWS * THREADS; first < n; first += shares * SURVEYED_ROWS * THREADS) {
      const StripedRows<SURVEYED_ROWS> striped(first, n);
      u64 ranks[SURVEYED_ROWS];
      field.load_ranks(striped.rows, ranks);
      UNROLL
      for (int i = 0; i < SURVEYED_ROWS; ++i)
        if (field.is_null(striped.rows[i]))
          has_null = true;
        else
          own = {minimum(own.least, ranks[i]), maximum(own.most, ranks[i])};
    }
  }
  own = block_extent(own, of_warps);
  has_null = __syncthreads_or(has_null);
  if (FieldExtent &extent = packed->extents[index]; threadIdx.x == 0) {
    atomicMax(&extent.inverted_least, ~own.least);
    atomicMax(&extent.most, own.most);
    if (has_null)
      atomicMax(&extent.has_null, u64(1));
  }
}

// Fills in `packed`, which is in global memory, and reports bad offsets.
template <int THREADS = PackedRows::THREADS>
void survey_table(const Problem &p, const Buffers &b, PackedRows *packed, Stream stream) {
  constexpr i64 BLOCKS_PER_SM = 8;
  const int fields = Table::of(p, b).count;
  const i64 each =
      minimum(ceil_div(p.n, SURVEYED_ROWS * THREADS), ceil_div(BLOCKS_PER_SM * multiprocessors(), fields));
  fill_bytes(packed->extents, 0, sizeof packed->extents, stream);
  store_table(p, b, &packed->table, nullptr, stream);
  launch(survey_fields<THREADS>, {each * fields, THREADS, 0, true}, stream, packed, p.n);
}

} // namespace
} // namespace sortlab

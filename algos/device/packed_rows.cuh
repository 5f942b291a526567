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

// The 64 bits of a row from some bit on. Past the row's end they are zeros.
struct BitWindow {
  static constexpr int BITS = 64;

  i64 at; // where the row's next bits go, counted from the window's start
  u64 word = 0;

  DEVICE bool sees(i64 count) const { return count > 0 && at + count > 0 && at < BITS; }
  DEVICE void put(u64 bits, int count) {
    if (sees(count))
      word |= at + count <= BITS ? bits << (BITS - at - count) : bits >> (at + count - BITS);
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

  DEVICE static void put_string(BitWindow &window, Bytes string, i64 common, bool descending) {
    constexpr u32 MORE = 1 << 8, ALL = 2 * MORE - 1;
    const i64 passed = minimum(maximum(-window.at, 0) / BITS_A_BYTE, string.count - common);
    window.at += passed * BITS_A_BYTE;
    for (i64 i = common + passed; i < string.count && window.at <= window.BITS; ++i)
      window.put((MORE | string.at[i]) ^ (descending ? ALL : 0), BITS_A_BYTE);
    window.put(descending, 1);
  }

  // It stops once it has passed the window, and reads no number outside it.
  DEVICE BitWindow window(i64 row, i64 first_bit) const {
    BitWindow window = {-first_bit};
    for (int i = 0; i < table.count && window.at <= window.BITS; ++i) {
      const Field &field = table.fields[i];
      const FieldExtent extent = extents[i];
      const int null_bits = int(extent.has_null), rank_bits = extent.rank_bits();
      const bool is_null =
          null_bits && (field.has_strings() || window.sees(1 + rank_bits)) && field.is_null(row);
      window.put(is_null != field.nulls_first, null_bits);
      if (!field.has_strings())
        window.put(!is_null && window.sees(rank_bits) ? field.rank(row) - extent.least() : 0, rank_bits);
      else if (!is_null)
        put_string(window, field.string(row), i64(extent.least()), field.descending);
    }
    return window;
  }
};

// Each field gets an equal share of the blocks.
template <int THREADS>
__global__ void __launch_bounds__(THREADS) survey_fields(PackedRows *packed, i64 n) {
  const u32 fields = packed->table.count, index = blockIdx.x % fields;
  const Field field = packed->table.fields[index];
  const i64 first = i64(blockIdx.x / fields) * THREADS + threadIdx.x,
            step = i64(gridDim.x / fields) * THREADS;
  // Strings are compared with one that is not null, if there is such near the top. Any other would only skip
  // less.
  constexpr i64 MOST_NULLS_PASSED = 1024;
  i64 model = 0;
  while (field.has_strings() && model + 1 < minimum(n, MOST_NULLS_PASSED) && field.is_null(model))
    ++model;
  u64 least = ~u64(0), most = 0;
  bool has_null = false;
  for (i64 row = first; row < n; row += step)
    if (field.is_null(row)) {
      has_null = true;
    } else if (field.has_strings()) {
      const Bytes string = field.string(row);
      least = minimum(least, row == model
                                 ? string.count
                                 : string.common_with(field.string(model), i64(minimum(least, INT64_MAX))));
    } else {
      const u64 rank = field.rank(row);
      least = minimum(least, rank);
      most = maximum(most, rank);
    }
  const FieldExtent found = {warp_most(u64(~least)), warp_most(most), __any_sync(ALL_LANES, has_null) != 0};
  if (FieldExtent &extent = packed->extents[index]; lane_index() == 0) {
    atomicMax(&extent.inverted_least, found.inverted_least);
    atomicMax(&extent.most, found.most);
    atomicMax(&extent.has_null, found.has_null);
  }
}

// Fills in `packed`, which is in global memory, and reports bad offsets. `rows` is null, or gets the row
// numbers.
template <int THREADS = PackedRows::THREADS>
void survey_table(const Problem &p, const Buffers &b, PackedRows *packed, u32 *rows, Stream stream) {
  constexpr i64 BLOCKS_PER_SM = 8, FEWEST_ROWS_A_THREAD = 8;
  const int fields = Table::of(p, b).count;
  const i64 each = minimum(ceil_div(p.n, FEWEST_ROWS_A_THREAD * THREADS),
                           ceil_div(BLOCKS_PER_SM * multiprocessors(), fields));
  fill_bytes(packed->extents, 0, sizeof packed->extents, stream);
  store_table(p, b, &packed->table, rows, stream);
  launch(survey_fields<THREADS>, {each * fields, THREADS}, stream, packed, p.n);
}

} // namespace
} // namespace sortlab

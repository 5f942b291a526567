// The columns of an order-by as a kernel reads them, and the comparison of two rows.
#pragma once

#include "core/input/errors.cuh"
#include "core/order.cuh"

namespace sortlab {

struct Bytes {
  const u8 *at;
  i64 count;

  // How many bytes the two have in common at their start, looking at no more than `most`.
  DEVICE i64 common_with(Bytes other, i64 most = INT64_MAX) const {
    const i64 end = minimum(minimum(count, other.count), most);
    i64 i = 0;
    while (i < end && at[i] == other.at[i])
      ++i;
    return i;
  }
};

// A column, or one half of a column of 128-bit integers.
struct Field {
  const u8 *data, *validity;
  SegmentOffsets offsets; // null unless it has strings
  i64 bytes;
  Order<u64, Kind::EITHER> order;
  u8 width, stride, column;
  bool descending, nulls_first;

  HOST_DEVICE bool has_strings() const { return width == 0; }
  DEVICE bool is_null(i64 row) const { return validity && (validity[row / 8] >> row % 8 & 1) == 0; }

  DEVICE u64 rank(i64 row) const {
    u64 ranks[1];
    load_ranks({row}, ranks);
    return ranks[0];
  }

  // With all the loads in flight together.
  template <int ROWS>
  DEVICE void load_ranks(const i64 (&rows)[ROWS], u64 (&ranks)[ROWS]) const {
    const auto load = [&](auto key) {
      UNROLL
      for (int i = 0; i < ROWS; ++i)
        ranks[i] = *reinterpret_cast<const decltype(key) *>(data + rows[i] * stride);
    };
    // NOLINTNEXTLINE(bugprone-branch-clone): the types differ
    width == 4 ? load(u32()) : width == 8 ? load(u64()) : width == 2 ? load(u16()) : load(u8());
    order.settled([&](auto settled) {
      UNROLL
      for (u64 &rank : ranks)
        rank = settled.rank(rank);
    });
  }

  // Bad offsets give some string that lies within the data.
  DEVICE Bytes string(i64 row) const {
    const i64 begin = minimum(maximum(offsets[row], 0), bytes);
    return {data + begin, minimum(maximum(offsets[row + 1], begin), bytes) - begin};
  }

  // Negative if row a goes first, positive if b does, and 0 on a tie.
  DEVICE int compare(i64 a, i64 b) const {
    const auto three_way = [](auto x, auto y) { return int(y < x) - int(x < y); };
    if (is_null(a) || is_null(b))
      return nulls_first ? three_way(is_null(b), is_null(a)) : three_way(is_null(a), is_null(b));
    if (!has_strings())
      return three_way(rank(a), rank(b));
    const Bytes first = string(descending ? b : a), second = string(descending ? a : b);
    const i64 common = a == b ? first.count : first.common_with(second);
    return common < minimum(first.count, second.count) ? three_way(first.at[common], second.at[common])
                                                       : three_way(first.count, second.count);
  }
};

// A kernel that takes it by value should mark it __grid_constant__, or each thread gets a copy.
struct Table {
  static constexpr int MOST_FIELDS = 2 * SORTLAB_MOST_COLUMNS;

  Field fields[MOST_FIELDS];
  int count;

  static Table of(const sortlab_problem &p, const sortlab_buffers &b) {
    Table table = {};
    for (int i = 0; i < p.column_count; ++i) {
      const sortlab_column &column = p.columns[i];
      const auto add = [&](sortlab_key key, int skipped_bytes) {
        sortlab_problem of_one_key = {};
        of_one_key.key = key == SORTLAB_STRING ? SORTLAB_U8 : key;
        of_one_key.descending = column.descending;
        const auto *data = static_cast<const u8 *>(b.columns[i].data);
        table.fields[table.count++] = {data ? data + skipped_bytes : nullptr,
                                       column.has_validity ? b.columns[i].validity : nullptr,
                                       {b.columns[i].offsets, column.wide_offsets},
                                       column.bytes,
                                       Order<u64, Kind::EITHER>::of(of_one_key),
                                       u8(sortlab_key_bytes(key)),
                                       u8(sortlab_key_bytes(column.key)),
                                       u8(i),
                                       column.descending,
                                       column.nulls_first};
      };
      if (column.key == SORTLAB_I128)
        add(SORTLAB_I64, sizeof(u64));
      add(column.key == SORTLAB_I128 ? SORTLAB_U64 : column.key, 0);
    }
    return table;
  }

  DEVICE int compare(i64 a, i64 b) const {
    int sign = 0;
    for (int i = 0; i < count && sign == 0; ++i)
      sign = fields[i].compare(a, b);
    return sign;
  }
};

// The comparator of row numbers. Its table is in global memory.
struct RowLess {
  const Table *table;

  // Not inlined, since a sort would hold dozens of copies.
  __device__ __attribute__((noinline)) bool operator()(u32 a, u32 b) const {
    return table->compare(a, b) < 0;
  }
};

namespace {

// Puts a table into global memory. It also reports bad offsets of strings, and writes the row numbers to
// `rows`.
template <int THREADS>
__global__ void __launch_bounds__(THREADS)
    set_out_table(const __grid_constant__ Table table, Table *stored, u32 *rows, i64 n, InputErrors errors) {
  let_next_kernel_start();
  if (blockIdx.x == 0 && threadIdx.x < Table::MOST_FIELDS)
    stored->fields[threadIdx.x] = table.fields[threadIdx.x];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    stored->count = table.count;
  const i64 first = i64(blockIdx.x) * THREADS + threadIdx.x, step = i64(gridDim.x) * THREADS;
  for (i64 row = first; rows && row < n; row += step)
    rows[row] = u32(row);
  for (const Field *field = table.fields; field < table.fields + table.count; ++field)
    for (i64 i = first; field->has_strings() && i <= n; i += step)
      if (OffsetCheck{field->offsets, field->bytes}.is_bad(i))
        return errors.report(SORTLAB_BAD_STRING_OFFSET, i64(field->column) << SORTLAB_ERROR_COLUMN_SHIFT | i);
}

// Bad offsets can make every row's string as long as the whole column, and sorting those would take hours.
template <class = void>
__global__ void empty_strings_if_bad(Table *stored, InputErrors errors) {
  if (errors.were_reported())
    stored->fields[threadIdx.x].bytes = 0;
}

// Enqueues those kernels. `rows` may be null.
template <int THREADS = 256>
void store_table(const sortlab_problem &p, const sortlab_buffers &b, Table *stored, u32 *rows,
                 Stream stream) {
  constexpr i64 BLOCKS_PER_SM = 8;
  const i64 blocks = rows || sortlab_has_strings(&p)
                         ? minimum(ceil_div(p.n, THREADS), BLOCKS_PER_SM * multiprocessors())
                         : 1;
  launch(set_out_table<THREADS>, {blocks, THREADS}, stream, Table::of(p, b), stored, rows, p.n,
         InputErrors::of(b));
  if (b.error && sortlab_has_strings(&p))
    launch(empty_strings_if_bad<>, {1, Table::MOST_FIELDS}, stream, stored, InputErrors::of(b));
}

} // namespace
} // namespace sortlab

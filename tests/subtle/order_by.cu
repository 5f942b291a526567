// A right order-by of every table, in one thread, and others that are wrong in one situation each.
#include "core/keys/table.cuh"
#include "core/variant.cuh"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

namespace sortlab::subtle {
namespace {

enum Fault {
  NO_FAULT,
  STOPS_AT_ZERO_BYTE,
  SIGNED_BYTES,
  PADS_WITH_ZEROS,
  LENGTH_HAS_16_BITS,
  NULLS_FOLLOW_DIRECTION,
  NULLS_KEEP_THEIR_CELLS,
  EMPTY_IS_NULL,
  DROPS_LAST_OF_16_COLUMNS,
  DROPS_LOW_HALF,
  DEEP_TIES_ARE_REVERSED
};

template <Fault FAULT>
std::basic_string<int> string_of(const Field &field, i64 row) {
  const Bytes bytes = field.string(row);
  std::basic_string<int> string(bytes.at,
                                bytes.at + (FAULT == LENGTH_HAS_16_BITS ? u16(bytes.count) : bytes.count));
  if (FAULT == STOPS_AT_ZERO_BYTE)
    string.resize(minimum(string.find(0), string.size()));
  while (FAULT == PADS_WITH_ZEROS && !string.empty() && string.back() == 0)
    string.pop_back();
  for (int &byte : string)
    byte ^= FAULT == SIGNED_BYTES ? 0x80 : 0;
  return string;
}

template <Fault FAULT>
int compare(Field field, i64 a, i64 b) {
  field.nulls_first ^= FAULT == NULLS_FOLLOW_DIRECTION && field.descending;
  if (FAULT == NULLS_KEEP_THEIR_CELLS && field.is_null(a) && field.is_null(b))
    field.validity = nullptr;
  const auto is_null = [&](i64 row) {
    return field.is_null(row) ||
           (FAULT == EMPTY_IS_NULL && field.validity && field.has_strings() && field.string(row).count == 0);
  };
  if (is_null(a) || is_null(b))
    return (is_null(a) - is_null(b)) * (field.nulls_first ? -1 : 1);
  if (!field.has_strings() || FAULT == NO_FAULT)
    return field.compare(a, b);
  return string_of<FAULT>(field, field.descending ? b : a)
      .compare(string_of<FAULT>(field, field.descending ? a : b));
}

bool supports(const Problem *p) { return p->n <= 20000; }

template <Fault FAULT>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  emu_use_stream(stream);
  const Table table = Table::of(p, b);
  std::vector<u64> rows(p.n);
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(), [&](i64 first, i64 second) {
    for (const Field *field = table.fields; field < table.fields + table.count; ++field) {
      const bool is_dropped =
          (FAULT == DROPS_LAST_OF_16_COLUMNS && field->column == 15) ||
          (FAULT == DROPS_LOW_HALF && field > table.fields + 1 && field->column == field[-1].column);
      if (const int sign = is_dropped ? 0 : compare<FAULT>(*field, first, second))
        return sign < 0;
    }
    return FAULT == DEEP_TIES_ARE_REVERSED && p.column_count > 8 ? first > second : first < second;
  });
  for (i64 i = 0; i < p.n; ++i)
    memcpy(static_cast<char *>(b.values_out) + i * sortlab_value_bytes(&p), &rows[i],
           sortlab_value_bytes(&p));
  return took("host");
}

#define ORDERED_WITH(fault, its_name)                                                                        \
  make_variant<SORTLAB_ORDER_BY, supports, no_scratch, enqueue<fault>>(                                      \
      {.name = #its_name, .summary = "a test", .serves = "small tables", .promises = SORTLAB_STABLE})

} // namespace

SORTLAB_VARIANT(order_by, right_order_by) = ORDERED_WITH(NO_FAULT, right_order_by);
SORTLAB_VARIANT(order_by, stops_at_zero_byte) = ORDERED_WITH(STOPS_AT_ZERO_BYTE, stops_at_zero_byte);
SORTLAB_VARIANT(order_by, signed_bytes) = ORDERED_WITH(SIGNED_BYTES, signed_bytes);
SORTLAB_VARIANT(order_by, pads_with_zeros) = ORDERED_WITH(PADS_WITH_ZEROS, pads_with_zeros);
SORTLAB_VARIANT(order_by, length_has_16_bits) = ORDERED_WITH(LENGTH_HAS_16_BITS, length_has_16_bits);
SORTLAB_VARIANT(order_by, nulls_follow_direction) = ORDERED_WITH(NULLS_FOLLOW_DIRECTION,
                                                                 nulls_follow_direction);
SORTLAB_VARIANT(order_by, nulls_keep_their_cells) = ORDERED_WITH(NULLS_KEEP_THEIR_CELLS,
                                                                 nulls_keep_their_cells);
SORTLAB_VARIANT(order_by, empty_is_null) = ORDERED_WITH(EMPTY_IS_NULL, empty_is_null);
SORTLAB_VARIANT(order_by, drops_last_of_16_columns) = ORDERED_WITH(DROPS_LAST_OF_16_COLUMNS,
                                                                   drops_last_of_16_columns);
SORTLAB_VARIANT(order_by, drops_low_half) = ORDERED_WITH(DROPS_LOW_HALF, drops_low_half);
SORTLAB_VARIANT(order_by, deep_ties_are_reversed) = ORDERED_WITH(DEEP_TIES_ARE_REVERSED,
                                                                 deep_ties_are_reversed);

} // namespace sortlab::subtle

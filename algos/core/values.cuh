// Values, whose type is known only at run time: kernels move positions, and fetch the values at the end.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

// Where values come from: a buffer, or a counter that is never stored.
struct ValueSource {
  const void *stored; // null for a counter
  int bytes;          // 0 if there are no values
  bool is_record;     // aligned to 4 bytes only
  u32 start, step;

  static ValueSource of(const sortlab_problem &p, const sortlab_buffers &b) {
    const bool counter = p.value == SORTLAB_VALUE_COUNTER;
    return {sortlab_value_is_stored(p.value) ? b.values_in : nullptr, sortlab_value_bytes(&p),
            p.value == SORTLAB_VALUE_RECORD, counter ? p.counter_start : 0, counter ? p.counter_step : 1};
  }

  // The same values, after a pass has written them to a buffer.
  ValueSource once_stored_in(const void *buffer) const { return {buffer, bytes, is_record, 0, 1}; }

  template <class Value>
  DEVICE Value counted(i64 index) const {
    return sizeof(Value) == 8 ? Value(index) : Value(start + u32(index) * step);
  }

  // Writes the value of item `index` of the row that starts at `row_start` to out[to].
  DEVICE void move(void *out, i64 to, i64 row_start, i64 index) const {
    const i64 from = row_start + index;
    if (bytes == 4) {
      static_cast<u32 *>(out)[to] = stored ? static_cast<const u32 *>(stored)[from] : counted<u32>(index);
    } else if (bytes == 8 && !is_record) {
      static_cast<u64 *>(out)[to] = stored ? static_cast<const u64 *>(stored)[from] : counted<u64>(index);
    } else {
      const int words = bytes / 4;
      NO_UNROLL
      for (int word = 0; word < words; ++word)
        static_cast<u32 *>(out)[to * words + word] = static_cast<const u32 *>(stored)[from * words + word];
    }
  }
};

// The problem that is left once generated values have been written to memory.
inline sortlab_problem with_stored_values(sortlab_problem p) {
  if (p.value != SORTLAB_VALUE_NONE && !sortlab_value_is_stored(p.value))
    p.value = sortlab_value_bytes(&p) == 4 ? SORTLAB_VALUE_U32 : SORTLAB_VALUE_U64;
  return p;
}

struct NoValue {};

// A function that takes AnyProblem gets a Problem, or a TypedProblem of <sortlab/sort.cuh>. For the latter,
// the with_ functions have overloads that visit only one type, so that no other kernel is compiled.
template <class AnyProblem>
constexpr bool HAS_ONLY_STORED_VALUES = false;

// Calls visit(value) with the type in which a kernel carries the values. Records travel as their positions.
template <class Visit>
auto with_carried_value(const sortlab_problem &p, Visit visit) {
  if (p.value == SORTLAB_VALUE_NONE)
    return visit(NoValue{});
  if (p.value == SORTLAB_VALUE_U64 || p.value == SORTLAB_VALUE_INDEX64)
    return visit(u64{});
  return visit(u32{});
}

} // namespace sortlab

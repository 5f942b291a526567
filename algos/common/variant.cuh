// The host side that all variants share: exporting the vtable, checking a call, and choosing a tile shape.
#pragma once

#include "common/gpu.cuh"
#include "sortlab.h"

// SORTLAB_VARIANT(sort, name) = {...} defines a variant. A file that compares is compiled twice, and its
// counting build takes the second symbol; otherwise that is an alias of the first. Code that is compiled
// on its own for several variants keeps its two builds apart in the namespace SORTLAB_BUILD.
#ifdef SORTLAB_COUNTING
#define SORTLAB_BUILD counting_build
#define SORTLAB_SYMBOL(op, name) sortlab_##op##_##name##_counting
#define SORTLAB_VARIANT(op, name) extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name)
#else
#define SORTLAB_BUILD timed_build
#define SORTLAB_SYMBOL(op, name) sortlab_##op##_##name
#define SORTLAB_VARIANT(op, name)                                                                            \
  extern "C" const sortlab_variant sortlab_##op##_##name##_counting                                          \
      __attribute__((weak, alias("sortlab_" #op "_" #name)));                                                \
  extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name)
#endif

// Gives this file another variant's vtable as `name`, in the same build.
#define SORTLAB_USES(op, name)                                                                               \
  extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name);                                                 \
  static const sortlab_variant &name = SORTLAB_SYMBOL(op, name)

using Problem = sortlab_problem;
using Buffers = sortlab_buffers;

inline sortlab_result took(const char *path, u32 notes = 0) { return {SORTLAB_OK, notes, path}; }
inline sortlab_result refused(sortlab_status status) { return {status, 0, "none"}; }
inline size_t no_scratch(const Problem *) { return 0; }

// Whether every buffer that the problem needs is there and aligned, and no written one overlaps another.
inline bool buffers_are_sound(const Problem &p, const Buffers &b, sortlab_layout layout,
                              size_t scratch_bytes) {
  const bool partition = p.op == SORTLAB_PARTITION, in_place = layout == SORTLAB_IN_PLACE;
  const i64 items = sortlab_items(&p);
  const sortlab_side left = sortlab_input_side(&p, false), right = sortlab_input_side(&p, true);
  const int key = sortlab_key_bytes(p.key), value = sortlab_value_bytes(&p);
  const i64 kept = in_place || p.discard == SORTLAB_DISCARD_SELECTED ? 0 : items;
  const i64 rejected =
      partition && layout == SORTLAB_TWO_OUTPUTS && p.discard != SORTLAB_DISCARD_REJECTED ? items : 0;
  const struct {
    const void *at;
    i64 count;
    int width;
    bool written;
  } arrays[] = {{b.keys_in, left.count, sortlab_key_bytes(left.key), in_place},
                {b.values_in, left.count, left.value_bytes, in_place},
                {b.right_keys, right.count, sortlab_key_bytes(right.key), false},
                {b.right_values, right.count, right.value_bytes, false},
                {b.flags, partition && p.select_by == SORTLAB_BY_FLAGS ? items : 0, 1, false},
                {b.table, p.comparator == SORTLAB_COMPARE_TABLE, 4, false},
                {b.keys_out, p.discard == SORTLAB_DISCARD_KEYS ? 0 : kept, key, true},
                {b.values_out, p.discard == SORTLAB_DISCARD_VALUES ? 0 : kept, value, true},
                {b.rejected_keys, rejected, key, true},
                {b.rejected_values, rejected, value, true},
                {b.selected_count, partition, 8, true},
                {b.scratch, i64(scratch_bytes), 1, true}};
  for (const auto &a : arrays) {
    const uintptr_t begin = uintptr_t(a.at), bytes = uintptr_t(a.count * a.width);
    const bool records = p.value == SORTLAB_VALUE_RECORD && a.width == value;
    if (bytes > 0 && (begin == 0 || begin % (records ? 4 : a.width) != 0))
      return false;
    for (const auto *other = arrays; bytes > 0 && other < &a; ++other) {
      const uintptr_t other_begin = uintptr_t(other->at),
                      other_bytes = uintptr_t(other->count * other->width);
      if ((a.written || other->written) && other_bytes > 0 && begin < other_begin + other_bytes &&
          other_begin < begin + bytes)
        return false;
    }
  }
  return true;
}

// Whether the fields of a problem that is not empty make sense together.
inline bool problem_is_sound(const Problem &p) {
  i64 items = 0;
  if (p.key < SORTLAB_I8 || p.key > SORTLAB_F64 || u32(p.value) > SORTLAB_VALUE_RECORD || p.config < 0 ||
      u32(p.left_key) > SORTLAB_F64 || u32(p.right_key) > SORTLAB_F64 ||
      __builtin_mul_overflow(p.rows, p.n, &items))
    return false;
  const sortlab_side left = sortlab_input_side(&p, false), right = sortlab_input_side(&p, true);
  return (p.op == SORTLAB_SORT || p.rows == 1) && left.count >= 0 && right.count >= 0 &&
         sortlab_key_widens(left.key, p.key) && sortlab_key_widens(right.key, p.key) &&
         (p.value != SORTLAB_VALUE_INDEX || p.n <= i64(1) << 32) &&
         (p.value != SORTLAB_VALUE_RECORD || (p.record_bytes > 0 && p.record_bytes % 4 == 0)) &&
         (p.comparator == SORTLAB_COMPARE_KEYS || (p.key == SORTLAB_U32 && !p.has_bit_range)) &&
         (!p.has_bit_range || (!sortlab_key_is_float(p.key) && 0 <= p.begin_bit && p.begin_bit <= p.end_bit &&
                               p.end_bit <= 8 * sortlab_key_bytes(p.key)));
}

// Makes a vtable's `run` out of ENQUEUE, which then sees only sound calls with at least one item.
template <auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE, sortlab_layout LAYOUT = SORTLAB_TWO_OUTPUTS>
sortlab_result checked(const Problem *problem, const Buffers *buffers, void *stream) {
  if (problem->rows <= 0 || problem->n <= 0) {
    if (problem->op == SORTLAB_PARTITION && buffers->selected_count)
      fill_bytes(buffers->selected_count, 0, sizeof(i64), Stream(stream));
    return launches_succeeded() ? took("empty") : refused(SORTLAB_LAUNCH_FAILED);
  }
  if (!problem_is_sound(*problem) || !SUPPORTS(problem))
    return refused(SORTLAB_UNSUPPORTED);
  const size_t needed = SCRATCH_BYTES(problem);
  if (needed > 0 &&
      (!buffers->scratch || uintptr_t(buffers->scratch) % 256 != 0 || buffers->scratch_bytes < needed))
    return refused(SORTLAB_BAD_SCRATCH);
  if (!buffers_are_sound(*problem, *buffers, LAYOUT, needed))
    return refused(SORTLAB_BAD_BUFFERS);
  const sortlab_result result = ENQUEUE(*problem, *buffers, Stream(stream));
  return launches_succeeded() ? result : refused(SORTLAB_LAUNCH_FAILED);
}

// Hands a call to another variant, whose name becomes the path.
inline sortlab_result delegate(const sortlab_variant &to, Problem problem, const Buffers &buffers,
                               Stream stream) {
  problem.config = 0;
  sortlab_result result = to.run(&problem, &buffers, stream);
  result.path = to.name;
  if (!(to.promises & SORTLAB_COMPARES))
    result.notes |= SORTLAB_NO_COMPARATOR;
  return result;
}

// Hands out aligned pieces of the scratch memory. With a null base it only adds up their size.
struct ScratchCutter {
  void *base;
  size_t used = 0;

  template <class T>
  T *take(i64 count) {
    T *piece = base ? reinterpret_cast<T *>(static_cast<char *>(base) + used) : nullptr;
    used += round_up(size_t(count) * sizeof(T), 256);
    return piece;
  }
};

// The host side that all variants share: exporting the vtable, checking a call, and dividing the scratch.
#pragma once

#include "core/contract.h"
#include "core/input/errors.cuh"
#include "core/keys/user.cuh"

// SORTLAB_VARIANT(sort, name) = make_variant<...>({...}) defines a variant. A file that compares is compiled
// twice, and its counting build takes the second symbol. Otherwise that symbol is a weak alias of the first,
// written in assembly because nvcc rejects the alias attribute inside a namespace. Code that is compiled on
// its own for several variants keeps its two builds apart in the namespace SORTLAB_BUILD.
#ifdef SORTLAB_COUNTING
#define SORTLAB_BUILD counting_build
#define SORTLAB_SYMBOL(op, name) sortlab_##op##_##name##_counting
#define SORTLAB_VARIANT(op, name) extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name)
#else
#define SORTLAB_BUILD timed_build
#define SORTLAB_SYMBOL(op, name) sortlab_##op##_##name
#define SORTLAB_VARIANT(op, name)                                                                            \
  asm(".weak sortlab_" #op "_" #name "_counting\n"                                                           \
      ".set sortlab_" #op "_" #name "_counting, sortlab_" #op "_" #name);                                    \
  extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name)
#endif

namespace sortlab {

using Problem = sortlab_problem;
using Buffers = sortlab_buffers;

inline sortlab_result took(const char *path, u32 notes = 0) { return {SORTLAB_OK, notes, path}; }
inline sortlab_result refused(sortlab_status status) { return {status, 0, "none"}; }
inline size_t no_scratch(const Problem *) { return 0; }

// What a `run` returns after CUDA has refused one of its calls.
inline sortlab_result failed(Refusal refusal) {
  return {SORTLAB_LAUNCH_FAILED, u32(refusal.code) << SORTLAB_CUDA_ERROR_SHIFT, refusal.reason};
}

// A segmented call with no items, or with k = 0, runs no kernel that would look at its offsets.
template <u32 FEATURES>
void check_unused_offsets(const Problem &p, const Buffers &b, Stream stream) {
  if constexpr ((FEATURES & SORTLAB_SEGMENTED) != 0)
    if (sortlab_is_segmented(&p) && sortlab_ranges(&p) > 0 && b.offsets)
      check_items(OffsetCheck{SegmentOffsets::of(p, b), p.n}, p.segments + 1, b, stream);
}

// The top-k of segments that are all empty.
inline sortlab_result write_filler(const Problem &p, const Buffers &b, Stream stream) {
  const size_t slots = sortlab_output_items(&p);
  fill_bytes(b.keys_out, SORTLAB_FILLER_KEY_BYTE, slots * sortlab_key_width(&p), stream);
  if (p.value != SORTLAB_VALUE_NONE)
    fill_bytes(b.values_out, SORTLAB_FILLER_VALUE_BYTE, slots * sortlab_value_bytes(&p), stream);
  return took("empty");
}

// Answers empty and invalid calls, so that ENQUEUE sees only valid ones with at least one item. If CUDA
// refuses anything on the way, the call fails with that reason.
template <auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE, u32 FEATURES = 0>
sortlab_result run_checked(const Problem &p, const Buffers &b, sortlab_layout layout, Stream stream) {
  const CallScope scope;
  sortlab_result result = refused(SORTLAB_UNSUPPORTED);
  if (sortlab_is_empty(&p)) {
    if (p.op == SORTLAB_PARTITION && b.selected_count)
      fill_bytes(b.selected_count, 0, sizeof(i64), stream);
    result = took("empty");
  } else if (sortlab_problem_is_valid(&p) && SUPPORTS(&p)) {
    const sortlab_status status = sortlab_check_buffers(&p, &b, layout, p.n > 0 ? SCRATCH_BYTES(&p) : 0);
    if (status != SORTLAB_OK || !may_enqueue())
      result = refused(status);
    else
      result = p.n > 0 ? ENQUEUE(p, b, stream) : write_filler(p, b, stream);
  }
  if (result.status == SORTLAB_OK && (p.n == 0 || sortlab_is_empty(&p)))
    check_unused_offsets<FEATURES>(p, b, stream);
  return may_enqueue() ? result : failed(CallScope::first_refusal());
}

// The functions of a vtable. They read the caller's structs only as far as those go, and refuse another
// operation, a feature that the variant has not opted in to, and a key that it was not built for.
template <sortlab_op OP, auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE, sortlab_layout LAYOUT, u32 FEATURES>
struct EntryPoints {
  static bool is_understood(const Problem &p) {
    return p.op == OP && (p.features & ~FEATURES) == 0 && is_key_of_this_build(p);
  }
  static bool may_be_asked(const Problem &p) {
    return is_understood(p) &&
           (sortlab_is_empty(&p) ? sortlab_types_are_known(&p) : sortlab_problem_is_valid(&p));
  }

  static bool supports(const Problem *given) {
    const Problem p = sortlab_read_problem(given);
    return given->size > 0 && may_be_asked(p) && SUPPORTS(&p);
  }
  static size_t scratch_bytes(const Problem *given) {
    const Problem p = sortlab_read_problem(given);
    return may_be_asked(p) && !sortlab_is_empty(&p) && p.n > 0 ? SCRATCH_BYTES(&p) : 0;
  }
  static sortlab_result run(const Problem *given, const Buffers *buffers, void *stream) {
    if (given->size == 0)
      return {SORTLAB_UNSUPPORTED, 0, "problem.size is 0; set it to sizeof(sortlab_problem)"};
    if (buffers->size == 0)
      return {SORTLAB_BAD_BUFFERS, 0, "buffers.size is 0; set it to sizeof(sortlab_buffers)"};
    const Problem p = sortlab_read_problem(given);
    if (!is_understood(p))
      return refused(SORTLAB_UNSUPPORTED);
    return run_checked<SUPPORTS, SCRATCH_BYTES, ENQUEUE, FEATURES>(p, sortlab_read_buffers(buffers), LAYOUT,
                                                                   Stream(stream));
  }
};

// Completes a vtable from what the variant declares about itself, and from its three functions:
//   bool SUPPORTS(const Problem *)
//   size_t SCRATCH_BYTES(const Problem *)
//   sortlab_result ENQUEUE(const Problem &, const Buffers &, Stream)
template <sortlab_op OP, auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE,
          sortlab_layout LAYOUT = SORTLAB_TWO_OUTPUTS, u32 FEATURES = 0>
constexpr sortlab_variant make_variant(sortlab_variant declared) {
  using Entry = EntryPoints<OP, SUPPORTS, SCRATCH_BYTES, ENQUEUE, LAYOUT, FEATURES>;
  declared.abi_version = SORTLAB_ABI_VERSION;
  declared.size = sizeof(sortlab_variant);
  declared.op = OP;
  declared.layout = LAYOUT;
  declared.supports = Entry::supports;
  declared.scratch_bytes = Entry::scratch_bytes;
  declared.run = Entry::run;
  declared.features = FEATURES;
  return declared;
}

// The same for a variant that also takes segments, or only those.
template <sortlab_op OP, auto SUPPORTS, auto SCRATCH_BYTES, auto ENQUEUE>
constexpr sortlab_variant make_segmented_variant(sortlab_variant declared) {
  return make_variant<OP, SUPPORTS, SCRATCH_BYTES, ENQUEUE, SORTLAB_TWO_OUTPUTS, SORTLAB_SEGMENTED>(declared);
}

// The ptx backend defines this. It gives a piece of memory an address of its own, with its own bounds.
extern "C" __attribute__((weak)) void *sortlab_bound_piece(void *piece, size_t bytes);

// Hands out aligned pieces of the scratch memory. With a null base it only adds up their size.
struct ScratchCutter {
  void *base;
  size_t used = 0;

  template <class T>
  T *take(i64 count) {
    T *piece = base ? reinterpret_cast<T *>(static_cast<char *>(base) + used) : nullptr;
    used += round_up(size_t(count) * sizeof(T), SORTLAB_SCRATCH_ALIGNMENT);
    return piece && sortlab_bound_piece ? static_cast<T *>(sortlab_bound_piece(piece, count * sizeof(T)))
                                        : piece;
  }
};

// The SCRATCH_BYTES of a variant whose LAY_OUT(problem, buffers, cutter) takes all the scratch that it needs.
template <auto LAY_OUT>
size_t scratch_taken_by(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  LAY_OUT(*p, Buffers{}, cutter);
  return cutter.used;
}

} // namespace sortlab

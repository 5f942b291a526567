// The table in which an operation's `auto` looks a problem up. The first line that describes the problem, and
// whose variant supports it, wins. Each operation's lines are in its choices.inc, which `make tune` rewrites.
#pragma once

#include "core/delegate.cuh"
#include "core/digits.cuh"

#include <cstring>

namespace sortlab::choices {

// Three columns are sets of these. Integers are of either sign. TABLE is the table comparator. The next
// two are bit ranges of keys of up to 32 bits, and of wider ones.
enum Keys { I8 = 1, I16 = 2, I32 = 4, I64 = 8, I128 = 16, F16 = 32, BF16 = 64, F32 = 128, F64 = 256 };
enum OtherKeys { TABLE = 512, NARROW_BITS = 1024, WIDE_BITS = 2048, USER = 4096 };
enum Values { NONE = 1, WORDS = 2, RECORDS = 4 };
// FULL_ROWS are several rows with 2^20 items or more in all. FEW_ITEMS leave the GPU waiting on latency.
// LARGE_K are long rows of which a top-k keeps more than one block handles well, but no more than a quarter.
// FEW_SEGMENTS have a mean length of 256 or more.
enum Shapes {
  ONE_ROW = 1,
  ROWS = 2,
  FULL_ROWS = 4,
  FEW_ITEMS = 8,
  SEGMENTS = 16,
  LARGE_K = 32,
  FEW_SEGMENTS = 64
};
constexpr int ANY = INT32_MAX; // in any column

struct Line {
  const sortlab_variant &variant;
  const char *config;
  int keys, values, shapes;
  int least_n, most_n, least_digits, most_digits; // the digits are the bytes that a radix sort must look at
  int measured_on;                                // the one architecture that the line is for
};

inline int shapes_of(const Problem &p) {
  constexpr i64 FILLS_THE_GPU = 1 << 20, RESIDENT_BLOCKS = 512, MOST_KEYS_READ = 1 << 19;
  const i64 blocks = p.rows * ceil_div(p.n, WARP); // of rank_sort, each of which reads a whole row
  const bool few = blocks <= RESIDENT_BLOCKS && (p.rows == 1 || blocks * p.n <= MOST_KEYS_READ);
  const int rows = p.rows <= 1 ? ONE_ROW : sortlab_items(&p) < FILLS_THE_GPU ? ROWS : ROWS | FULL_ROWS;
  // One block for each row selects a small k most quickly, unless the rows are too few to fill the GPU.
  constexpr i64 LONG_ROW = 1 << 15, LONGEST_FOR_LATENCY = 1 << 24, LONG_SEGMENT = 256;
  const bool has_few_rows = p.rows <= (p.unordered ? 32 : 2);
  // With one-byte keys, the lists of sample_filter would take over a quarter of the input's size.
  const i64 small_k = has_few_rows && p.n <= LONGEST_FOR_LATENCY && sortlab_key_bytes(p.key) > 1 ? 511 : 2048;

  const bool has_large_k = p.op == SORTLAB_TOP_K && p.k > small_k && p.n >= LONG_ROW && p.k <= p.n / 4;
  return sortlab_is_segmented(&p) ? SEGMENTS | (p.segments <= p.n / LONG_SEGMENT ? FEW_SEGMENTS : 0)
                                  : rows | (few ? FEW_ITEMS : 0) | (has_large_k ? LARGE_K : 0);
}

// From 1; 0 for the empty name; -1 if the variant has no such config any more.
inline int config_named(const sortlab_variant &variant, const char *name) {
  for (int i = 0; *name && variant.configs && variant.configs[i].name; ++i)
    if (strcmp(variant.configs[i].name, name) == 0)
      return i + 1;
  return *name ? -1 : 0;
}

// A tuned table may name any variant, but `auto` takes only those that keep its own promises.
inline bool can_stand_for_auto(const sortlab_variant &variant) {
  constexpr u32 KEPT = SORTLAB_STABLE | SORTLAB_CAPTURABLE;
  return (variant.promises & (KEPT | SORTLAB_OVERWRITES_INPUT | SORTLAB_UNORDERED)) == KEPT;
}

// If no line wins, the last one's variant, which then refuses the problem.
// As a template argument, a table that is itself a template would lose its length in GCC 13.3.
template <size_t COUNT>
Delegate choose(const Line (&lines)[COUNT], const Problem &p, const sortlab_variant *passed_over = nullptr) {
  const int key = p.comparator == SORTLAB_COMPARE_TABLE ? TABLE
                  : p.key == SORTLAB_USER               ? USER
                  : p.has_bit_range             ? (sortlab_key_bytes(p.key) <= 4 ? NARROW_BITS : WIDE_BITS)
                  : sortlab_key_is_float(p.key) ? F16 << (p.key - SORTLAB_F16)
                                                : sortlab_key_bytes(p.key);
  const int value = p.value == SORTLAB_VALUE_NONE ? NONE : p.value == SORTLAB_VALUE_RECORD ? RECORDS : WORDS;
  const int shapes = shapes_of(p), digits = radix_passes(p), n = int(minimum(p.n, ANY));
  for (const Line &line : lines)
    if (line.keys & key && line.values & value && line.shapes & shapes && line.least_n <= n &&
        n <= line.most_n && line.least_digits <= digits && digits <= line.most_digits &&
        &line.variant != passed_over && (line.measured_on == ANY || line.measured_on == architecture()))
      if (const Delegate choice = {line.variant, config_named(line.variant, line.config)};
          choice.config >= 0 && can_stand_for_auto(line.variant) && choice.supports(p))
        return choice;
  return {lines[COUNT - 1].variant};
}

template <const auto &LINES>
bool supports(const Problem *p) {
  return p->config == 0 && choose(LINES, *p).supports(*p);
}

template <const auto &LINES>
size_t scratch_bytes(const Problem *p) {
  return choose(LINES, *p).scratch_bytes(*p);
}

} // namespace sortlab::choices

// A choices.inc is included twice: with CHOICE as the first of these to declare its variants, and then as the
// second to list its lines.
#define SORTLAB_DECLARE_CHOICE(op, name, ...) extern "C" const sortlab_variant SORTLAB_SYMBOL(op, name);
#define SORTLAB_LIST_CHOICE(op, name, ...) {SORTLAB_SYMBOL(op, name), __VA_ARGS__},

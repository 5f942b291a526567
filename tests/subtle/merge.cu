// A right merge of every problem, in one thread, and merges that are wrong in one situation each.
#include "items.cuh"

namespace sortlab::subtle {
namespace {

constexpr i64 TILE = 1024;

struct Merge : Call {
  Items left, right, out;
  bool writes_keys, writes_values;

  Merge(const Problem &p, const Buffers &b)
      : Call(p, b), left(load(false, 0, p.left_n, 0)), right(load(true, 0, p.n - p.left_n, p.left_n)),
        writes_keys(p.discard != SORTLAB_DISCARD_KEYS), writes_values(p.discard != SORTLAB_DISCARD_VALUES) {}

  bool has_both_sides() const { return !left.empty() && !right.empty(); }
  sortlab_side side(bool is_right) const { return sortlab_input_side(&p, is_right); }

  void merge(bool ties_from_right = false) {
    const Items &first = ties_from_right ? right : left, &second = ties_from_right ? left : right;
    out.resize(left.size() + right.size());
    std::merge(first.begin(), first.end(), second.begin(), second.end(), out.begin(), ByRank());
  }
  void concatenate(const Items &first, const Items &second) {
    out = first;
    out.insert(out.end(), second.begin(), second.end());
  }

  // Merges by the ranks that `rank_of(item)` gives if the fault applies, and rightly otherwise.
  template <class RankOf>
  void merge_by(bool applies, RankOf rank_of) {
    if (applies)
      for (Items *items : {&left, &right})
        for (Item &item : *items)
          item.rank = rank_of(item);
    merge();
  }
};

void right_merge(Merge &m) { m.merge(); }

// The split search takes a left side of one item for an empty one, and the item ends up last.
void lone_left_item_goes_last(Merge &m) {
  m.p.n >= 200 && m.left.size() == 1 ? m.concatenate(m.right, m.left) : m.merge();
}

// The same on the right, where the item ends up first.
void lone_right_item_goes_first(Merge &m) {
  m.p.n >= 200 && m.right.size() == 1 ? m.concatenate(m.right, m.left) : m.merge();
}

// The shortcut for a left side that lies wholly first copies the sides the other way round.
void left_first_shortcut_swaps_sides(Merge &m) {
  const bool applies = m.left.size() >= 64 && m.right.size() >= 64 && m.left.back().rank < m.right[0].rank;
  applies ? m.concatenate(m.right, m.left) : m.merge();
}

// The shortcut for a right side that lies wholly first still copies the left side first.
void right_first_shortcut_keeps_sides(Merge &m) {
  const bool applies = m.left.size() >= 64 && m.right.size() >= 64 && m.right.back().rank < m.left[0].rank;
  applies ? m.concatenate(m.left, m.right) : m.merge();
}

// The right side goes wholly first even if its last key ties with the left's first. Constant input is copied.
void right_first_shortcut_takes_a_tie(Merge &m) {
  m.merge(m.left.size() >= 64 && m.right.size() >= 64 && m.right.back().rank == m.left[0].rank &&
          m.right[0].rank < m.left.back().rank);
}

// With an empty left side the right is copied, but its keys are not widened.
void lone_right_side_is_not_widened(Merge &m) {
  for (Item &item : m.right)
    if (m.left.empty())
      item.key &= low_bits(8 * sortlab_key_bytes(m.side(true).key));
  m.merge();
}

// A right side of i8 is read as unsigned on its way to 64 bits.
void right_i8_to_i64_is_zero_extended(Merge &m) {
  for (Item &item : m.right)
    if (m.side(true).key == SORTLAB_I8 && m.p.key == SORTLAB_I64)
      m.set_key(item, u8(item.key));
  m.merge();
}

// A side of u64 passes through i64 on its way to i128.
void left_u64_to_i128_is_sign_extended(Merge &m) {
  for (Item &item : m.left)
    if (m.side(false).key == SORTLAB_U64)
      m.set_key(item, widened(item.key, m.p.key == SORTLAB_I128 ? SORTLAB_I64 : m.p.key, m.p.key));
  m.merge();
}

// The conversion from f32 flushes denormals to zero.
void widening_flushes_denormals(Merge &m) {
  constexpr u128 LEAST_NORMAL_F32 = u128(1023 - 126) << 52;
  for (Item &item : m.right)
    if (m.side(true).key == SORTLAB_F32 && m.p.key == SORTLAB_F64 && m.magnitude(item.key) < LEAST_NORMAL_F32)
      m.set_key(item, item.key & m.order.sign);
  m.merge();
}

// When both sides are narrow but differ, the right is converted as if it had the left's signedness.
void right_takes_signedness_of_left(Merge &m) {
  const sortlab_key left = m.side(false).key, right = m.side(true).key;
  for (Item &item : m.right)
    if (left != m.p.key && sortlab_key_is_unsigned(left))
      m.set_key(item, item.key & low_bits(8 * sortlab_key_bytes(right)));
  m.merge();
}

// Narrow values on the right are widened as signed.
void right_values_are_sign_extended(Merge &m) {
  for (Item &item : m.right)
    if (m.p.value == SORTLAB_VALUE_U64 && m.side(true).value_bytes == 4)
      item.value = u64(int32_t(item.value));
  m.merge();
}

// The counter of the right side starts at left_n, without the step.
void right_counter_starts_without_step(Merge &m) {
  for (i64 i = 0; m.p.value == SORTLAB_VALUE_COUNTER && m.p.n > TILE && i < length(m.right); ++i)
    m.right[i].value = m.p.counter_start + u32(m.p.left_n) + u32(i) * m.p.counter_step;
  m.merge();
}

// The kernel that writes no keys descends by swapping its operands, so ties come from the right.
void descending_values_only_ties_right(Merge &m) { m.merge(m.p.descending && !m.writes_keys); }

// To search the shorter side, the sides are exchanged when the left is far longer, but not the rule for ties.
void exchanged_sides_tie_right(Merge &m) { m.merge(m.p.n > 4 * TILE && m.left.size() > 64 * m.right.size()); }

// Half-word floats are merged by their flipped bits, so -0 goes before +0.
void merge_splits_f16_zeros(Merge &m) {
  const bool applies = m.p.key == SORTLAB_F16 && m.p.n > TILE;
  m.merge_by(applies, [&](const Item &item) { return 2 * item.rank + ((item.key == 0) != m.p.descending); });
}

// The search compares only the high half of i128 keys, in merges of several tiles.
void i128_search_reads_high_half(Merge &m) {
  m.merge_by(m.key_bytes == 16 && m.p.n > 8 * TILE, [](const Item &item) { return item.rank >> 64; });
}

// An exhausted left side reads as the greatest key, which wins its ties with real ones on the right.
void exhausted_left_beats_greatest_key(Merge &m) {
  const bool applies = m.p.key == SORTLAB_U64 && m.has_both_sides() && !m.has_records();
  for (Item &item : m.right)
    if (applies && item.rank == m.order.mask)
      item.value = 0;
  m.merge();
}

// The last tile holds n % tile items, which is none when it is full. The tile is 128 threads of 11.
void full_last_merge_tile_is_empty(Merge &m) {
  constexpr i64 ODD_TILE = 1408;
  m.merge();
  if (m.p.n > ODD_TILE && m.p.n % ODD_TILE == 0)
    m.out.resize(m.p.n - ODD_TILE);
}

// Splits are stored in 16 bits, so one that is 65,536 items into the left side wraps.
void splits_wrap_at_16_bits(Merge &m) {
  m.merge();
  if (m.p.left_n > UINT16_MAX)
    m.out.back() = m.left.front();
}

// Vector loads are chosen by the alignment of the left side, and round the right's address down.
void right_assumed_aligned_like_left(Merge &m) {
  const i64 early = past_vector(m.b.right_keys) / sortlab_key_bytes(m.side(true).key);
  if (m.has_both_sides() && past_vector(m.b.keys_in) == 0)
    for (i64 i = length(m.right) - 1; i >= early; --i)
      m.set_key(m.right[i], m.right[i - early].key);
  m.merge();
}

// The copy that serves an empty right side takes "discard the keys" for "discard everything".
void lone_left_side_discards_both(Merge &m) {
  m.merge();
  if (m.right.empty() && !m.writes_keys)
    m.writes_values = false;
}

using MergeStep = void (*)(Merge &);

__global__ void merge_all(Problem p, Buffers b, MergeStep arrange) {
  Merge m(p, b);
  arrange(m);
  if (m.writes_keys)
    m.write_keys(m.out, b.keys_out);
  if (m.writes_values)
    m.write_values(m.out, b.values_out);
}

template <MergeStep ARRANGE>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  launch(merge_all, {1, 1}, stream, p, b, ARRANGE);
  return took("test");
}

} // namespace

#define MERGED_BY(step) make_variant<SORTLAB_MERGE, serves_all, no_scratch, enqueue<step>>(described(#step))

SORTLAB_VARIANT(merge, right_merge) = MERGED_BY(right_merge);
SORTLAB_VARIANT(merge, lone_left_item_goes_last) = MERGED_BY(lone_left_item_goes_last);
SORTLAB_VARIANT(merge, lone_right_item_goes_first) = MERGED_BY(lone_right_item_goes_first);
SORTLAB_VARIANT(merge, left_first_shortcut_swaps_sides) = MERGED_BY(left_first_shortcut_swaps_sides);
SORTLAB_VARIANT(merge, right_first_shortcut_keeps_sides) = MERGED_BY(right_first_shortcut_keeps_sides);
SORTLAB_VARIANT(merge, right_first_shortcut_takes_a_tie) = MERGED_BY(right_first_shortcut_takes_a_tie);
SORTLAB_VARIANT(merge, lone_right_side_is_not_widened) = MERGED_BY(lone_right_side_is_not_widened);
SORTLAB_VARIANT(merge, right_i8_to_i64_is_zero_extended) = MERGED_BY(right_i8_to_i64_is_zero_extended);
SORTLAB_VARIANT(merge, left_u64_to_i128_is_sign_extended) = MERGED_BY(left_u64_to_i128_is_sign_extended);
SORTLAB_VARIANT(merge, widening_flushes_denormals) = MERGED_BY(widening_flushes_denormals);
SORTLAB_VARIANT(merge, right_takes_signedness_of_left) = MERGED_BY(right_takes_signedness_of_left);
SORTLAB_VARIANT(merge, right_values_are_sign_extended) = MERGED_BY(right_values_are_sign_extended);
SORTLAB_VARIANT(merge, right_counter_starts_without_step) = MERGED_BY(right_counter_starts_without_step);
SORTLAB_VARIANT(merge, descending_values_only_ties_right) = MERGED_BY(descending_values_only_ties_right);
SORTLAB_VARIANT(merge, exchanged_sides_tie_right) = MERGED_BY(exchanged_sides_tie_right);
SORTLAB_VARIANT(merge, merge_splits_f16_zeros) = MERGED_BY(merge_splits_f16_zeros);
SORTLAB_VARIANT(merge, i128_search_reads_high_half) = MERGED_BY(i128_search_reads_high_half);
SORTLAB_VARIANT(merge, exhausted_left_beats_greatest_key) = MERGED_BY(exhausted_left_beats_greatest_key);
SORTLAB_VARIANT(merge, full_last_merge_tile_is_empty) = MERGED_BY(full_last_merge_tile_is_empty);
SORTLAB_VARIANT(merge, splits_wrap_at_16_bits) = MERGED_BY(splits_wrap_at_16_bits);
SORTLAB_VARIANT(merge, right_assumed_aligned_like_left) = MERGED_BY(right_assumed_aligned_like_left);
SORTLAB_VARIANT(merge, lone_left_side_discards_both) = MERGED_BY(lone_left_side_discards_both);

} // namespace sortlab::subtle

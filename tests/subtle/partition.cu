// A right partition of every problem, in one thread, and partitions that are wrong in one situation each.
#include "items.cuh"

namespace sortlab::subtle {
namespace {

constexpr i64 TILE = 1024;

struct Partition : Call {
  Items items, selected, rejected;
  u128 threshold;
  i64 count = 0;
  int count_bytes = sizeof(i64); // how much of the count is written

  Partition(const Problem &p, const Buffers &b)
      : Call(p, b), items(load(false, 0, p.n, 0)), threshold(read_bits(p.threshold, 0, key_bytes)) {}

  bool by_flags() const { return p.select_by == SORTLAB_BY_FLAGS; }
  bool by_threshold() const { return !by_flags() && !p.unbounded; }
  bool is_selected(i64 i) const {
    return by_flags() ? b.flags[i] != 0 : p.unbounded || items[i].rank < rank(threshold);
  }

  // Selects item i by `choose(i)` if the fault applies, and rightly otherwise.
  template <class Choose>
  void split_by(bool applies, Choose choose) {
    for (i64 i = 0; i < p.n; ++i)
      ((applies ? choose(i) : is_selected(i)) ? selected : rejected).push_back(items[i]);
    count = length(selected);
  }
  void split() {
    split_by(false, [](i64) { return false; });
  }
};

void right_partition(Partition &s) { s.split(); }

// Flags are tested as signed bytes above zero.
void flags_are_signed(Partition &s) {
  s.split_by(s.by_flags(), [&](i64 i) { return int8_t(s.b.flags[i]) > 0; });
}

// Full tiles of byte keys test four flags at once, by their lowest bits.
void packed_flags_test_lowest_bit(Partition &s) {
  s.split_by(s.by_flags() && s.key_bytes == 1,
             [&](i64 i) { return i < s.p.n / TILE * TILE ? (s.b.flags[i] & 1) != 0 : s.is_selected(i); });
}

// Vector loads are chosen by the alignment of the keys, and round the flags' address down.
void flags_assumed_aligned_like_keys(Partition &s) {
  s.split_by(s.by_flags() && past_vector(s.b.keys_in) == 0,
             [&](i64 i) { return s.b.flags[maximum(i - past_vector(s.b.flags), 0)] != 0; });
}

// "Unbounded" is turned into the greatest key, which is not below itself.
void unbounded_rejects_greatest_key(Partition &s) {
  s.split_by(!s.by_flags() && s.p.unbounded && s.key_bytes >= 4,
             [&](i64 i) { return s.items[i].rank < s.order.mask; });
}

// Floats are compared by their flipped bits, so -0 is below a threshold of +0.
void negative_zero_is_below_zero(Partition &s) {
  s.split_by(s.by_threshold() && s.p.key == SORTLAB_F32 && s.threshold == 0,
             [&](i64 i) { return s.is_selected(i) || s.items[i].key == s.order.sign; });
}

// The hardware's < finds nothing below a threshold that is a NaN.
void nothing_is_below_nan(Partition &s) {
  s.split_by(s.by_threshold() && s.p.key == SORTLAB_F64 && s.is_nan(s.threshold), [](i64) { return false; });
}

// The predicate is written !(key >= threshold), which selects NaNs.
void bf16_nans_are_selected(Partition &s) {
  s.split_by(s.by_threshold() && s.p.key == SORTLAB_BF16,
             [&](i64 i) { return s.is_selected(i) || s.is_nan(s.items[i].key); });
}

// When the high halves are equal, the low halves of i128 are compared as signed.
void i128_threshold_low_half_is_signed(Partition &s) {
  constexpr u128 LOW_SIGN = u128(1) << 63;
  s.split_by(s.by_threshold() && s.key_bytes == 16,
             [&](i64 i) { return (s.items[i].rank ^ LOW_SIGN) < (s.rank(s.threshold) ^ LOW_SIGN); });
}

// "Below t" is written "at most t - 1", which wraps for the least i16.
void least_threshold_wraps(Partition &s) {
  s.split_by(s.by_threshold() && s.p.key == SORTLAB_I16,
             [&](i64 i) { return s.items[i].rank <= u16(s.rank(s.threshold) - 1); });
}

// Offsets are packed into 16 bits, so 65,536 selected items count as none.
void count_wraps_at_16_bits(Partition &s) {
  s.split();
  s.count = u16(s.count);
}

// The same for the rejected, whose 65,537th lands on the first.
void rejected_offsets_wrap_at_16_bits(Partition &s) {
  s.split();
  if (length(s.rejected) > 65536) {
    std::copy(s.rejected.begin() + 65536, s.rejected.end(), s.rejected.begin());
    s.rejected.resize(65536);
  }
}

// The last tile writes the count, but a full one returns early if it has nothing to add.
void idle_last_tile_writes_no_count(Partition &s) {
  s.split();
  bool is_idle = s.p.n > TILE && s.count > 0 && s.p.n % TILE == 0;
  for (i64 i = s.p.n - TILE; is_idle && i < s.p.n; ++i)
    is_idle = !s.is_selected(i);
  if (is_idle)
    s.count_bytes = 0;
}

// The kernel that only keeps the rejected writes a 32-bit count.
void rejected_only_count_has_32_bits(Partition &s) {
  s.split();
  if (s.p.discard == SORTLAB_DISCARD_SELECTED && s.p.n > 4 * TILE)
    s.count_bytes = sizeof(u32);
}

// A warp's count of 256 flags is kept in a byte, so a full run amid mixed ones counts as empty.
void full_run_of_flags_counts_as_none(Partition &s) {
  constexpr i64 RUN = 256;
  const auto is_full = [&](i64 first) {
    return first + RUN <= s.p.n &&
           std::find(s.b.flags + first, s.b.flags + first + RUN, 0) == s.b.flags + first + RUN;
  };
  const bool is_mixed = s.by_flags() && std::find(s.b.flags, s.b.flags + s.p.n, 0) != s.b.flags + s.p.n;
  s.split_by(is_mixed, [&](i64 i) { return s.is_selected(i) && !is_full(i / RUN * RUN); });
}

// When everything is selected the input is copied, with indices in place of the counter.
void copy_of_all_forgets_counter(Partition &s) {
  s.split();
  for (i64 i = 0; s.rejected.empty() && s.p.value == SORTLAB_VALUE_COUNTER && i < s.count; ++i)
    s.selected[i].value = i;
}

// With the selected discarded, the rejected take their indices from their place in the tile.
void rejected_index64_restarts_each_tile(Partition &s) {
  s.split();
  for (Item &item : s.rejected)
    if (s.p.discard == SORTLAB_DISCARD_SELECTED && s.p.value == SORTLAB_VALUE_INDEX64)
      item.value %= TILE;
}

// Rejected half-words are stored in pairs, so an odd number of them writes one past the count.
void paired_stores_pass_rejected_count(Partition &s) {
  s.split();
  if (s.key_bytes == 2 && s.p.n > TILE && s.count > 0 && s.rejected.size() % 2 == 1)
    s.rejected.push_back(s.rejected.back());
}

// A threshold that rejects nothing takes a shortcut, which counts the padding of the last tile too.
void padding_counts_when_none_rejected(Partition &s) {
  s.split();
  if (s.by_threshold() && s.rejected.empty() && s.p.n > TILE)
    s.count = round_up(s.p.n, TILE);
}

using PartitionStep = void (*)(Partition &);

__global__ void partition_all(Problem p, Buffers b, PartitionStep arrange) {
  Partition s(p, b);
  arrange(s);
  if (p.discard != SORTLAB_DISCARD_SELECTED) {
    s.write_keys(s.selected, b.keys_out);
    s.write_values(s.selected, b.values_out);
  }
  if (p.discard != SORTLAB_DISCARD_REJECTED) {
    s.write_keys(s.rejected, b.rejected_keys);
    s.write_values(s.rejected, b.rejected_values);
  }
  memcpy(b.selected_count, &s.count, s.count_bytes);
}

template <PartitionStep ARRANGE>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  launch(partition_all, {1, 1}, stream, p, b, ARRANGE);
  return took("test");
}

} // namespace

#define SPLIT_BY(step)                                                                                       \
  make_variant<SORTLAB_PARTITION, serves_all, no_scratch, enqueue<step>>(described(#step))

SORTLAB_VARIANT(partition, right_partition) = SPLIT_BY(right_partition);
SORTLAB_VARIANT(partition, flags_are_signed) = SPLIT_BY(flags_are_signed);
SORTLAB_VARIANT(partition, packed_flags_test_lowest_bit) = SPLIT_BY(packed_flags_test_lowest_bit);
SORTLAB_VARIANT(partition, flags_assumed_aligned_like_keys) = SPLIT_BY(flags_assumed_aligned_like_keys);
SORTLAB_VARIANT(partition, unbounded_rejects_greatest_key) = SPLIT_BY(unbounded_rejects_greatest_key);
SORTLAB_VARIANT(partition, negative_zero_is_below_zero) = SPLIT_BY(negative_zero_is_below_zero);
SORTLAB_VARIANT(partition, nothing_is_below_nan) = SPLIT_BY(nothing_is_below_nan);
SORTLAB_VARIANT(partition, bf16_nans_are_selected) = SPLIT_BY(bf16_nans_are_selected);
SORTLAB_VARIANT(partition, i128_threshold_low_half_is_signed) = SPLIT_BY(i128_threshold_low_half_is_signed);
SORTLAB_VARIANT(partition, least_threshold_wraps) = SPLIT_BY(least_threshold_wraps);
SORTLAB_VARIANT(partition, count_wraps_at_16_bits) = SPLIT_BY(count_wraps_at_16_bits);
SORTLAB_VARIANT(partition, rejected_offsets_wrap_at_16_bits) = SPLIT_BY(rejected_offsets_wrap_at_16_bits);
SORTLAB_VARIANT(partition, idle_last_tile_writes_no_count) = SPLIT_BY(idle_last_tile_writes_no_count);
SORTLAB_VARIANT(partition, rejected_only_count_has_32_bits) = SPLIT_BY(rejected_only_count_has_32_bits);
SORTLAB_VARIANT(partition, full_run_of_flags_counts_as_none) = SPLIT_BY(full_run_of_flags_counts_as_none);
SORTLAB_VARIANT(partition, copy_of_all_forgets_counter) = SPLIT_BY(copy_of_all_forgets_counter);
SORTLAB_VARIANT(partition,
                rejected_index64_restarts_each_tile) = SPLIT_BY(rejected_index64_restarts_each_tile);
SORTLAB_VARIANT(partition, paired_stores_pass_rejected_count) = SPLIT_BY(paired_stores_pass_rejected_count);
SORTLAB_VARIANT(partition, padding_counts_when_none_rejected) = SPLIT_BY(padding_counts_when_none_rejected);

} // namespace sortlab::subtle

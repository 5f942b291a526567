// Segmented sorts and top-ks with the faults that such kernels are known for, and some that are right.
#include "items.cuh"
#include "primitives/ranges.cuh"

namespace sortlab::subtle {
namespace {

// One row or segment. A fault replaces the step that turns its items into its output.
struct Part : Call {
  i64 number = 0, slots = 0, first_output = 0;
  ItemRange range = {};
  Items items;

  using Call::Call;

  i64 kept() const { return minimum(slots, range.length); }
  void sort() { sort_range(items, 0, length(items)); }
  void select() {
    sort();
    items.resize(minimum(slots, length(items)));
  }
};

template <void (*STEP)(Part &)>
__global__ void run_parts(Problem p, Buffers b) {
  const Ranges ranges = Ranges::of(p, b);
  Part part(p, b);
  for (; part.number < ranges.count; ++part.number) {
    part.range = ranges[part.number];
    part.slots = p.op == SORTLAB_TOP_K ? sortlab_top_k_slots(&p) : part.range.length;
    part.first_output = p.op == SORTLAB_TOP_K ? part.number * part.slots : part.range.begin;
    part.items = part.load(false, part.range.begin, part.range.length, 0);
    const i64 filler = part.first_output + part.kept(), count = part.slots - part.kept();
    memset(static_cast<char *>(b.keys_out) + filler * part.key_bytes, 0, count * part.key_bytes);
    if (part.has_values())
      memset(static_cast<char *>(b.values_out) + filler * part.value_bytes, 0xFF, count * part.value_bytes);
    STEP(part);
    part.write_keys(part.items, b.keys_out, part.first_output);
    part.write_values(part.items, b.values_out, part.first_output);
  }
}

bool has_segments(const Problem *p) { return sortlab_is_segmented(p); }

template <void (*STEP)(Part &)>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  launch(run_parts<STEP>, {1, 1}, stream, p, b);
  return took("one_thread");
}

template <void (*STEP)(Part &)>
constexpr sortlab_variant segmented(const char *name) {
  return make_segmented_variant<SORTLAB_SORT, has_segments, no_scratch, enqueue<STEP>>(described(name));
}

template <void (*STEP)(Part &)>
constexpr sortlab_variant top_k(const char *name, u32 promises = PROMISES) {
  return make_segmented_variant<SORTLAB_TOP_K, serves_all, no_scratch, enqueue<STEP>>(
      described(name, promises));
}

void right_segments(Part &part) { part.sort(); }

// The first segment is taken to start at 0, so the items before it are copied.
void writes_before_first_offset(Part &part) {
  if (part.number == 0)
    part.write_keys(part.load(false, 0, part.range.begin, 0), part.b.keys_out);
  part.sort();
}

// Indices count from the start of the array.
void indices_run_on(Part &part) {
  part.items = part.load(false, part.range.begin, part.range.length, part.range.begin);
  part.sort();
}

// A search for an item's segment stops at an empty one, so the segment after that is missed.
void misses_segment_after_empty(Part &part) {
  if (part.number > 0 && Ranges::of(part.p, part.b)[part.number - 1].length == 0)
    part.items.clear();
  part.sort();
}

// One class takes lengths below 768, and the next those above.
void length_between_classes(Part &part) {
  sort_range(part.items, 0, part.range.length == 768 ? 0 : part.range.length);
}

// Long segments of 8-byte keys are sorted tile by tile, and never merged.
void long_wide_segment_stays_in_tiles(Part &part) {
  const i64 tile = part.key_bytes == 8 ? 8192 : part.range.length;
  for (i64 begin = 0; begin < part.range.length; begin += tile)
    sort_range(part.items, begin, begin + tile);
}

// The grid has one block for each segment, in a dimension that holds 65,535.
void grid_stops_at_65535_segments(Part &part) {
  if (part.number >= 65535)
    part.items.clear();
  part.sort();
}

// Segments are numbered in 32 bits with 64-bit offsets too, so every other one is taken for empty.
void wide_offsets_read_as_narrow(Part &part) {
  sort_range(part.items, 0, part.p.wide_offsets && part.number % 2 ? 0 : part.range.length);
}

void right_top_k(Part &part) { part.select(); }

void reversed_winners(Part &part) {
  part.select();
  std::reverse(part.items.begin(), part.items.end());
}

// Of the keys that tie, the last ones are taken, and come first.
void latest_ties(Part &part) {
  std::reverse(part.items.begin(), part.items.end());
  part.select();
}

// The winners are in stable order, but those that tie with the k-th are the last ones.
void latest_ties_at_edge(Part &part) {
  part.sort();
  if (part.kept() > 0) {
    const auto ties =
        std::equal_range(part.items.begin(), part.items.end(), part.items[part.kept() - 1], ByRank());
    part.items.erase(ties.first, ties.second - (part.items.begin() + part.kept() - ties.first));
  }
  part.select();
}

// Candidates that share the k-th key's top 16 bits go to a buffer of 4096, and the rest are dropped.
void threshold_bin_overflows(Part &part) {
  Items sorted = part.items, candidates;
  sort_range(sorted, 0, length(sorted));
  const int shift = maximum(8 * part.key_bytes - 16, 0);
  i64 in_bin = 0;
  for (const Item &item : part.items)
    if (item.rank >> shift != sorted[part.kept() - 1].rank >> shift || ++in_bin <= maximum(part.slots, 4096))
      candidates.push_back(item);
  part.items = candidates;
  part.select();
}

// The list starts full of padding with the last rank, which a winner of that rank does not displace.
void padding_beats_equal_winner(Part &part) {
  part.select();
  for (Item &item : part.items)
    if (item.rank == part.order.mask && !part.has_records())
      item.value = 0;
}

// Each run of 128 keys offers only its best 16.
void groups_offer_few_winners(Part &part) {
  Items offered;
  for (i64 begin = 0; part.range.length > 8192 && part.slots < 64 && begin < part.range.length;
       begin += 128) {
    sort_range(part.items, begin, begin + 128);
    offered.insert(offered.end(), part.items.begin() + begin,
                   part.items.begin() + minimum(begin + 16, part.range.length));
  }
  part.items = offered.empty() ? part.items : offered;
  part.select();
}

// The slots that a short segment leaves get zeros for values too.
void filler_values_are_zero(Part &part) {
  part.select();
  if (!part.has_records())
    part.items.resize(part.slots);
}

// An unordered output in which one winner takes the place of another that ties with it.
void winner_twice(Part &part) {
  part.select();
  if (const i64 last = length(part.items) - 1; last > 0 && part.items[last].rank == part.items[last - 1].rank)
    part.items[last] = part.items[last - 1];
}

constexpr u32 UNSTABLE = SORTLAB_CAPTURABLE;

} // namespace

SORTLAB_VARIANT(sort, right_segments) = segmented<right_segments>("right_segments");
SORTLAB_VARIANT(sort, writes_before_first_offset) =
    segmented<writes_before_first_offset>("writes_before_first_offset");
SORTLAB_VARIANT(sort, indices_run_on) = segmented<indices_run_on>("indices_run_on");
SORTLAB_VARIANT(sort, misses_segment_after_empty) =
    segmented<misses_segment_after_empty>("misses_segment_after_empty");
SORTLAB_VARIANT(sort, length_between_classes) = segmented<length_between_classes>("length_between_classes");
SORTLAB_VARIANT(sort, long_wide_segment_stays_in_tiles) =
    segmented<long_wide_segment_stays_in_tiles>("long_wide_segment_stays_in_tiles");
SORTLAB_VARIANT(sort, grid_stops_at_65535_segments) =
    segmented<grid_stops_at_65535_segments>("grid_stops_at_65535_segments");
SORTLAB_VARIANT(sort, wide_offsets_read_as_narrow) =
    segmented<wide_offsets_read_as_narrow>("wide_offsets_read_as_narrow");

// Each freedom that a top-k may declare, and the same step without the declaration.
SORTLAB_VARIANT(top_k, right_top_k) = top_k<right_top_k>("right_top_k");
SORTLAB_VARIANT(top_k, right_if_unordered) = top_k<reversed_winners>("right_if_unordered",
                                                                     PROMISES | SORTLAB_UNORDERED);
SORTLAB_VARIANT(top_k, right_if_unstable) = top_k<latest_ties>("right_if_unstable", UNSTABLE);
SORTLAB_VARIANT(top_k, unstable_is_not_unordered) = top_k<reversed_winners>("unstable_is_not_unordered",
                                                                            UNSTABLE);
SORTLAB_VARIANT(top_k, unordered_is_not_unstable) = top_k<latest_ties>("unordered_is_not_unstable",
                                                                       PROMISES | SORTLAB_UNORDERED);
SORTLAB_VARIANT(top_k, latest_ties_at_edge) = top_k<latest_ties_at_edge>("latest_ties_at_edge");
SORTLAB_VARIANT(top_k,
                threshold_bin_overflows) = top_k<threshold_bin_overflows>("threshold_bin_overflows",
                                                                          UNSTABLE | SORTLAB_UNORDERED);
SORTLAB_VARIANT(top_k,
                padding_beats_equal_winner) = top_k<padding_beats_equal_winner>("padding_beats_equal_winner");
SORTLAB_VARIANT(top_k,
                groups_offer_few_winners) = top_k<groups_offer_few_winners>("groups_offer_few_winners");
SORTLAB_VARIANT(top_k, filler_values_are_zero) = top_k<filler_values_are_zero>("filler_values_are_zero",
                                                                               UNSTABLE | SORTLAB_UNORDERED);
SORTLAB_VARIANT(top_k, winner_twice) = top_k<winner_twice>("winner_twice", UNSTABLE | SORTLAB_UNORDERED);

} // namespace sortlab::subtle

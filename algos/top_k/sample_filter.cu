// Top-k of long rows for a large k. Each row is cut into stretches, with a warp for each.
//
// 1. A sample gives a bound that a little more than k items are likely to meet.
// 2. One read copies those candidates, in order, to a list for each stretch.
// 3. Histograms of the candidates narrow down the rank of the k-th item, one in each launch.
// 4. The winners are counted and written in the order of the input. `auto` then sorts them, unless the caller
//    takes them unordered.
//
// The sample only saves time. Steps 3 and 4 read a stretch itself if its list has overflowed, or if the row
// has fewer than k candidates. No block waits for another.
//
// Cost: usually one read of the keys, and a sort of k. At worst, three more reads and one for each 11 bits of
// a key. With 4-byte keys the lists take 1/8 of a long row, or 4 to 8 times its k / n if that is more. Each
// row also has 8 KB of counters for each histogram, so short rows are wasteful.
#include "core/delegate.cuh"
#include "device/route.cuh"
#include "top_k/filter_kernels.cuh"

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, auto);

namespace sortlab::filter {
namespace {

const Delegate SORT = {SORTLAB_SYMBOL(sort, auto)};
constexpr i64 LONGEST_ROW = INT32_MAX - (1 << 16); // an int can run a few tiles past the end

template <class Order>
struct Route {
  Selection<Order> s;

  template <class Add>
  DEVICE void operator()(Add add) const {
    bool has_lists = false, has_overflowed = false, has_missed = false;
    for (i64 stretch = 0; stretch < s.stretches(); ++stretch) {
      if (s.rows[stretch / WARPS / s.blocks_per_row].candidates < s.job.slots)
        has_missed = true;
      else
        (s.listed_counts[stretch] > u32(s.capacity) ? has_overflowed : has_lists) = true;
    }
    add(has_lists, "lists");
    add(has_overflowed, "overflow");
    add(has_missed, "whole_row");
  }
};

Problem sort_of_winners(const Problem &p) {
  Problem sort = with_stored_values(p);
  sort.op = SORTLAB_SORT;
  sort.n = sortlab_top_k_slots(&p);
  return sort;
}

// The buffers of that sort. The selection writes its inputs.
Buffers buffers_of_sort(const Problem &p, Buffers b, ScratchCutter &cutter) {
  const Problem sort = sort_of_winners(p);
  b.keys_in = cutter.take<char>(sortlab_items(&sort) * sortlab_key_bytes(p.key));
  b.values_in = cutter.take<char>(sortlab_items(&sort) * sortlab_value_bytes(&p));
  b.scratch_bytes = SORT.scratch_bytes(sort);
  b.scratch = cutter.take<char>(i64(b.scratch_bytes));
  b.route = nullptr;
  return b;
}

bool supports(const Problem *p) {
  return p->n <= LONGEST_ROW && p->rows <= INT32_MAX && (p->unordered || SORT.supports(sort_of_winners(*p)));
}

size_t scratch_bytes(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  if (!p->unordered)
    buffers_of_sort(*p, {}, cutter);
  with_exact_order(*p, [&](auto order) { Selection<decltype(order)>(*p, {}, order, cutter); });
  return cutter.used;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  Buffers of_selection = b, of_sort = {};
  if (!p.unordered) {
    of_sort = buffers_of_sort(p, b, cutter);
    of_selection.keys_out = const_cast<void *>(of_sort.keys_in);
    of_selection.values_out = const_cast<void *>(of_sort.values_in);
  }
  const u32 notes = with_exact_order(p, [&](auto order) {
    using Order = decltype(order);
    const Selection<Order> s(p, of_selection, order, cutter);
    const Grid stretches = {s.blocks(), THREADS, 0, true};
    launch(bound_from_sample<Order>, {p.rows, THREADS, sizeof(SampleSelector<Order>)}, stream, s);
    launch(list_candidates<Order>, stretches, stream, s);
    for (int round = 0; round < ROUNDS<typename Order::Key>; ++round)
      launch(narrow_down<Order>, stretches, stream, s, round);

    launch(write_winners<Order>, stretches, stream, s);
    return record_route(b, Route<Order>{s}, stream);
  });
  if (p.unordered)
    return took("unordered", notes);
  const sortlab_result sorted = SORT.run(sort_of_winners(p), of_sort, stream);
  return sorted.status == SORTLAB_OK ? took("sorted", notes) : sorted;
}

constexpr int64_t EDGES[] = {LEAST_SAMPLE, SHORTEST_STRETCH *WARPS, 0};

} // namespace

SORTLAB_VARIANT(top_k, sample_filter) = make_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "sample_filter",
    .summary = "one read keeps the keys that pass a bound from a sample, and all blocks select among those",
    .serves = "rows of up to 2^31 - 2^16 - 1 keys, any k, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab::filter

// A right sort of every problem, in one thread. A fault replaces one of its two steps.
#pragma once

#include "items.cuh"

namespace sortlab::subtle {

struct Row : Call {
  i64 number = 0;
  Items items;

  using Call::Call;

  i64 start() const { return number * p.n; }
  void read(i64 row) {
    number = row;
    items = load(false, start(), p.n, 0);
  }
  void sort() { sort_range(items, 0, length(items)); }
  void leave_unwritten() { items.clear(); }

  // Sorts by the ranks that `rank_of(item)` gives if the fault applies, and rightly otherwise.
  template <class RankOf>
  void sort_by(bool applies, RankOf rank_of) {
    if (applies)
      for (Item &item : items)
        item.rank = rank_of(item);
    sort();
  }
};

using RowStep = void (*)(Row &);

inline void right_sort(Row &row) { row.sort(); }

inline void write_row(Row &row) {
  row.write_keys(row.items, row.b.keys_out, row.start());
  row.write_values(row.items, row.b.values_out, row.start());
}

inline __global__ void sort_rows(Problem p, Buffers b, RowStep arrange, RowStep write) {
  Row row(p, b);
  for (i64 number = 0; number < p.rows; ++number) {
    row.read(number);
    arrange(row);
    write(row);
  }
}

template <RowStep ARRANGE, RowStep WRITE = write_row>
sortlab_result enqueue_sort(const Problem &p, const Buffers &b, Stream stream) {
  launch(sort_rows, {1, 1}, stream, p, b, ARRANGE, WRITE);
  return took("test");
}

template <auto ENQUEUE, auto SCRATCH_BYTES = no_scratch>
constexpr sortlab_variant sort_enqueued_by(const char *name, u32 promises = PROMISES) {
  return make_variant<SORTLAB_SORT, serves_all, SCRATCH_BYTES, ENQUEUE>(described(name, promises));
}

template <RowStep ARRANGE, RowStep WRITE = write_row>
constexpr sortlab_variant sort_with(const char *name, u32 promises = PROMISES) {
  return sort_enqueued_by<enqueue_sort<ARRANGE, WRITE>>(name, promises);
}

} // namespace sortlab::subtle

// A variant named after the function that replaces a step.
#define ARRANGED_BY(step) sort_with<step>(#step)
#define WRITTEN_BY(step) sort_with<right_sort, step>(#step)

// The plain stable sort: a textbook merge sort on ref_compare. Long halves are sorted in parallel.
#include "items.h"

static void merge_sort(const ref_order *order, ref_items items, ref_items spare) {
  if (items.count < 2)
    return;
  const int64_t half = items.count / 2;
  const ref_items left = slice(order->width, items, 0, half);
  const ref_items right = slice(order->width, items, half, items.count);
  if (items.count >= REF_PARALLEL_FROM) {
#pragma omp task
    merge_sort(order, left, spare);
    merge_sort(order, right, slice(order->width, spare, half, items.count));
#pragma omp taskwait
  } else {
    merge_sort(order, left, spare);
    merge_sort(order, right, spare);
  }
  ref_merge_plain(order, left, right, spare);
  for (int64_t i = 0; i < items.count; ++i)
    move_item(order->width, items, i, spare, i);
}

void ref_sort_plain(const ref_order *order, ref_items items, ref_items spare, int64_t n) {
  const int64_t rows = items.count > 0 ? items.count / n : 0;
#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int64_t row = 0; row < rows; ++row)
    merge_sort(order, slice(order->width, items, row * n, row * n + n),
               slice(order->width, spare, row * n, row * n + n));
}

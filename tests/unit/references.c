#include "base/random.h"
#include "check/answer.h"
#include "data/keys.h"
#include "inputs/distributions.h"
#include "suites.h"

#include <string.h>

typedef void sort_function(const ref_order *, ref_items, ref_items, int64_t);

static bool same(array a, array b) {
  return a.count == b.count && memcmp(a.data, b.data, array_bytes(a)) == 0;
}

static array indices(int64_t count) {
  const array values = array_new(count, 4);
  for (int64_t i = 0; i < count; ++i)
    ((uint32_t *)values.data)[i] = (uint32_t)i;
  return values;
}

static array argsort(sort_function *sort, const ref_order *order, array keys, int64_t n) {
  array sorted = array_copy(keys), values = indices(keys.count);
  array spare_keys = array_copy(keys), spare_values = array_copy(values);
  sort(order, items_of(sorted, values), items_of(spare_keys, spare_values), n);
  bool keys_follow_indices = true;
  for (int64_t i = 0; i < keys.count; ++i)
    keys_follow_indices &=
        memcmp(array_at(sorted, i), array_at(keys, ((uint32_t *)values.data)[i]), (size_t)keys.width) == 0;
  CU_ASSERT(keys_follow_indices);
  array_free(&sorted);
  array_free(&spare_keys);
  array_free(&spare_values);
  return values;
}

static void expect_argsort(ref_order order, const uint32_t *keys, const uint32_t *expected, int n) {
  sort_function *const sorts[] = {ref_sort_plain, ref_sort_radix};
  for (int i = 0; i < COUNT_OF(sorts); ++i) {
    array actual = argsort(sorts[i], &order, (array){(void *)keys, n, 4}, n);
    CU_ASSERT(same(actual, (array){(void *)expected, n, 4}));
    array_free(&actual);
  }
}

static void zeros_tie_and_nans_go_last(void) {
  const uint32_t keys[] = {0x7FC00000, 0, 0x80000000, 0xFFC00000, 0x3F800000, 0xFF800000, 0x7F800000, 0};
  ref_order order = key_order(SORTLAB_F32);
  expect_argsort(order, keys, (uint32_t[]){5, 1, 2, 7, 4, 6, 0, 3}, 8);
  order.descending = true;
  expect_argsort(order, keys, (uint32_t[]){0, 3, 6, 4, 1, 2, 7, 5}, 8);
  order.descending = false;
  order.nans_by_bits = true;
  expect_argsort(order, keys, (uint32_t[]){3, 5, 1, 2, 7, 4, 6, 0}, 8);
}

static void descending_keeps_ties_in_order(void) {
  ref_order order = key_order(SORTLAB_I32);
  order.descending = true;
  expect_argsort(order, (uint32_t[]){4, 9, 4, 9}, (uint32_t[]){1, 3, 0, 2}, 4);
}

static void bit_ranges_ignore_other_bits(void) {
  const uint32_t keys[] = {0x02000001, 0x010000FF, 0x01000000};
  ref_order order = key_order(SORTLAB_U32);
  order.has_bit_range = true;
  expect_argsort(order, keys, (uint32_t[]){0, 1, 2}, 3);
  order.begin_bit = 8;
  order.end_bit = 32;
  expect_argsort(order, keys, (uint32_t[]){1, 2, 0}, 3);
}

static ref_order any_order(random_stream *random, sortlab_key type) {
  ref_order order = key_order(type);
  order.descending = random_below(random, 2);
  order.nans_by_bits = random_below(random, 2);
  order.has_bit_range = !sortlab_key_is_float(type) && random_below(random, 3) == 0;
  order.end_bit = (int)random_below(random, 8 * order.width + 1);
  order.begin_bit = (int)random_below(random, order.end_bit + 1);
  return order;
}

static void expect_sorts_agree(const ref_order *order, array keys, int64_t n) {
  array plain = argsort(ref_sort_plain, order, keys, n), radix = argsort(ref_sort_radix, order, keys, n);
  CU_ASSERT(same(plain, radix));
  array_free(&plain);
  array_free(&radix);
  array_free(&keys);
}

static void radix_sort_agrees_with_plain_sort(void) {
  random_stream random = {1};
  for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type)
    for (distribution dist = 0; dist < DIST_COUNT; ++dist) {
      const ref_order order = any_order(&random, type);
      const int64_t n = 1 + random_below(&random, 1500);
      expect_sorts_agree(&order, keys_of(dist, type, 1 + random_below(&random, 3), n, random_word(&random)),
                         n);
    }
}

static void radix_sort_agrees_when_threads_share_the_work(void) {
  const ref_order order = key_order(SORTLAB_I32);
  expect_sorts_agree(&order, keys_of(DIST_AND5, SORTLAB_I32, 1, 700001, 1), 700001);
  expect_sorts_agree(&order, keys_of(DIST_UNIFORM, SORTLAB_I32, 2000, 41, 1), 41);
}

static void merge_is_the_stable_sort_of_both_inputs(void) {
  random_stream random = {2};
  for (int trial = 0; trial < 40; ++trial) {
    const sortlab_key type = (sortlab_key)(SORTLAB_I8 + trial % SORTLAB_F64);
    const ref_order order = any_order(&random, type);
    const int64_t n = trial == 0 ? 70000 : 1 + random_below(&random, 9000);
    const int64_t left = trial % 8 == 1 ? 0 : trial % 8 == 2 ? n : random_below(&random, n);
    array keys = keys_of(trial % 2 ? DIST_EXTREMES : DIST_UNIFORM, type, 1, n, random_word(&random));
    sort_rows(&order, array_view(keys, 0, left), (array){0}, left);
    sort_rows(&order, array_view(keys, left, n), (array){0}, n - left);
    array values = indices(n), merged_keys = array_copy(keys), merged = array_copy(values);
    ref_merge(&order, items_of(array_view(keys, 0, left), array_view(values, 0, left)),
              items_of(array_view(keys, left, n), array_view(values, left, n)),
              items_of(merged_keys, merged));
    array expected = argsort(ref_sort_plain, &order, keys, n);
    CU_ASSERT(same(merged, expected));
    array *const owned[] = {&keys, &values, &merged_keys, &merged, &expected};
    for (int i = 0; i < COUNT_OF(owned); ++i)
      array_free(owned[i]);
  }
}

static void parallel_merges_keep_ties_in_order(void) {
  ref_order order = key_order(SORTLAB_U32);
  order.has_bit_range = true;
  order.end_bit = 5;
  for (int64_t n = 0; n < 400000; n = 7 * n + 1) {
    array merged = keys_of(DIST_UNIFORM, SORTLAB_U32, 1, n, 1), expected = array_copy(merged);
    sort_by_parallel_merges(&order, merged);
    sort_rows(&order, expected, (array){0}, n);
    CU_ASSERT(same(merged, expected));
    array_free(&merged);
    array_free(&expected);
  }
}

static void partition_keeps_order_on_both_sides(void) {
  int32_t keys[] = {5, -1, 3, 9, 2, 3}, out[6], threshold = 3;
  uint8_t flags[6];
  const ref_order order = key_order(SORTLAB_I32);
  ref_flag_below(&order, (ref_items){.keys = keys, .count = 6}, &threshold, flags);
  CU_ASSERT_EQUAL(ref_partition(4, (ref_items){.keys = keys, .count = 6}, flags, (ref_items){.keys = out}),
                  2);
  CU_ASSERT(memcmp(out, (int32_t[]){-1, 2, 5, 3, 9, 3}, sizeof out) == 0);
}

static int64_t first_wrong(uint32_t *keys, uint32_t *values) {
  uint32_t right_keys[] = {1, 2, 2, 2, 2, 7}, right_values[] = {10, 11, 12, 13, 14, 15};
  const answer right = {
      .arrays = {[SORTLAB_KEYS_OUT] = {right_keys, 6, 4}, [SORTLAB_VALUES_OUT] = {right_values, 6, 4}},
      .order = key_order(SORTLAB_U32)};
  const input in = {{.rows = 2, .n = 3}};
  return first_wrong_run_of_ties(&in, &right, 0, (item_arrays){{keys, 6, 4}, {values, 6, 4}});
}

static void unstable_output_may_only_permute_ties_within_a_row(void) {
  uint32_t keys[] = {1, 2, 2, 2, 2, 7};
  CU_ASSERT_EQUAL(first_wrong(keys, (uint32_t[]){10, 12, 11, 14, 13, 15}), -1);
  CU_ASSERT_EQUAL(first_wrong(keys, (uint32_t[]){10, 11, 13, 12, 14, 15}), 1);
  CU_ASSERT_EQUAL(first_wrong(keys, (uint32_t[]){10, 11, 12, 13, 13, 15}), 3);
  CU_ASSERT_EQUAL(first_wrong((uint32_t[]){2, 1, 2, 2, 2, 7}, (uint32_t[]){11, 10, 12, 13, 14, 15}), 0);
}

CU_TestInfo REFERENCE_TESTS[] = {TEST(zeros_tie_and_nans_go_last),
                                 TEST(descending_keeps_ties_in_order),
                                 TEST(parallel_merges_keep_ties_in_order),
                                 TEST(bit_ranges_ignore_other_bits),
                                 TEST(radix_sort_agrees_with_plain_sort),
                                 TEST(radix_sort_agrees_when_threads_share_the_work),
                                 TEST(merge_is_the_stable_sort_of_both_inputs),
                                 TEST(partition_keeps_order_on_both_sides),
                                 TEST(unstable_output_may_only_permute_ties_within_a_row),
                                 CU_TEST_INFO_NULL};

#include "base/hash.h"
#include "base/random.h"
#include "check/answer.h"
#include "data/keys.h"
#include "inputs/distributions.h"
#include "inputs/other_input.h"
#include "inputs/spoiled_input.h"
#include "suites.h"

#include <math.h>
#include <string.h>

enum { N = 1 << 15 };

static void generator_is_splitmix64(void) {
  CU_ASSERT_EQUAL(random_at(0, 0), 0xE220A8397B1DCDAFU);
  CU_ASSERT_EQUAL(random_at(0, 1), 0x6E789E6AA1B965F4U);
}

// Stored results name their inputs by distribution and seed, so these may never change.
static void inputs_are_frozen(void) {
  uint64_t digest = 0;
  for (distribution dist = 0; dist <= DIST_CLUSTERED; ++dist)
    for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type) {
      array keys = keys_of(dist, type, 2, 300, 7);
      for (size_t i = 0; i < array_bytes(keys); ++i)
        digest = random_at(digest, ((const uint8_t *)keys.data)[i]);
      array_free(&keys);
    }
  CU_ASSERT_EQUAL(digest, 0x803C5D2C60FAABC6U);
}

static void anded_words_have_their_entropy(void) {
  const double entropies[] = {0.811, 0.544, 0.337, 0.201};
  for (int i = 0; i < COUNT_OF(entropies); ++i) {
    array keys = keys_of((distribution)(DIST_AND2 + i), SORTLAB_U32, 1, N, 1);
    double p = 0;
    for (int k = 0; k < N; ++k)
      p += __builtin_popcount(((uint32_t *)keys.data)[k]) / (32.0 * N);
    CU_ASSERT_DOUBLE_EQUAL(-p * log2(p) - (1 - p) * log2(1 - p), entropies[i], 0.005);
    array_free(&keys);
  }
}

static void normal_has_unit_variance(void) {
  array keys = keys_of(DIST_NORMAL, SORTLAB_F64, 1, N, 1);
  double mean = 0, square = 0;
  for (const double *x = keys.data; x < (const double *)keys.data + N; ++x) {
    mean += *x / N;
    square += *x * *x / N;
  }
  CU_ASSERT_DOUBLE_EQUAL(mean, 0, 0.03);
  CU_ASSERT_DOUBLE_EQUAL(square, 1, 0.03);
  array_free(&keys);
}

static void zipf_falls_as_one_over_k(void) {
  array keys = keys_of(DIST_ZIPF, SORTLAB_U32, 1, N, 1);
  double counts[4] = {0};
  for (int i = 0; i < N; ++i)
    counts[((uint32_t *)keys.data)[i] < 4 ? ((uint32_t *)keys.data)[i] : 0]++;
  CU_ASSERT_DOUBLE_EQUAL(counts[1] / counts[2], 2, 0.2);
  CU_ASSERT_DOUBLE_EQUAL(counts[1] / counts[3], 3, 0.3);
  array_free(&keys);
}

static void sorted_is_sorted_and_uniform_is_finite_in_every_type(void) {
  enum { LONG = 70000 }; // more than narrow types can count
  for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type) {
    const ref_order order = key_order(type);
    array sorted = keys_of(DIST_SORTED, type, 1, LONG, 1), uniform = keys_of(DIST_UNIFORM, type, 1, LONG, 1);
    bool rising = true, finite = true;
    for (int i = 1; i < LONG; ++i) {
      rising &= ref_compare(&order, array_at(sorted, i - 1), array_at(sorted, i)) <= 0;
      finite &= !sortlab_key_is_float(type) || isfinite(ref_float_value(order.type, array_at(uniform, i)));
    }
    CU_ASSERT(rising && ref_compare(&order, array_at(sorted, 0), array_at(sorted, LONG - 1)) < 0);
    CU_ASSERT(finite);
    array_free(&sorted);
    array_free(&uniform);
  }
}

static void every_half_survives_a_trip_through_double(void) {
  for (sortlab_key type = SORTLAB_F16; type <= SORTLAB_BF16; ++type) {
    int lost = 0;
    for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
      const double value = ref_float_value(key_order(type).type, &bits);
      lost += !isnan(value) && key_from_double(type, value) != bits;
    }
    CU_ASSERT_EQUAL(lost, 0);
  }
  CU_ASSERT(key_from_double(SORTLAB_F16, 1) == 0x3C00 && key_from_double(SORTLAB_F16, 1e9) == 0x7C00);
}

static void integers_parse_exactly_up_to_their_limits(void) {
  key_pattern key = 0;
  CU_ASSERT(key_parse(SORTLAB_U64, "18446744073709551615", &key, true) && key == UINT64_MAX);
  CU_ASSERT(key_parse(SORTLAB_I8, "-128", &key, true) && (uint8_t)key == 0x80);
  CU_ASSERT(key_parse(SORTLAB_I64, "9.007199254740993e+15", &key, true) && key == 9007199254740993U);
  CU_ASSERT(key_parse(SORTLAB_I8, "0x7F", &key, true) && key == 127);
  const char *const refused[] = {"128", "-129", "", "-", "1.5", "1e3", "0x80", "0x", "1e", "15e-1"};
  for (int i = 0; i < COUNT_OF(refused); ++i)
    CU_ASSERT_FALSE(key_parse(SORTLAB_I8, refused[i], &key, true));
  CU_ASSERT_FALSE(key_parse(SORTLAB_U32, "-1", &key, true));
}

static test_case case_for(sortlab_op op, sortlab_key type, int64_t n) {
  test_case c = {0};
  for (axis a = 0; a < AXIS_COUNT; ++a)
    c.at[a] = NOT_APPLICABLE;
  c.at[AXIS_OP] = op;
  c.at[AXIS_KEY] = type;
  c.at[AXIS_N] = n;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    c.at[a] = axis_applies(a, &c) ? case_value(&c, a) : NOT_APPLICABLE;
  return c;
}

static bool is_in_order(const input *in, bool right) {
  const ref_order order = input_order(in, in->problem.key);
  const array keys = in->arrays[keys_role(right)];
  for (int64_t i = 1; i < keys.count; ++i)
    if (ref_compare(&order, array_at(keys, i - 1), array_at(keys, i)) > 0)
      return false;
  return true;
}

static void no_input_comes_twice_and_sorted_ones_stay_sorted(void) {
  enum { INPUTS = 40 };
  for (distribution dist = 0; AXES[AXIS_DIST].names[dist]; ++dist)
    for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type) {
      test_case c = case_for(type % 2 ? SORTLAB_SORT : SORTLAB_MERGE, type, 50);
      c.at[AXIS_DIST] = dist;
      map seen = {0}, digests = {0};
      input first = input_generate(&c);
      for (int i = 0; i < INPUTS; ++i) {
        input other = i > 0 ? input_other(&first, &c, &seen) : input_copy(&first);
        uint64_t digest = 0;
        for (int right = 0; right < 2; ++right) {
          digest = digest_bytes(digest, other.arrays[keys_role(right)].data,
                                array_bytes(other.arrays[keys_role(right)]));
          CU_ASSERT(is_in_order(&other, right) || (type % 2 && dist != DIST_SORTED));
        }
        map_at(&digests, digest);
        input_free(&other);
      }
      CU_ASSERT_EQUAL(digests.count, INPUTS);
      map_free(&seen);
      map_free(&digests);
      input_free(&first);
    }
}

static void check_edits(const test_case *c, answer_form form, int *followed) {
  input in = input_generate(c);
  const bool was_in_order = is_in_order(&in, edited_role(&in) == SORTLAB_RIGHT_KEYS);
  answer edited = answer_compute(&in, form);
  const int64_t ranges = sortlab_ranges(&in.problem);
  for (int i = 0; i < 6 && ranges > 0; ++i) {
    const key_edit edit = choose_edit(&in, i % ranges);
    if (edit.keys.count == 0)
      continue;
    answer before = answer_copy(&edited, &in);
    const item_range changed = case_operation(c)->follow_edit(&in, edit, form.layout, &edited);
    if (changed.end > 0)
      memcpy(edit.keys.data, edit_new_key(edit), (size_t)edit.keys.width);
    *followed += changed.end > 0;
    answer solved = answer_compute(&in, form);
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
      for (int64_t item = 0; solved.arrays[role].width > 0 && item < solved.arrays[role].count; ++item) {
        const int64_t place = answer_start_of(&edited, role) + item;
        const answer *kept = role != SORTLAB_SELECTED_COUNT && changed.begin <= place && place < changed.end
                                 ? &edited
                                 : &before;
        CU_ASSERT(memcmp(array_at(kept->arrays[role], item), array_at(solved.arrays[role], item),
                         (size_t)solved.arrays[role].width) == 0);
      }
    answer_free(&solved);
    answer_free(&before);
  }
  CU_ASSERT(!was_in_order || c->at[AXIS_ROWS] > 1 ||
            is_in_order(&in, edited_role(&in) == SORTLAB_RIGHT_KEYS));
  answer_free(&edited);
  input_free(&in);
}

static void edited_answers_are_those_of_the_reference(void) {
  enum { CASES = 600 };
  random_stream random = {3};
  int followed = 0;
  for (int i = 0; i < CASES; ++i) {
    const sortlab_op op = (sortlab_op)(i % SORTLAB_TOP_K);
    test_case c =
        case_for(op, (sortlab_key)(1 + random_below(&random, SORTLAB_F64)), 2 + random_below(&random, 200));
    c.at[AXIS_VALUE] = random_below(&random, SORTLAB_VALUE_RECORD + 1);
    c.at[AXIS_DIST] = random_below(&random, DIST_FIRST_MODEL);
    c.at[op == SORTLAB_PARTITION ? AXIS_BY : AXIS_ORDER] = random_below(&random, 2);
    if (op == SORTLAB_SORT)
      c.at[i % 2 ? AXIS_ROWS : AXIS_SEGMENTS] = i % 2 ? 1 + i % 4 / 2 : LENGTHS_MIXED;
    const answer_form form = {op == SORTLAB_SORT && i % 5 == 0 ? SORTLAB_NANS_BY_BITS : SORTLAB_NANS_LAST,
                              op == SORTLAB_PARTITION ? (sortlab_layout)random_below(&random, 3)
                                                      : SORTLAB_TWO_OUTPUTS};
    check_edits(&c, form, &followed);
  }
  CU_ASSERT(followed > 3 * CASES);
}

// Bit 0 says that some key is above the one before it, and bit 1 that some key is below.
static int directions_in(array keys) {
  const int32_t *at = keys.data;
  int found = 0;
  for (int64_t i = 1; i < keys.count; ++i)
    found |= (at[i] > at[i - 1]) | (at[i] < at[i - 1]) << 1;
  return found;
}

// Or a sort that only copies an ordered input would be timed on another path than it was verified on.
static void edits_neither_make_nor_break_an_order(void) {
  for (int draw = 0; draw < 4 * DIST_FIRST_MODEL; ++draw) {
    test_case c = case_for(SORTLAB_SORT, SORTLAB_I32, 5000);
    c.at[AXIS_DIST] = draw / 4;
    c.at[AXIS_SEED] = 1 + draw % 4;
    input in = input_generate(&c);
    const int before = directions_in(in.arrays[SORTLAB_KEYS_IN]);
    for (int i = 0; i < MOST_EDITS; ++i) {
      const key_edit edit = choose_edit(&in, 0);
      if (edit.keys.count > 0)
        memcpy(edit.keys.data, edit_new_key(edit), (size_t)edit.keys.width);
    }
    CU_ASSERT_EQUAL(directions_in(in.arrays[SORTLAB_KEYS_IN]), before);
    input_free(&in);
  }
}

static bool are_same(array a, array b) { return a.width == 0 || memcmp(a.data, b.data, array_bytes(a)) == 0; }

static void varied_top_k_answers_are_those_of_the_reference(void) {
  enum { CASES = 300, EDITS = 4 };
  random_stream random = {4};
  int changed = 0;
  for (int i = 0; i < CASES; ++i) {
    test_case c = case_for(SORTLAB_TOP_K, (sortlab_key)(1 + random_below(&random, SORTLAB_F64)), 5000);
    c.at[AXIS_VALUE] = i % 2 ? SORTLAB_VALUE_INDEX : random_below(&random, SORTLAB_VALUE_RECORD + 1);
    c.at[AXIS_DIST] = i % 4 ? random_below(&random, DIST_FIRST_MODEL) : DIST_EXTREMES;
    c.at[AXIS_ORDER] = random_below(&random, 2);
    c.at[AXIS_K] = i % 7 ? 1 + random_below(&random, 50) : 5000;
    c.at[i % 3 ? AXIS_ROWS : AXIS_SEGMENTS] = i % 3 ? i % 3 : WITH_PARAMETER(LENGTHS_UNIFORM, 3000);
    input in = input_generate(&c);
    const answer_form forms[] = {{SORTLAB_NANS_LAST}, {SORTLAB_NANS_BY_BITS}};
    answer varied[] = {answer_compute(&in, forms[0]), answer_compute(&in, forms[1])};
    for (int edit = 0; edit < EDITS; ++edit) {
      answer before = answer_copy(&varied[0], &in);
      const bool is_varied =
          case_operation(&c)->vary(&in, (uint64_t)edit, (answer *[]){&varied[0], &varied[1]}, 2);
      if (is_varied && c.at[AXIS_VALUE] == SORTLAB_VALUE_INDEX)
        changed += !are_same(before.arrays[SORTLAB_VALUES_OUT], varied[0].arrays[SORTLAB_VALUES_OUT]);
      answer_free(&before);
    }
    for (int form = 0; form < COUNT_OF(forms); ++form) {
      answer solved = answer_compute(&in, forms[form]);
      for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role)
        CU_ASSERT(are_same(solved.arrays[role], varied[form].arrays[role]));
      CU_ASSERT(are_same(solved.sorted_keys, varied[form].sorted_keys));
      answer_free(&solved);
      answer_free(&varied[form]);
    }
    input_free(&in);
  }
  CU_ASSERT(changed > CASES);
}

// Seeded sizes, for each kind of lengths.
static void segments_cover_their_items_within_their_range(void) {
  const int64_t longest[LENGTHS_COUNT] = {
      [LENGTHS_FIXED] = 256, [LENGTHS_UNIFORM] = 16, [LENGTHS_INVERSE] = 65536, [LENGTHS_MOSTLY_EMPTY] = 64};
  random_stream random = {5};
  for (length_kind kind = LENGTHS_FIXED; kind < LENGTHS_MIXED; ++kind) {
    test_case c = case_for(SORTLAB_SORT, SORTLAB_U8, 50000 + random_below(&random, 50000));
    c.at[AXIS_SEGMENTS] = kind;
    map seen = {0};
    input first = input_generate(&c), second = input_other(&first, &c, &seen);
    map_free(&seen);
    const array offsets = first.arrays[SORTLAB_OFFSETS], others = second.arrays[SORTLAB_OFFSETS];
    CU_ASSERT(offset_at(offsets, 0) == 0 && last_offset(offsets) == c.at[AXIS_N]);
    CU_ASSERT(offsets.count == first.problem.segments + 1 && others.count == offsets.count);
    CU_ASSERT((memcmp(offsets.data, others.data, array_bytes(offsets)) == 0) == (kind == LENGTHS_FIXED));
    int64_t most = 0, least = 0, empty = 0;
    for (int64_t i = 0; i < first.problem.segments; ++i) {
      const int64_t length = offset_at(offsets, i + 1) - offset_at(offsets, i);
      most = length > most ? length : most;
      least = length < least ? length : least;
      empty += length == 0;
    }
    CU_ASSERT(least == 0 && (longest[kind] == 0 || most <= longest[kind]));
    CU_ASSERT(kind != LENGTHS_ONE_LONG || most == c.at[AXIS_N] / 2);
    CU_ASSERT(kind != LENGTHS_MOSTLY_EMPTY || fabs((double)empty / (double)offsets.count - 0.9) < 0.02);
    input_free(&first);
    input_free(&second);
  }
}

static void thresholds_select_the_share_asked_for(void) {
  enum { MANY = 200000 };
  const int shares[] = {0, 54400, 100000};
  for (int i = 0; i < COUNT_OF(shares); ++i) {
    test_case c = case_for(SORTLAB_PARTITION, SORTLAB_I32, MANY);
    c.at[AXIS_SELECT] = shares[i];
    input in = input_generate(&c);
    const ref_order order = key_order(SORTLAB_I32);
    double below = 0;
    for (int k = 0; k < MANY; ++k)
      below += in.problem.unbounded ||
               ref_compare(&order, array_at(in.arrays[SORTLAB_KEYS_IN], k), in.problem.threshold) < 0;
    CU_ASSERT_DOUBLE_EQUAL(below / MANY, shares[i] / 1e5, i == 1 ? 0.01 : 0);
    input_free(&in);
  }
}

// Or a variant that works through each segment would run into its time limit.
static void spoiled_segments_of_a_large_input_cover_it_only_so_often(void) {
  enum { SEGMENTS = 1 << 17, LENGTH = 64, ITEMS = SEGMENTS * LENGTH };
  input in = {
      {.op = SORTLAB_SORT, .rows = 1, .n = ITEMS, .features = SORTLAB_SEGMENTED, .segments = SEGMENTS}};
  in.arrays[SORTLAB_OFFSETS] = array_new(SEGMENTS + 1, sizeof(int32_t));
  for (int i = 0; i <= SEGMENTS; ++i)
    ((int32_t *)in.arrays[SORTLAB_OFFSETS].data)[i] = i * LENGTH;
  int64_t most = 0;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    input spoiled = input_spoiled(&in, seed);
    const int32_t *offsets = spoiled.arrays[SORTLAB_OFFSETS].data;
    int64_t covered = 0;
    for (int i = 0; i < SEGMENTS; ++i)
      if (0 <= offsets[i] && offsets[i] < offsets[i + 1] && offsets[i + 1] <= ITEMS)
        covered += offsets[i + 1] - offsets[i];
    most = covered > most ? covered : most;
    input_free(&spoiled);
  }
  CU_ASSERT(most > 3 * (int64_t)ITEMS && most < (int64_t)1 << 30);
  input_free(&in);
}

CU_TestInfo INPUT_TESTS[] = {TEST(generator_is_splitmix64),
                             TEST(inputs_are_frozen),
                             TEST(anded_words_have_their_entropy),
                             TEST(normal_has_unit_variance),
                             TEST(zipf_falls_as_one_over_k),
                             TEST(sorted_is_sorted_and_uniform_is_finite_in_every_type),
                             TEST(every_half_survives_a_trip_through_double),
                             TEST(integers_parse_exactly_up_to_their_limits),
                             TEST(no_input_comes_twice_and_sorted_ones_stay_sorted),
                             TEST(edited_answers_are_those_of_the_reference),
                             TEST(edits_neither_make_nor_break_an_order),
                             TEST(varied_top_k_answers_are_those_of_the_reference),
                             TEST(segments_cover_their_items_within_their_range),
                             TEST(thresholds_select_the_share_asked_for),
                             TEST(spoiled_segments_of_a_large_input_cover_it_only_so_often),
                             CU_TEST_INFO_NULL};

// Each piece of algos/device/ on its own, against the standard library.
#include "block/bound.cuh"
#include "block/radix_sort.cuh"
#include "device/copy_rows.cuh"
#include "device/merge/merge_kernels.cuh"
#include "device/merge/merge_sort.cuh"
#include "device/packed_rows.cuh"
#include "device/prefer_l1.cuh"
#include "device/radix/one_pass_sort.cuh"
#include "device/restore_floats.cuh"
#include "device/route.cuh"
#include "device/splitters/plan.cuh"
#include "testing.cuh"

#include <string>

using namespace sortlab;
using Words = Order<u32, Kind::EITHER>;

// One row of u32 keys with indices.
struct Call {
  std::vector<u32> keys;
  Problem p = problem_of<u32>(keys.size());
  OnDevice<u32> in{keys}, out{keys.size()}, indices{keys.size()};
  OnDevice<char> scratch{size_t(1) << 20};
  Buffers b = {.size = sizeof(Buffers),
               .keys_in = in.at,
               .keys_out = out.at,
               .values_out = indices.at,
               .scratch = scratch.at};
};

void test_copy_rows() {
  Call call = {random_keys<u32>(6, UNIFORM)};
  call.p.rows = 2;
  call.p.n = 3;
  copy_rows(call.p, call.b, test_stream());
  EXPECT(call.out.read() == call.keys && call.indices.read() == (std::vector<u32>{0, 1, 2, 0, 1, 2}));
}

struct TwoOfThreeWays {
  template <class Add>
  DEVICE void operator()(Add add) const {
    add(true, "first");
    add(false, "second");
    add(true, "third");
  }
};

void test_recording_a_route() {
  OnDevice<char> route{std::vector<char>(SORTLAB_ROUTE_BYTES)};
  record_route({.route = route.at}, TwoOfThreeWays{}, test_stream());
  EXPECT(std::string(route.read().data()) == "first+third");
}

void test_one_round_of_merges(SplitSearch search) {
  constexpr int RUN = 3000;
  auto keys = random_keys<u32>(3 * RUN + 7, CLUSTERS), merged = keys;
  for (int first = 0; first < int(keys.size()); first += RUN)
    std::sort(keys.begin() + first, std::min(keys.begin() + first + RUN, keys.end()));
  std::sort(merged.begin(), merged.begin() + i64(2) * RUN);
  std::sort(merged.begin() + i64(2) * RUN, merged.end());
  Call call = {keys};
  call.p.value = SORTLAB_VALUE_NONE;
  const MergeInput runs = {call.in.at, call.p.key};
  CompiledMerges::enqueue(call.p, call.b, {runs, runs, false, RUN, RUN, call.out.at}, search, call.scratch.at,
                          false, test_stream());
  EXPECT(call.out.read() == merged);
}

using PairTile = RadixTile<Words, u32>;

__global__ void __launch_bounds__(PairTile::THREADS)
    scatter(RadixPass<Words> pass, RadixRows rows, OnePassScratch scratch, int index) {
  for_drawn_tiles(scratch.tickets + index, rows.blocks_per_row, [&](u32 tile) {
    scatter_tile<PairTile>(pass, rows, scratch.histograms + i64(index) * RADIX, scratch.statuses, index,
                           tile);
  });
}

// Between the two passes, the pairs are interleaved.
void test_two_radix_passes(Spread spread) {
  Call call = {random_keys<u32>(2 * PairTile::TILE + 5, spread)};
  call.p.has_bit_range = true;
  call.p.end_bit = 16;
  const OnePassScratch scratch(call.p, call.scratch.at);
  const DigitCount count(call.p, scratch);
  auto buffers = plan_buffers<PairTile>(call.p, call.b, scratch, Words::of(call.p));
  RadixPass<Words> passes[] = {buffers.ways[0][buffers.TO_SCRATCH], buffers.ways[1][buffers.LAST]};
  passes[1].bit = RADIX_BITS;
  launch(count_digits<Words>, count.grid(call.p, false), test_stream(), Gate{}, count, passes[0], scratch);
  for (int index = 0; index < 2; ++index)
    launch(scatter, {2, PairTile::THREADS, sizeof(PairTile)}, test_stream(), passes[index], {call.p.n, 3, 2},
           scratch, index);
  EXPECT(call.indices.read() == stable_order(call.keys, [](u32 a, u32 b) { return u16(a) < u16(b); }));
}

void test_whole_sorts(Spread spread) {
  const Call by_digits = {random_keys<u32>(9000, spread)}, by_merging = {by_digits.keys};
  const Words order = Words::of(by_digits.p);
  sort_by_digits<PairTile>(by_digits.p, by_digits.b, order, test_stream());
  MergeSort<Padding::SKIPPED, Shape<128, 5>, Words, true, CompiledMerges>{order, {}}.enqueue(
      by_merging.p, by_merging.b, test_stream());
  EXPECT(by_digits.indices.read() == stable_order(by_digits.keys) &&
         by_merging.indices.read() == by_digits.indices.read());
}

__global__ void raise_flag(u32 *flag) { *flag = 1; }

void test_restoring_floats() {
  const u32 patterns[] = {0, 0x80000000, 0x7FC00001, 0xFFC00002, 0x3F800000, 0xBF800000};
  auto keys = random_keys<u32>(10000, UNIFORM);
  for (u32 &key : keys)
    key = patterns[key % 6];
  Call call = {keys};
  call.p.key = SORTLAB_F32;
  const Words order = Words::of(call.p);
  std::stable_sort(keys.begin(), keys.end(), [&](u32 a, u32 b) { return order.rank(a) < order.rank(b); });
  auto from_ranks = keys;
  for (u32 &key : from_ranks)
    key = order.key_of(order.rank(key));
  const OnDevice<u32> out(from_ranks), flag(1);
  const OnDevice<char> censuses(RESTORING_BYTES);
  call.b.keys_out = out.at;
  launch(raise_flag, {1, 1}, test_stream(), flag.at);
  restore_floats<u32>(call.p, call.b, flag.at, censuses.at, test_stream());
  EXPECT(from_ranks != keys && out.read() == keys);
}

// With a block sort that no variant gives it.
void test_splitters(Spread spread, int config) {
  using Sorter = BlockRadixSort<Shape<512, 8>, Words>;
  Call call = {random_keys<u32>(9000, spread)};
  call.p.config = config;
  EXPECT(SplitterPlan<Sorter>::supports(call.p) &&
         SplitterPlan<Sorter>::scratch_bytes(call.p) <= call.scratch.count);
  prefer_l1(sort_buckets<Sorter>);
  sort_by_splitters<Sorter>(call.p, call.b, Words::of(call.p), test_stream());
  EXPECT(call.indices.read() == stable_order(call.keys));
}

__global__ void read_windows(const PackedRows *packed, u64 *words) {
  words[threadIdx.x] = packed->window<1>({threadIdx.x}, 0).words[0];
}

// The numbers span 3 bits and have a null, and the strings share their first byte.
void test_packing_rows() {
  const OnDevice<int> numbers({-2, 5, 77});
  const OnDevice<u8> validity(std::vector<u8>{0b011}), bytes({'x', 'a', 'x', 'x', 0});
  const OnDevice<int32_t> offsets({0, 2, 3, 5});
  const OnDevice<PackedRows> packed(1);
  const OnDevice<u64> words(3);
  Problem p = {.op = SORTLAB_ORDER_BY, .rows = 1, .n = 3, .column_count = 2};
  p.columns[0] = {.key = SORTLAB_I32, .has_validity = true};
  p.columns[1] = {.key = SORTLAB_STRING, .bytes = 5};
  const Buffers b = {.columns = {{numbers.at, validity.at}, {bytes.at, nullptr, offsets.at}}};
  survey_table(p, b, packed.at, test_stream());
  launch(read_windows, {1, 3}, test_stream(), packed.at, words.at);
  EXPECT(words.read() ==
         (std::vector<u64>{0b0'000'101100001ULL << 51, 0b0'111ULL << 60, 0b1'000'100000000ULL << 51}));
}

// The first and the last row would each be the whole column.
void test_bad_offsets_leave_no_strings_to_sort() {
  const OnDevice<u8> bytes({'a', 'b', 'c'});
  const OnDevice<int32_t> offsets({0, 3, 0, 3});
  const OnDevice<PackedRows> packed(1);
  const OnDevice<u64> words(3), error(1);
  Problem p = {.op = SORTLAB_ORDER_BY, .rows = 1, .n = 3, .column_count = 1};
  p.columns[0] = {.key = SORTLAB_STRING, .bytes = 3};
  Buffers b = {.columns = {{bytes.at, nullptr, offsets.at}}};
  b.error = reinterpret_cast<uint64_t *>(error.at);
  survey_table(p, b, packed.at, test_stream());
  launch(read_windows, {1, 3}, test_stream(), packed.at, words.at);
  EXPECT(words.read() == std::vector<u64>(3) && sortlab_error_position(error.read()[0]) == 2);
}

using Halves = Order<u16, Kind::FLOAT>;

__global__ void count_disagreements(Halves order, u32 limit, u32 *count) {
  const RankTest<Halves> is_below(order, limit);
  for (u32 key = threadIdx.x; key <= UINT16_MAX; key += blockDim.x)
    if (is_below(u16(key)) != (order.rank(u16(key)) < limit))
      atomicAdd(count, 1U);
}

// Every f16, against limits at and beside the ranks of the zeros, the infinities and the NaNs.
void test_rank_tests() {
  const OnDevice<u32> count(std::vector<u32>{0});
  for (const bool descending : {false, true}) {
    const Halves order = Halves::of({.key = SORTLAB_F16, .descending = descending});
    for (const u16 key : {0x0000, 0x7C00, 0xFC00, 0x7E00, 0x3C00, 0xBC00})
      for (const u32 limit : {order.rank(key) - 1, order.rank(key), order.rank(key) + 1, order.rank(key) + 2})
        if (0 < limit && limit <= order.mask)
          launch(count_disagreements, {1, WARP}, test_stream(), order, limit, count.at);
  }
  EXPECT(count.read()[0] == 0);
}

int main() {
  test_rank_tests();

  test_packing_rows();
  test_bad_offsets_leave_no_strings_to_sort();
  test_copy_rows();
  test_recording_a_route();
  test_one_round_of_merges(SplitSearch::OWN_KERNEL);
  test_one_round_of_merges(SplitSearch::FUSED);
  test_restoring_floats();
  for (const Spread spread : SPREADS) {
    test_two_radix_passes(spread);
    test_whole_sorts(spread);
    for (const int config : {0, int(DEEP_CONFIG), int(OVERFLOW_CONFIG)})
      test_splitters(spread, config);
  }
  puts("all passed");
}

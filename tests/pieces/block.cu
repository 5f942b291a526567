// Each piece of algos/block/ on its own, against the standard library.
#include "block/histogram.cuh"
#include "block/interpolation_sort.cuh"
#include "block/merge_sort.cuh"
#include "block/network_sort.cuh"
#include "block/prefix_sort.cuh"
#include "block/select.cuh"
#include "testing.cuh"

using namespace sortlab;

template <class Sorter, class Key>
__global__ void sort_tile(typename Sorter::Order order, const Key *keys, int size, const u32 *values,
                          u32 *out) {
  auto &sorter = dynamic_shared<Sorter>();
  for (int slot = thread_index(); slot < size; slot += Sorter::THREADS)
    sorter.tile.keys[slot] = keys[slot];
  __syncthreads();
  Counter count(nullptr);
  sorter.sort(order, size, count);
  sorter.tile.permute(values, out, size);
}

template <class Sorter, class Key>
std::vector<u32> order_by_block(typename Sorter::Order order, const std::vector<Key> &keys) {
  const OnDevice<Key> in(keys);
  const OnDevice<u32> slots(stable_order(std::vector<int>(keys.size()))), out(keys.size());
  launch(sort_tile<Sorter, Key>, {1, Sorter::THREADS, sizeof(Sorter)}, test_stream(), order, in.at,
         int(keys.size()), slots.at, out.at);
  return out.read();
}

template <template <class, class> class Sort, class Shape, class Key>
void test_block_sort() {
  using Keys = Order<Key, Kind::EITHER>;
  for (const int size : {1, 2, 33, Shape::THREADS + 1, Shape::TILE / 2, Shape::TILE - 1, Shape::TILE})
    for (const Spread spread : SPREADS) {
      const auto keys = random_keys<Key>(size, spread);
      EXPECT(
          (order_by_block<Sort<Shape, Keys>>(Keys::of(problem_of<Key>(size)), keys) == stable_order(keys)));
    }
}

template <template <class, class> class Sort>
void test_block_sort() {
  test_block_sort<Sort, Shape<64, 8>, u32>();
  test_block_sort<Sort, Shape<256, 6>, u64>();
}

__global__ void mark_sampled_slots(u32 *is_sampled, int samples, int size) {
  is_sampled[sample_place(threadIdx.x, bit_length(u32(samples - 1)), size)] = 1;
}

// Clumps of every size up to `most`, each too narrow for a line; and then one that avoids the sample.
template <class Key>
void test_interpolation_on_clumps() {
  using Sorter = LargeInterpolationSort<Order<Key, Kind::EITHER>>;
  const auto test = [](const std::vector<Key> &keys) {
    EXPECT(order_by_block<Sorter>(Sorter::Order::of(problem_of<Key>(keys.size())), keys) ==
           stable_order(keys));
  };
  for (const u32 most : {2, 9, 40, 150, 900}) {
    auto keys = random_keys<Key>(Sorter::CAPACITY - most, UNIFORM);
    const auto centres = random_keys<Key>(keys.size() * 2 / most, UNIFORM);
    for (Key &key : keys)
      key = centres[minimum(u16(key) % centres.size(), u16(key >> 16) % centres.size())] + key % 7;
    test(keys);
  }
  auto keys = random_keys<Key>(5000, UNIFORM);
  const OnDevice<u32> marks(keys.size());
  launch(mark_sampled_slots, {1, Sorter::THREADS}, test_stream(), marks.at, Sorter::THREADS,
         int(keys.size()));
  const auto is_sampled = marks.read();
  for (size_t slot = 0; slot < keys.size(); ++slot)
    keys[slot] = is_sampled[slot] ? keys[slot] : ~Key(0) / 3 + keys[slot] % 99;
  test(keys);
}

// A key of the user's own, which only its comparator can order.
struct Hit {
  int id;
  float distance;
};

struct Nearest {
  using Key = Hit;
  using Rank = Hit;
  HOST_DEVICE Hit rank(Hit hit) const { return hit; }
  HOST_DEVICE bool less(Hit a, Hit b) const { return a.distance < b.distance; }
  template <class Visit>
  DEVICE void settled(Visit visit) const {
    visit(*this);
  }
};

template <template <class, class> class Sort>
void test_own_key() {
  std::vector<Hit> hits;
  for (const u32 bits : random_keys<u32>(301, UNIFORM))
    hits.push_back({int(bits), float(bits % 50) - 20});
  EXPECT((order_by_block<Sort<Shape<32, 12>, Nearest>>({}, hits) ==
          stable_order(hits, [](Hit a, Hit b) { return Nearest().less(a, b); })));
}

using Words = Order<u32, Kind::EITHER>;
const Words ASCENDING = Words::of(problem_of<u32>(1));

template <int THREADS>
__global__ void rank_bytes(const u8 *digits, int size, u32 *order) {
  SHARED(BallotRanker<THREADS>, ranker);
  const WarpShares<THREADS, 4, 2> own(size);
  const auto digit = [&](int i) { return own.is_real(i) ? digits[own.slot(i)] : RADIX - 1U; };
  u32 earlier[4];
  ranker.clear();
  own.for_each([&](int i) { earlier[i] = ranker.count_off(digit(i), RADIX_BITS); });
  ranker.scan(RADIX_BITS);
  own.for_each([&](int i) {
    if (own.is_real(i))
      order[ranker.place(digit(i), earlier[i])] = own.slot(i);
  });
}

template <int THREADS>
void test_ranker() {
  for (const Spread spread : SPREADS) {
    const auto digits = random_keys<u8>(4 * THREADS - 7, spread);
    const OnDevice<u8> in(digits);
    const OnDevice<u32> out(digits.size());
    launch(rank_bytes<THREADS>, {1, THREADS}, test_stream(), in.at, int(digits.size()), out.at);
    EXPECT(out.read() == stable_order(digits));
  }
}

__global__ void count_digits(Words order, const u32 *keys, int size, u32 *of_second, u64 *of_all,
                             u32 *varying) {
  SHARED(u32[RADIX], counts);
  count_digit<RADIX>(keys, size, counts, [&](u32 key) { return digit_of(order, key, RADIX_BITS); });
  of_second[threadIdx.x] = counts[threadIdx.x];
  DigitHistograms<RADIX>{&dynamic_shared<u32>(), 0, 4, 2}.add(
      order, keys, size, keys[0], [](u32 rank) { return rank % 2 == 0; }, of_all, varying);
}

void test_histograms() {
  auto keys = random_keys<u32>(3001, UNIFORM);
  std::vector<u32> second(RADIX);
  std::vector<u64> all(size_t(4) * RADIX);
  for (u32 &key : keys) {
    key &= 0xFF00FFFF;
    ++second[u8(key >> 8)];
    for (int pass = 0; pass < 4 && key % 2 == 0; ++pass)
      ++all[pass * RADIX + u8(key >> 8 * pass)];
  }
  const OnDevice<u32> in(keys), of_second(RADIX), varying(1);
  const OnDevice<u64> of_all(all.size());
  launch(count_digits, {1, RADIX, 2 * all.size() * sizeof(u32)}, test_stream(), ASCENDING, in.at,
         int(keys.size()), of_second.at, of_all.at, varying.at);
  EXPECT(of_second.read() == second && of_all.read() == all && varying.read()[0] == 0b1011);
}

using RowSorter = PrefixSorter<Shape<64, 8>, Order<u64, Kind::EITHER>>;

__global__ void sort_row(RowJob<Order<u64, Kind::EITHER>> job) {
  auto &sorter = dynamic_shared<RowSorter>();
  Counter count(nullptr);
  sorter.tile.load(job);
  sorter.sort(job.order, job.n, count);
  sorter.tile.store(job);
}

void test_prefix_sort(const std::vector<u64> &keys) {
  const OnDevice<u64> in(keys), out(keys.size());
  const OnDevice<u32> order(keys.size());
  const Problem p = problem_of<u64>(keys.size());
  launch(
      sort_row, {1, RowSorter::THREADS, sizeof(RowSorter)}, test_stream(),
      {p, {.keys_in = in.at, .keys_out = out.at, .values_out = order.at}, Order<u64, Kind::EITHER>::of(p)});
  EXPECT(order.read() == stable_order(keys));
}

// The keys of a run that shares a prefix are no neighbours in the input, so the sample does not see it.
void test_prefix_sort() {
  for (const Spread spread : SPREADS)
    test_prefix_sort(random_keys<u64>(500, spread));
  for (int run = 2; run < 166; ++run) {
    auto keys = random_keys<u64>(512 - run % 3, UNIFORM);
    for (int i = 0; i < run; ++i) {
      keys[3 * i] = keys[1] + (run - i) / (1 + run % 2);
      keys[3 * i + 2] = i < run / 4 ? ~0ULL - keys[3 * i + 2] % 9 : keys[3 * i + 2];
    }
    test_prefix_sort(keys);
  }
}

using Selector = BlockSelector<Shape<128, 8>, Words>;

__global__ void select_first(Words order, const u32 *keys, int size, u32 k, u32 *out) {
  auto &selector = dynamic_shared<Selector>();
  const Selector::Source source(keys, {0, size});
  auto bound = Bound<u32>::none();
  const u32 found = selector.select(source, order, k, 2 * k, Selector::CAPACITY, bound, false);
  selector.sort(source, order, int(found), [&](int place, u32, u32 position) {
    if (u32(place) < k)
      out[place] = position;
  });
}

void test_select() {
  for (const u32 k : {1, 100, 500})
    for (const Spread spread : SPREADS) {
      const auto keys = random_keys<u32>(9001, spread);
      const OnDevice<u32> in(keys), out(k);
      launch(select_first, {1, Selector::THREADS, sizeof(Selector)}, test_stream(), ASCENDING, in.at,
             int(keys.size()), k, out.at);
      auto first = stable_order(keys);
      first.resize(k);
      EXPECT(out.read() == first);
    }
}

template <class T>
__global__ void scan(const T *values, T *before) {
  SHARED(T[3], warp_totals);
  const Sums<T> sums = block_sums(values[threadIdx.x], warp_totals);
  before[threadIdx.x] = sums.before;
  if (threadIdx.x == 40)
    before[blockDim.x] = sums.total;
}

template <class T>
void test_scan() {
  const auto values = random_keys<T>(96, UNIFORM);
  std::vector<T> sums(values.size() + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  const OnDevice<T> in(values), out(sums.size());
  launch(scan<T>, {1, 96}, test_stream(), in.at, out.at);
  EXPECT(out.read() == sums);
}

int main() {
  test_block_sort<BlockNetworkSort>();
  test_block_sort<BlockMergeSort>();
  test_block_sort<BlockMergeSort, Shape<32, 13>, u32>();
  test_block_sort<BlockRadixSort>();
  test_block_sort<BlockInterpolationSort>();
  test_interpolation_on_clumps<u32>();
  test_interpolation_on_clumps<u64>();
  test_own_key<BlockNetworkSort>();
  test_own_key<BlockMergeSort>();
  test_ranker<32>();
  test_ranker<512>();
  test_histograms();
  test_prefix_sort();
  test_select();
  test_scan<u32>();
  test_scan<u64>();
  puts("all passed");
}

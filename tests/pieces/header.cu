// <sortlab/sort.cuh> against the standard library.
#ifndef __CUDACC__
enum cudaError_t : int { cudaSuccess, cudaErrorInvalidValue };
#endif

#include "testing.cuh"

#include <cmath>
#include <sortlab/sort.cuh>

using namespace sortlab;

// Makes both calls, with scratch that is exactly as long as was asked for, and not aligned.
template <class Call>
cudaError_t with_scratch(Call call, size_t missing = 0) {
  size_t bytes = 0;
  if (const cudaError_t status = call(nullptr, bytes); status != cudaSuccess)
    return status;
  const OnDevice<char> scratch(std::vector<char>(bytes + 1, -1));
  bytes -= missing;
  const cudaError_t status = call(scratch.at + 1, bytes);
  scratch.read(); // waits for the call
  return status;
}
#define TWICE(function, ...)                                                                                 \
  with_scratch(                                                                                              \
      [&](void *scratch, size_t &bytes) { return function(scratch, bytes, __VA_ARGS__, test_stream()); })

template <class T>
bool same_bits(const std::vector<T> &a, const std::vector<T> &b) {
  return a.size() == b.size() && (a.empty() || memcmp(a.data(), b.data(), a.size() * sizeof(T)) ==
                                                   0); // NOLINT: the bits must be kept
}

template <class T>
std::vector<T> in_order(const std::vector<T> &items, const std::vector<u32> &order) {
  std::vector<T> ordered;
  ordered.reserve(order.size());
  for (const u32 i : order)
    ordered.push_back(items[i]);
  return ordered;
}

struct Bytes {
  u8 at[3];
};

std::vector<Bytes> numbered(size_t count) {
  std::vector<Bytes> values(count);
  for (size_t i = 0; i < count; ++i)
    values[i] = {{u8(i), u8(i >> 8), u8(i >> 16)}};
  return values;
}

void test_floats_with_odd_values(size_t n) {
  const float usual[] = {0.0F, -0.0F, NAN, -NAN, INFINITY, -1.0F, -1.001F, 2.5F};
  std::vector<float> keys;
  for (const u32 bits : random_keys<u32>(n, UNIFORM))
    keys.push_back(bits % 2 ? usual[bits / 2 % 8] : float(int(bits)));
  const OnDevice<float> in(keys), out(n);
  const OnDevice<Bytes> values(numbered(n)), values_out(n);
  EXPECT(TWICE(sort_pairs_descending, in.at, out.at, values.at, values_out.at, n) == cudaSuccess);
  auto order = stable_order(keys, [](float a, float b) { return std::isnan(a) ? !std::isnan(b) : a > b; });
  EXPECT(same_bits(out.read(), in_order(keys, order)) &&
         same_bits(values_out.read(), in_order(numbered(n), order)));

  const auto top_half = [](float key) {
    const u32 bits = __builtin_bit_cast(u32, key == 0 ? 0 : key);
    return (bits >> 31 ? ~bits : bits | 1U << 31) >> 16;
  };
  EXPECT(TWICE(sort_pairs, in.at, out.at, values.at, values_out.at, n, 16, 32) == cudaSuccess);
  order = stable_order(keys, [&](float a, float b) { return top_half(a) < top_half(b); });
  EXPECT(same_bits(values_out.read(), in_order(numbered(n), order)));
}

template <class T>
struct DoubleBuffer {
  T *buffers[2];
  int selector = 0;

  T *Current() { return buffers[selector]; }
  T *Alternate() { return buffers[selector ^ 1]; }
};

void test_wide_integers(size_t n, int begin, int end) {
  const auto keys = random_keys<i64>(n, UNIFORM);
  const OnDevice<i64> first(keys), second(n);
  DoubleBuffer<i64> buffers = {{first.at, second.at}};
  EXPECT(TWICE(sort_keys, buffers, n, begin, end) == cudaSuccess && buffers.Current() == second.at);
  const auto field = [&](i64 key) {
    return begin == end ? 0 : (u64(key) ^ 1ULL << 63) << (64 - end) >> (64 - end + begin);
  };
  EXPECT(second.read() ==
         in_order(keys, stable_order(keys, [&](i64 a, i64 b) { return field(a) < field(b); })));
}

struct Hit {
  int id, distance, more;
};

// It has state, and its call operator is not const.
struct Nearer {
  int unit;

  HOST_DEVICE bool operator()(const Hit &a, const Hit &b) {
    return a.distance / unit < b.distance / unit;
  } // NOLINT
};

void test_records_in_place_and_merged(size_t n) {
  const Nearer less = {1 << 22};
  std::vector<Hit> keys;
  for (const int bits : random_keys<int>(n, UNIFORM))
    keys.push_back({int(keys.size()), bits, ~bits});
  const auto order = stable_order(keys, less);
  const OnDevice<Hit> hits(keys), merged(n);
  const OnDevice<Bytes> values(numbered(n)), merged_values(n);
  const size_t left = n / 3;
  EXPECT(TWICE(sort_pairs, hits.at, values.at, left, less) == cudaSuccess);
  EXPECT(TWICE(sort_pairs, hits.at + left, values.at + left, n - left, less) == cudaSuccess);
  EXPECT(TWICE(merge_pairs, hits.at, values.at, left, hits.at + left, values.at + left, n - left, merged.at,
               merged_values.at, less) == cudaSuccess);
  EXPECT(same_bits(merged.read(), in_order(keys, order)) &&
         same_bits(merged_values.read(), in_order(numbered(n), order)));
}

#ifdef __CUDACC__
constexpr size_t MOST_SORTED = 20'000'000;
#else
constexpr size_t MOST_SORTED = 30'000;
extern "C" const sortlab_variant sortlab_sort_auto;
#endif

// Sizes for each line of auto's table. Two variants hardly ever need the same scratch, so that tells which
// ran.
template <class K, class V>
void test_sizes_of_every_variant() {
  const auto sort = [](void *scratch, size_t &bytes, const K *in, K *out, const V *values, V *values_out,
                       size_t n) {
    if constexpr (std::is_same_v<V, NoValue>)
      return sort_keys(scratch, bytes, in, out, n, test_stream());
    else
      return sort_pairs(scratch, bytes, in, out, values, values_out, n, test_stream());
  };
  for (size_t n = 100; n < 70'000'000; n = n * 14 / 5) {
#ifndef __CUDACC__
    size_t bytes = 0;
    const Problem p = typed::problem_of<K, V, typed::Natural>(SORTLAB_SORT, i64(n));
    EXPECT(sort(nullptr, bytes, nullptr, nullptr, nullptr, nullptr, n) == cudaSuccess);
    EXPECT(bytes == round_up(sortlab_sort_auto.scratch_bytes(&p) + SORTLAB_SCRATCH_ALIGNMENT,
                             SORTLAB_SCRATCH_ALIGNMENT));
#endif
    if (n > MOST_SORTED)
      continue;
    const auto keys = random_keys<K>(n, UNIFORM);
    const auto order = stable_order(keys);
    std::vector<V> values(n);
    if constexpr (!std::is_same_v<V, NoValue>)
      std::iota(values.begin(), values.end(), 7);
    const OnDevice<K> in(keys), out(n);
    const OnDevice<V> values_in(values), values_out(values);
    EXPECT(with_scratch([&](void *scratch, size_t &bytes) {
             return sort(scratch, bytes, in.at, out.at, values_in.at, values_out.at, n);
           }) == cudaSuccess);
    EXPECT(out.read() == in_order(keys, order) &&
           (std::is_same_v<V, NoValue> || same_bits(values_out.read(), in_order(values, order))));
  }
}

void test_refusals() {
  const auto keys = random_keys<i64>(100, UNIFORM);
  const OnDevice<i64> in(keys), out(keys);
  EXPECT(TWICE(sort_keys, in.at, out.at, -1) == cudaErrorInvalidValue);
  EXPECT(TWICE(sort_keys, in.at, out.at, 100, 8, 65) == cudaErrorInvalidValue);
  EXPECT(TWICE(sort_keys, in.at, in.at + 1, 99) == cudaErrorInvalidValue);
  const OnDevice<float> floats(100), sorted(100);
  const OnDevice<Bytes> values(100);
  EXPECT(TWICE(sort_pairs_descending, floats.at, sorted.at, values.at, reinterpret_cast<Bytes *>(sorted.at),
               100) == cudaErrorInvalidValue);
  const auto sort = [&](void *scratch, size_t &bytes) {
    return sort_keys(scratch, bytes, in.at, out.at, 100);
  };
  EXPECT(with_scratch(sort, 1) == cudaErrorInvalidValue && in.read() == keys && out.read() == keys);
}

int main() {
  for (const size_t n : {0, 1, 700, 9000}) {
    test_floats_with_odd_values(n);
    test_records_in_place_and_merged(n);
    test_wide_integers(n, 0, 64);
  }
  test_wide_integers(70000, 0, 64);
  test_wide_integers(5000, 51, 64);
  test_wide_integers(5000, 7, 7);
  test_sizes_of_every_variant<int8_t, NoValue>();
  test_sizes_of_every_variant<u16, NoValue>();
  test_sizes_of_every_variant<int, u32>();
  test_sizes_of_every_variant<i64, NoValue>();
  test_refusals();
  puts("all passed");
}

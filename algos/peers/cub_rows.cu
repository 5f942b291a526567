// CUB's collectives, sized to the row: WarpMergeSort on as few lanes as pay, and BlockRadixSort for the
// longest rows. This is the best that a CUB user can do for rows of one length, and so the fair peer.
#include "common/shapes.cuh"
#include "peers/peer.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>

#include <cstring>

namespace {

// Odd numbers of items avoid bank conflicts.
using Shapes =
    ShapeList<Shape<2, 4>, Shape<4, 4>, Shape<4, 8>, Shape<8, 5>, Shape<8, 8>, Shape<8, 13>, Shape<16, 9>,
              Shape<16, 17>, Shape<32, 17>, Shape<32, 33>, Shape<128, 16>, Shape<128, 32>>;
constexpr int THREADS = 128;
// Bytes take two passes either way, and narrower digits make those cheaper.
template <class Key>
constexpr int DIGIT_BITS = sizeof(Key) == 1 ? 4 : 6;

// Keys are XORed with `flip` on the way in and out. That turns signed into unsigned and descending into
// ascending, and saves compiling every shape for each.
template <class Key>
struct Job {
  using Bits = std::conditional_t<std::is_same_v<Key, float>, u32, Key>;
  const Key *keys_in;
  const u32 *values_in; // null for indices
  Key *keys_out;
  void *values_out;
  bool wide_values;
  i64 rows;
  int n;
  Bits flip;
  Key padding;
  CountedLess less;

  DEVICE Key flipped(Key key) const {
    Bits bits;
    memcpy(&bits, &key, sizeof key);
    bits ^= flip;
    memcpy(&key, &bits, sizeof key);
    return key;
  }
};

template <class Shape, class Key, class Value>
struct Collectives {
  static constexpr int LANES = Shape::THREADS, ITEMS = Shape::ITEMS;
  static constexpr bool IN_WARP = LANES <= WARP;
  template <class T>
  using Load =
      std::conditional_t<IN_WARP, cub::WarpLoad<T, ITEMS, cub::WARP_LOAD_TRANSPOSE, lesser(LANES, WARP)>,
                         cub::BlockLoad<T, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>>;
  template <class T>
  using Store = cub::WarpStore<T, ITEMS, cub::WARP_STORE_TRANSPOSE, lesser(LANES, WARP)>;
  using Sort = std::conditional_t<IN_WARP, cub::WarpMergeSort<Key, ITEMS, lesser(LANES, WARP), Value>,
                                  cub::BlockRadixSort<Key, THREADS, ITEMS, Value, DIGIT_BITS<Key>>>;

  union {
    typename Load<Key>::TempStorage load_keys;
    typename Load<u32>::TempStorage load_values;
    typename Sort::TempStorage sort;
    typename Store<Key>::TempStorage store_keys;
    typename Store<u32>::TempStorage store_values;
  };

  DEVICE static void sync() {
    if constexpr (IN_WARP)
      __syncwarp();
    else
      __syncthreads();
  }

  // The radix sort leaves its items striped, so they need no second trip through shared memory.
  template <class T, class Storage, class Out>
  DEVICE static void store(Storage &storage, Out *out, T (&items)[ITEMS], int n) {
    if constexpr (IN_WARP) {
      sync();
      Store<T>(storage).Store(out, items, n);
    } else {
      cub::StoreDirectStriped<THREADS>(thread_index(), out, items, n);
    }
  }
};

template <class Shape, class Key, class Value>
__global__ void __launch_bounds__(THREADS) sort_rows(Job<Key> job) {
  using Tools = Collectives<Shape, Key, Value>;
  constexpr int ROWS = THREADS / Shape::THREADS, ITEMS = Shape::ITEMS;
  constexpr bool PAIRS = std::is_same_v<Value, u32>;
  __shared__ Tools all_tools[ROWS];
  Tools &tools = all_tools[threadIdx.x / Shape::THREADS];
  const i64 row = i64(blockIdx.x) * ROWS + threadIdx.x / Shape::THREADS, start = row * job.n;
  if (row >= job.rows)
    return;

  Key keys[ITEMS];
  Value values[ITEMS];
  typename Tools::template Load<Key>(tools.load_keys)
      .Load(job.keys_in + start, keys, job.n, job.flipped(job.padding));
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    keys[i] = job.flipped(keys[i]);
    if constexpr (PAIRS)
      values[i] = threadIdx.x % Shape::THREADS * ITEMS + i;
  }
  tools.sync();
  if constexpr (PAIRS)
    if (job.values_in) {
      typename Tools::template Load<u32>(tools.load_values).Load(job.values_in + start, values, job.n, 0);
      tools.sync();
    }

  if constexpr (Tools::IN_WARP)
    typename Tools::Sort(tools.sort).StableSort(keys, values, job.less);
  else if constexpr (PAIRS)
    typename Tools::Sort(tools.sort).SortBlockedToStriped(keys, values);
  else
    typename Tools::Sort(tools.sort).SortBlockedToStriped(keys);

  UNROLL
  for (int i = 0; i < ITEMS; ++i)
    keys[i] = job.flipped(keys[i]);
  tools.store(tools.store_keys, job.keys_out + start, keys, job.n);
  if constexpr (PAIRS) {
    if (job.wide_values)
      tools.store(tools.store_values, static_cast<u64 *>(job.values_out) + start, values, job.n);
    else
      tools.store(tools.store_values, static_cast<u32 *>(job.values_out) + start, values, job.n);
  }
}

template <class Key>
sortlab_result sort_as(const Problem &p, const Buffers &b, Stream stream, Key padding) {
  using Bits = typename Job<Key>::Bits;
  const Bits sign = Bits(1) << (8 * sizeof(Key) - 1);
  const Bits flip =
      p.key == SORTLAB_F32 ? p.descending ? sign : 0 : Bits(Order<Bits, Kind::INTEGER>::of(p).flip);
  const Job<Key> job = {static_cast<const Key *>(b.keys_in),
                        static_cast<const u32 *>(p.value == SORTLAB_VALUE_U32 ? b.values_in : nullptr),
                        static_cast<Key *>(b.keys_out),
                        b.values_out,
                        p.value == SORTLAB_VALUE_INDEX64,
                        p.rows,
                        int(p.n),
                        flip,
                        padding,
                        CountedLess(b)};
  return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
    using Shape = decltype(shape);
    const auto kernel =
        p.value == SORTLAB_VALUE_NONE ? sort_rows<Shape, Key, cub::NullType> : sort_rows<Shape, Key, u32>;
    launch(kernel, {ceil_div(p.rows, THREADS / Shape::THREADS), THREADS}, stream, job);
    return took(Shape::NAME.chars,
                Shape::THREADS <= WARP ? SORTLAB_PADDING_UNCOUNTED : SORTLAB_NO_COMPARATOR);
  });
}

bool supports(const Problem *p) {
  const bool known_key = sortlab_key_bytes(p->key) == 1 || (p->key >= SORTLAB_I32 && p->key <= SORTLAB_U64) ||
                         p->key == SORTLAB_F32;
  return known_key && has_plain_order(*p) && Shapes::config_for_row(*p) != 0 && p->rows <= INT32_MAX &&
         (p->value == SORTLAB_VALUE_NONE || p->value == SORTLAB_VALUE_INDEX64 || has_32_bit_values(*p));
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (p.key == SORTLAB_F32)
    return sort_as(p, b, stream, INFINITY);
  if (sortlab_key_bytes(p.key) == 1)
    return sort_as(p, b, stream, u8(0xFF));
  return sortlab_key_bytes(p.key) == 4 ? sort_as(p, b, stream, ~u32(0)) : sort_as(p, b, stream, ~u64(0));
}

} // namespace

SORTLAB_VARIANT(sort, cub_rows) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "cub_rows",
    .summary = "CUB's warp and block collectives, sized to the row",
    .serves =
        "rows of up to 4096 or a config's tile, of 8-, 32- or 64-bit integers or f32, alone or with u32, "
        "index or index64 values",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .configs = Shapes::CONFIGS,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};

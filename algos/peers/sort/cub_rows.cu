// CUB's collectives, sized to the row: WarpMergeSort, BlockMergeSort or BlockRadixSort, whichever a sweep
// found fastest for the type and the length. This is the best that a CUB user can do for rows of one length.
#include "peers/sort/cub_row_forms.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>

#include <cstring>

namespace sortlab {
namespace {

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

template <int FORM, class Key, class Value>
struct Collectives {
  static constexpr Method METHOD = ROW_FORMS[FORM].method;
  static constexpr int ROW_THREADS = ROW_FORMS[FORM].threads, ITEMS = ROW_FORMS[FORM].items;
  static constexpr bool IN_WARP = METHOD == Method::WARP_MERGE, RADIX = METHOD == Method::BLOCK_RADIX;
  static constexpr int THREADS = IN_WARP ? 128 : ROW_THREADS, ROWS = THREADS / ROW_THREADS;
  static constexpr int LANES = minimum(ROW_THREADS, WARP);
  // Bytes take two passes either way, and narrower digits make those cheaper. The counters of a large block
  // would not fit with 6 bits.
  static constexpr int DIGIT_BITS = sizeof(Key) == 1 ? 4 : THREADS > 256 ? 5 : 6;

  template <class T>
  using Load = std::conditional_t<IN_WARP, cub::WarpLoad<T, ITEMS, cub::WARP_LOAD_TRANSPOSE, LANES>,
                                  cub::BlockLoad<T, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>>;
  template <class T>
  using Store = std::conditional_t<
      IN_WARP, cub::WarpStore<T, ITEMS, cub::WARP_STORE_TRANSPOSE, LANES>,
      cub::BlockStore<T, THREADS, ITEMS, RADIX ? cub::BLOCK_STORE_STRIPED : cub::BLOCK_STORE_WARP_TRANSPOSE>>;
  using BlockSort = std::conditional_t<RADIX, cub::BlockRadixSort<Key, THREADS, ITEMS, Value, DIGIT_BITS>,
                                       cub::BlockMergeSort<Key, THREADS, ITEMS, Value>>;
  using Sort = std::conditional_t<IN_WARP, cub::WarpMergeSort<Key, ITEMS, LANES, Value>, BlockSort>;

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
    if constexpr (!RADIX)
      sync();
    Store<T>(storage).Store(out, items, n);
  }
};

template <int FORM, class Key, class Value>
__global__ void __launch_bounds__(Collectives<FORM, Key, Value>::THREADS) sort_rows(Job<Key> job) {
  using Tools = Collectives<FORM, Key, Value>;
  constexpr int ROW_THREADS = Tools::ROW_THREADS, ITEMS = Tools::ITEMS;
  constexpr bool PAIRS = std::is_same_v<Value, u32>;
  __shared__ Tools all_tools[Tools::ROWS];
  const int row_in_block = Tools::IN_WARP ? threadIdx.x / ROW_THREADS : 0;
  Tools &tools = all_tools[row_in_block];
  const i64 row = i64(blockIdx.x) * Tools::ROWS + row_in_block, start = row * job.n;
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
      values[i] = threadIdx.x % ROW_THREADS * ITEMS + i;
  }
  tools.sync();
  if constexpr (PAIRS)
    if (job.values_in) {
      typename Tools::template Load<u32>(tools.load_values).Load(job.values_in + start, values, job.n, 0);
      tools.sync();
    }

  if constexpr (!Tools::RADIX)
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

// Launches the kernel of `form`. Only the forms that can be chosen for these types are instantiated.
template <class Key, class Value, int FORM = 0>
void launch_form(int form, const Job<Key> &job, Stream stream) {
  using Tools = Collectives<FORM, Key, Value>;
  if constexpr (is_compiled(FORM, sizeof(Key), std::is_same_v<Key, float>, std::is_same_v<Value, u32>))
    if (form == FORM)
      launch(sort_rows<FORM, Key, Value>, {ceil_div(job.rows, Tools::ROWS), Tools::THREADS}, stream, job);
  if constexpr (FORM + 1 < FORM_COUNT)
    launch_form<Key, Value, FORM + 1>(form, job, stream);
}

template <class Key>
sortlab_result sort_as(const Problem &p, const Buffers &b, Stream stream, Key padding) {
  using Bits = typename Job<Key>::Bits;
  const Bits sign = Bits(1) << (8 * sizeof(Key) - 1), float_flip = p.descending ? sign : 0;
  const Job<Key> job = {
      .keys_in = static_cast<const Key *>(b.keys_in),
      .values_in = static_cast<const u32 *>(p.value == SORTLAB_VALUE_U32 ? b.values_in : nullptr),
      .keys_out = static_cast<Key *>(b.keys_out),
      .values_out = b.values_out,
      .wide_values = p.value == SORTLAB_VALUE_INDEX64,
      .rows = p.rows,
      .n = int(p.n),
      .flip = p.key == SORTLAB_F32 ? float_flip : Bits(Order<Bits, Kind::INTEGER>::of(p).flip),
      .padding = padding,
      .less = CountedLess(b)};
  const int form = form_for(p);
  if (p.value == SORTLAB_VALUE_NONE)
    launch_form<Key, cub::NullType>(form, job, stream);
  else
    launch_form<Key, u32>(form, job, stream);
  const bool compares = ROW_FORMS[form].method != Method::BLOCK_RADIX;
  return took(ROW_FORMS[form].name.data(), compares ? SORTLAB_PADDING_UNCOUNTED : SORTLAB_NO_COMPARATOR);
}

// A sweep spends no time on a form that is mostly padding.
bool is_worth_trying(const Problem &p, int form) {
  return !SWEEPING || ROW_FORMS[form].tile() <= maximum<i64>(2 * p.n + p.n / 4, WARP);
}

bool supports(const Problem *p) {
  const bool known_key = sortlab_key_bytes(p->key) == 1 || (p->key >= SORTLAB_I32 && p->key <= SORTLAB_U64) ||
                         p->key == SORTLAB_F32;
  const int form = form_for(*p);
  return known_key && has_plain_order(*p) && form != NO_FORM && is_worth_trying(*p, form) &&
         p->rows <= INT32_MAX &&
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

SORTLAB_VARIANT(sort, cub_rows) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "cub_rows",
    .summary = "CUB's warp and block collectives, sized to the row",
    .serves =
        "rows of up to 4096 or a config's tile, of 8-, 32- or 64-bit integers or f32, alone or with u32, "
        "index or index64 values",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .configs = ROW_CONFIGS.data(),
});

} // namespace sortlab

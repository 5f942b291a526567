// Top-k of short rows, for a small k, in registers. A few lanes of a warp share a row. Each keeps its best
// words of rank and position in order: it sorts every new batch by a network, and merges that in. The lanes
// then merge their lists by shuffles. No step depends on the keys.
//
// Cost: one read; for k up to 8, about five comparisons a key, and 20 a lane for each doubling of the lanes.
#include "core/counting.cuh"
#include "core/shapes.cuh"
#include "primitives/networks.cuh"
#include "primitives/words.cuh"
#include "top_k/top_k_job.cuh"
#include "top_k/warp_select.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 128;
constexpr i64 LONGEST_RANGE = 1 << 16; // so that a position fits the narrowest word

template <class Word>
DEVICE Word shuffle_word(Word word, int flip) {
  u32 parts[sizeof(Word) / 4];
  memcpy(parts, &word, sizeof word);
  UNROLL
  for (u32 &part : parts)
    part = shuffle_xor(part, flip);
  memcpy(&word, parts, sizeof word);
  return word;
}

// The best words so far, in order.
template <class Word, int KEPT>
struct BestWords {
  Word words[KEPT];

  template <class Less>
  DEVICE auto pair_orderer(Less less) {
    return [this, less](int i, int j) {
      less(words[j], words[i]); // only to count it
      put_in_order(words[i], words[j]);
    };
  }

  // Against the other list reversed, the lesser of each pair are the best of both, as a bitonic sequence.
  template <class Less>
  DEVICE void merge(const BestWords &other, Less less) {
    UNROLL
    for (int i = 0; i < KEPT; ++i)
      words[i] = less(other.words[KEPT - 1 - i], words[i]) ? other.words[KEPT - 1 - i] : words[i];
    bitonic_merge<KEPT>(pair_orderer(less));
  }

  // A chain of selects, since an index that is not a constant would move the array to local memory.
  DEVICE u32 position_at(int slot) const {
    u32 position = 0;
    UNROLL
    for (int i = 0; i < KEPT; ++i)
      position = i == slot ? words[i].position() : position;
    return position;
  }
};

// A lane's next words: the keys from `first` on, by wide loads if they are all there and aligned.
template <class Word, int KEPT, class Order>
DEVICE void load_batch(const TopKJob<Order> &job, ItemRange range, int first, Word (&words)[KEPT]) {
  const int length = int(range.length);
  typename Order::Key keys[KEPT];
  job.with_stored_keys([&](const auto *keys_in, auto *keys_out) {
    using Stored = std::remove_pointer_t<decltype(keys_out)>;
    struct alignas(minimum(KEPT * sizeof(Stored), sizeof(Chunk))) Batch {
      Stored keys[KEPT];
    };
    const Stored *from = keys_in + range.begin + first;
    if (first + KEPT <= length && uintptr_t(from) % alignof(Batch) == 0) {
      const Batch batch = *reinterpret_cast<const Batch *>(from);
      UNROLL
      for (int i = 0; i < KEPT; ++i)
        keys[i] = batch.keys[i];
    } else {
      UNROLL
      for (int i = 0; i < KEPT; ++i)
        keys[i] = from[minimum(i, length - 1 - first)];
    }
  });
  job.order.settled([&](auto order) {
    UNROLL
    for (int i = 0; i < KEPT; ++i)
      words[i] = Word::of(order.rank(keys[i]), first + i);
  });
  if (first + KEPT > length) {
    UNROLL
    for (int i = 1; i < KEPT; ++i)
      words[i] = first + i < length ? words[i] : Word::last();
  }
}

template <class Word, int KEPT, class Order>
__global__ void __launch_bounds__(THREADS)
    select_in_registers(TopKJob<Order> job, int lane_bits, i64 longest) {
  const int lanes = 1 << lane_bits, lane = thread_index() & (lanes - 1);
  const i64 index = (i64(blockIdx.x) * THREADS + threadIdx.x) >> lane_bits;
  ItemRange range = job.ranges[index];
  const bool is_own = index < job.ranges.count && range.length <= longest;
  range.length = is_own ? range.length : 0;
  Counter count(is_own ? job.tally : nullptr);
  const auto less = [&](Word a, Word b) {
    return count(a < b, maximum(a.position(), b.position()) >= range.length);
  };

  // Each lane works through its keys.
  BestWords<Word, KEPT> best, batch;
  UNROLL
  for (Word &word : best.words)
    word = Word::last();
  NO_UNROLL
  for (int first = lane * KEPT; first < range.length; first += KEPT * lanes) {
    load_batch(job, range, first, batch.words);
    batcher_network<KEPT>(batch.pair_orderer(less));
    if (first == lane * KEPT)
      best = batch;
    else
      best.merge(batch, less);
  }

  // After these exchanges, every lane of a row has the row's best.
  NO_UNROLL
  for (int flip = 1; flip < lanes; flip *= 2) {
    UNROLL
    for (int i = 0; i < KEPT; ++i)
      batch.words[i] = shuffle_word(best.words[i], flip);
    best.merge(batch, less);
  }

  NO_UNROLL
  for (i64 slot = lane; is_own && slot < job.slots; slot += lanes)
    if (slot < range.length)
      job.write_winner(index, range, slot, best.position_at(int(slot)));
    else
      job.write_filler(index, slot);
}

// Longer lists of wide words would not fit the registers.
constexpr int most_kept(int key_bytes) { return key_bytes <= 4 ? 32 : key_bytes == 8 ? 16 : 8; }

// Merging across lanes is extra work, so a lane gets a few batches, unless that leaves the GPU idle.
int lane_bits_for(const Problem &p, i64 longest, int kept) {
  constexpr i64 BATCHES = 4, THREADS_PER_SM = 512, WARP_BITS = 5;
  const i64 ranges = sortlab_ranges(&p),
            length = minimum(ceil_div(p.n, sortlab_is_segmented(&p) ? ranges : 1), longest);
  const i64 for_one_batch = ceil_div(length, kept),
            to_fill = ceil_div(THREADS_PER_SM * multiprocessors(), ranges);
  return int(minimum(WARP_BITS,
                     log2_ceil(minimum(for_one_batch, maximum(ceil_div(for_one_batch, BATCHES), to_fill)))));
}

bool supports(const Problem *p) { return warps_can_select(*p, p->n); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  select_in_warps(p, b, p.n, stream);
  return took("registers");
}

} // namespace

inline namespace SORTLAB_BUILD {

bool warps_can_select(const Problem &p, i64 longest) {
  return longest <= LONGEST_RANGE && minimum(p.k, longest) <= most_kept(sortlab_key_bytes(p.key)) &&
         sortlab_ranges(&p) <= INT32_MAX;
}

void select_in_warps(const Problem &p, const Buffers &b, i64 longest, Stream stream) {
  with_widened_order(p, [&](auto order) {
    using Order = decltype(order);
    using Rank = typename Order::Rank;
    const auto select = [&](auto word, auto kept) {
      const int lane_bits = lane_bits_for(p, longest, kept);
      launch(select_in_registers<decltype(word), kept, Order>,
             {ceil_div(sortlab_ranges(&p) << lane_bits, THREADS), THREADS}, stream, {p, b, order}, lane_bits,
             longest);
    };
    const auto select_with = [&](auto word) {
      constexpr int MOST = most_kept(sizeof(Rank)), FEW = 8, SOME = minimum(16, MOST);
      const i64 k = minimum(p.k, longest);
      k <= FEW    ? select(word, std::integral_constant<int, FEW>{})
      : k <= SOME ? select(word, std::integral_constant<int, SOME>{})
                  : select(word, std::integral_constant<int, MOST>{});
    };
    using NarrowRank = std::conditional_t<sizeof(Rank) == 4, u16, Rank>;
    sortlab_key_bytes(p.key) <= 2 ? select_with(ComparedWord<NarrowRank>{})
                                  : select_with(ComparedWord<Rank>{});
  });
}

} // namespace SORTLAB_BUILD

SORTLAB_VARIANT(top_k, warp_select) = make_segmented_variant<SORTLAB_TOP_K, supports, no_scratch, enqueue>({
    .name = "warp_select",
    .summary = "the lanes of a warp keep their best keys in registers, by sorting networks",
    .serves =
        "rows or segments with n up to 2^16; k up to 32, 16 for 8-byte keys and 8 for i128; every value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
});

} // namespace sortlab

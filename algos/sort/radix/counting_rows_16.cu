// A stable counting sort for long rows of two-byte keys. It takes a key's whole rank (core/order.cuh) as one
// digit, so each item is placed and moved once. A block has room for one set of 65,536 short counters, and
// its warps take turns at them, in input order. The counters form pages of 256. Typical floats use few of the
// pages, and only those pass through memory.
//
// Cost: two reads of the keys, one write of keys and values, and 136 KB of scratch a tile. Keys that use
// every page take up to twice as long as typical ones, and equal keys in a warp queue at their counter.
#include "core/row_job.cuh"
#include "primitives/staging.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 1024, WARPS = THREADS / WARP, ITEMS = 32, WARP_SHARE = WARP * ITEMS;
constexpr int TILE = THREADS * ITEMS, LEAST_TILE = TILE / 2, MOST_TILES = 8, SHORTEST_ROW = TILE / 4;
constexpr int PAGE = 256, PAGES = 256; // the ranks of a page share their high byte
constexpr int PAGES_AT_ONCE = 32;
constexpr u32 BOTH_HALVES = 0x10001, LAST_RANK = 0xFFFF;
constexpr int64_t EDGES[] = {TILE, 0};

// For each rank of a page, how many of a tile's keys in that page are below it. The entry after those is the
// page's size. It has a 32-byte sector to itself, and only that sector is written for an empty page.
struct alignas(2 * sizeof(Chunk)) Page {
  u16 below[PAGE + 2 * sizeof(Chunk) / sizeof(u16)];
};

// At first, each word holds two 16-bit counters. Later the words are the sorted tile, as rank << 16 | slot,
// where the slot is the place in the unsorted tile. An atomic that must not count goes to its lane's spare
// word, which is cheaper than a branch.
union Memory {
  u32 words[TILE + WARP];
  Chunk chunks[(TILE + WARP) / 4];
};

DEVICE u32 spare_word() { return TILE + lane_index(); }
DEVICE u32 sum_of_halves(u32 word) { return word * BOTH_HALVES >> 16; }

// count << 16 * (rank % 2), by a multiplication, since the unit that shifts is the busier one.
DEVICE u32 in_half_of(u32 rank, u32 count) { return count + rank % 2 * (count * 0xFFFF); }

// Order::rank, for both halves of a word at once.
DEVICE u32 ranks_of_two(Order<u16, Kind::EITHER> order, u32 keys) {
  constexpr u32 MAGNITUDE = 0x7FFF, SIGNS = 0x8000 * BOTH_HALVES;
  if (order.has_floats()) {
    const u32 negative = (keys & SIGNS) >> 15;
    const u32 nan = (((keys & ~SIGNS) + (MAGNITUDE - order.infinity) * BOTH_HALVES) & SIGNS) >> 15;
    keys = ((keys ^ (SIGNS + negative * MAGNITUDE)) + negative) | nan * LAST_RANK;
  }
  return keys ^ order.flip * BOTH_HALVES;
}

struct Job : RowJob<Order<u16, Kind::EITHER>> {
  Page *pages;          // [block][page]
  int tiles, tile_size; // of a row

  DEVICE int tile() const { return int(blockIdx.x % tiles); }
  DEVICE int first() const { return tile() * tile_size; }
  DEVICE int count() const { return minimum(n - first(), tile_size); }
  DEVICE i64 row_start() const { return i64(blockIdx.x / tiles) * n; }
  DEVICE Page *pages_of(int tile_of_row) const {
    return pages + (i64(blockIdx.x) - tile() + tile_of_row) * PAGES;
  }
};

__global__ void __launch_bounds__(THREADS) count_tiles(Job job) {
  constexpr int CHUNKS_EACH = ITEMS * sizeof(u16) / sizeof(Chunk);
  Memory &counters = dynamic_shared<Memory>();
  let_next_kernel_start();

  // Load the keys, and clear the counters meanwhile.
  const u16 *keys = job.in() + job.row_start() + job.first();
  const ChunkedRun<u16> run(keys, job.count());
  const auto has_chunk = [&](int k) { return k * THREADS + thread_index() < run.chunks; };
  Chunk loaded[CHUNKS_EACH];
  UNROLL
  for (int k = 0; k < CHUNKS_EACH; ++k)
    loaded[k] = has_chunk(k) ? reinterpret_cast<const Chunk *>(keys + run.head)[k * THREADS + thread_index()]
                             : Chunk{};
  for (int i = thread_index(); i < TILE / 4; i += THREADS)
    counters.chunks[i] = {};
  __syncthreads();

  // Count the ranks. A thread counts those that equal its first in a register, so a frequent key has a short
  // queue.
  const auto add = [&](u32 rank, u32 count) {
    atomicAdd(&counters.words[rank / 2], in_half_of(rank, count));
  };
  if (const int item = run.edge_item(0); item >= 0)
    add(job.order.rank(keys[item]), 1);
  const u32 first = u16(ranks_of_two(job.order, loaded[0].words[0]));
  u32 copies = 0;
  UNROLL
  for (int k = 0; k < CHUNKS_EACH; ++k)
    if (has_chunk(k)) {
      UNROLL
      for (const u32 two_keys : loaded[k].words) {
        const u32 two = ranks_of_two(job.order, two_keys);
        UNROLL
        for (int shift = 0; shift < 32; shift += 16) {
          const u32 rank = u16(two >> shift);
          copies += rank == first;
          add(rank == first ? 2 * spare_word() : rank, 1);
        }
      }
    }
  if (copies > 0)
    add(first, copies);
  __syncthreads();

  // A warp scans a page, and a lane takes eight of its counters.
  for (int page = warp_index(); page < PAGES; page += WARPS) {
    Chunk *out = reinterpret_cast<Chunk *>(job.pages_of(job.tile())[page].below);
    Chunk own = counters.chunks[page * WARP + lane_index()];
    const u32 sum = sum_of_halves(own.words[0] + own.words[1] + own.words[2] + own.words[3]);
    const u32 size = warp_sum(sum);
    if (lane_index() < 2)
      out[WARP + lane_index()] = {{size}};
    if (size == 0)
      continue;
    u32 below = warp_inclusive_sum(sum) - sum;
    UNROLL
    for (u32 &two : own.words) {
      const u32 both = sum_of_halves(two);
      two = below * BOTH_HALVES + (two << 16);
      below += both;
    }
    out[lane_index()] = own;
  }
}

// The pages in which a tile has keys, in order.
struct UsedPages {
  struct {
    u32 page : 8, before : 24; // how many keys the row's other tiles have in earlier pages
    u16 start;                 // in the sorted tile
    u8 others;                 // a bit for each other tile that uses the page
  } list[PAGES + 1];           // one more entry follows, for its start
  u8 index_of[PAGES];
  int count;
  u32 warp_totals[2][WARPS];

  DEVICE void find(const Job &job) {
    u32 own_size = 0, others_size = 0, others = 0;
    if (threadIdx.x < PAGES) {
      UNROLL
      for (int tile = 0; tile < MOST_TILES; ++tile) {
        const u32 size = tile < job.tiles ? job.pages_of(tile)[threadIdx.x].below[PAGE] : 0;
        (tile == job.tile() ? own_size : others_size) += size;
        others |= u32(tile != job.tile() && size > 0) << tile;
      }
    }
    // One scan numbers the used pages, in the high half, and adds up their keys.
    const auto own = block_sums(u32(own_size > 0) << 16 | own_size, warp_totals[0]);
    const u32 before = block_sums(others_size, warp_totals[1]).before;
    if (own_size > 0) {
      list[own.before >> 16] = {threadIdx.x, before, u16(own.before), u8(others)};
      index_of[threadIdx.x] = u8(own.before >> 16);
    }
    if (threadIdx.x == 0) {
      count = int(own.total >> 16);
      list[count].start = u16(own.total);
    }
    __syncthreads();
  }
};

// Sets the counter of each of the tile's ranks to its first place in the sorted tile.
DEVICE void set_cursors(const Job &job, const UsedPages &used, Memory &cursors) {
  for (int i = warp_index(); i < used.count; i += WARPS) {
    const u32 page = used.list[i].page;
    Chunk own = reinterpret_cast<const Chunk *>(job.pages_of(job.tile())[page].below)[lane_index()];
    UNROLL
    for (u32 &two : own.words)
      two += used.list[i].start * BOTH_HALVES;
    cursors.chunks[page * WARP + lane_index()] = own;
  }
}

// A thread's keys. A warp has consecutive ones, and item i of all its lanes comes before item i + 1.
struct OwnItems {
  u32 two_ranks[ITEMS / 2];
  u32 held[ITEMS]; // the index of the word with the item's cursor; after the warp's turn, that word's old
                   // value
  int first_slot, left;

  DEVICE bool exists(int i) const { return i * WARP < left; }
  DEVICE u32 rank(int i) const { return u16(two_ranks[i / 2] >> i % 2 * 16); }

  // Keeps the compiler from holding what one phase derives from these for the next, which would spill.
  DEVICE void hide_from_compiler() {
    first_slot *= int(opaque_one());
    left *= int(opaque_one());
    UNROLL
    for (u32 &two : two_ranks)
      two *= opaque_one();
  }

  DEVICE explicit OwnItems(const Job &job)
      : first_slot(warp_index() * WARP_SHARE + lane_index()), left(job.count() - first_slot) {
    const u16 *keys = job.in() + job.row_start() + job.first() + first_slot;
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      held[i] = exists(i) ? keys[i * WARP] : 0;
    UNROLL
    for (int i = 0; i < ITEMS; i += 2) {
      two_ranks[i / 2] = ranks_of_two(job.order, held[i] + (held[i + 1] << 16));
      held[i] = rank(i) / 2;
      held[i + 1] = rank(i + 1) / 2;
    }
    if (!exists(ITEMS - 1)) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        two_ranks[i / 2] |= exists(i) ? 0 : LAST_RANK << i % 2 * 16;
        held[i] = exists(i) ? held[i] : spare_word();
      }
    }
    hide_from_compiler();
  }

  // Puts the tile in order where the cursors were. If a warp's first rank looks frequent, its items are
  // numbered by ballots, and one atomic reserves the places of all.
  DEVICE void sort(Memory &memory, int count) {
    constexpr int FREQUENT_FROM = 4;
    const u32 frequent = __shfl_sync(ALL_LANES, rank(0), 0);
    const auto is_frequent = [&](int i) { return exists(i) && rank(i) == frequent; };
    u32 copies = 0;
    // Like `held`, this is an index first and a word's old value afterwards.
    u32 reserved = lane_index() == 0 ? frequent / 2 : spare_word();
    if (__popc(__ballot_sync(ALL_LANES, is_frequent(0))) >= FREQUENT_FROM) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        copies += is_frequent(i);
        held[i] = is_frequent(i) ? spare_word() : held[i];
      }
      copies = warp_sum(copies);
    }

    // All other warps wait during a turn, so it does nothing but the atomics. __all_sync tells the compiler
    // that the branch is uniform.
    NO_UNROLL
    for (int turn = 0; turn * WARP_SHARE < count; ++turn) {
      __syncthreads();
      if (__all_sync(ALL_LANES, turn == warp_index())) {
        hide_from_compiler();
        reserved = atomicAdd(&memory.words[reserved], in_half_of(frequent, copies));
        UNROLL
        for (int i = 0; i < ITEMS; ++i) {
          __syncwarp(); // only for speed: it bounds what order_equal_keys has to mend
          held[i] = atomicAdd(&memory.words[held[i]], in_half_of(rank(i), 1));
        }
      }
    }
    __syncthreads();

    if (copies > 0) {
      reserved = __shfl_sync(ALL_LANES, reserved, 0) >> frequent % 2 * 16;
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        const u32 lanes = __ballot_sync(ALL_LANES, is_frequent(i));
        if (is_frequent(i))
          held[i] = u16(reserved + __popc(lanes & ((1U << lane_index()) - 1))) * BOTH_HALVES;
        reserved += __popc(lanes);
      }
    }
    hide_from_compiler();
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      const u32 slot = first_slot + i * WARP;
      memory.words[exists(i) ? u16(held[i] >> rank(i) % 2 * 16) : slot] = (rank(i) << 16) + slot;
    }
    if (threadIdx.x == 0)
      memory.words[TILE] = ~0U; // the last word's neighbour in order_equal_keys
    __syncthreads();
  }
};

// CUDA does not promise that the lanes of a warp reach one counter in lane order. If they did not, equal keys
// are fewer than 32 places off, and an odd-even transposition sort mends that in as many steps.
DEVICE void order_equal_keys(Memory &tile, int count) {
  bool disordered = false;
  for (int i = thread_index(); 4 * i < count; i += THREADS) {
    const Chunk four = tile.chunks[i];
    disordered |= four.words[0] > four.words[1] || four.words[1] > four.words[2] ||
                  four.words[2] > four.words[3] || four.words[3] > tile.words[4 * i + 4];
  }
  while (__syncthreads_or(disordered)) {
    disordered = false;
    for (int parity = 0; parity < 2; ++parity) {
      for (int i = 2 * thread_index() + parity; i + 1 < count; i += 2 * THREADS)
        if (tile.words[i] > tile.words[i + 1]) {
          exchange(tile.words[i], tile.words[i + 1]);
          disordered = true;
        }
      if (parity == 0)
        __syncthreads();
    }
  }
}

// By a warp: for each rank of a page, how many of the other tiles' keys go before this tile's. Those include
// the equal keys of earlier tiles.
DEVICE void find_shifts(const Job &job, const UsedPages &used, int index, u32 (&shifts)[PAGE]) {
  constexpr int EACH = PAGE / WARP;
  const auto listed = used.list[index];
  u32 sums[EACH] = {};
  for (u32 others = listed.others; others != 0; others &= others - 1) {
    const int other = __ffs(int(others)) - 1;
    const u16 *below = job.pages_of(other)[listed.page].below + EACH * lane_index();
    const Chunk eight = *reinterpret_cast<const Chunk *>(below);
    const u32 words[] = {eight.words[0], eight.words[1], eight.words[2], eight.words[3], below[EACH]};
    UNROLL
    for (int i = 0; i < EACH / 2; ++i) {
      // The next entry counts the keys that are below or equal.
      const u32 two = __funnelshift_r(words[i], words[i + 1], other < job.tile() ? 16 : 0);
      sums[2 * i] += u16(two);
      sums[2 * i + 1] += two >> 16;
    }
  }
  UNROLL
  for (int i = 0; i < EACH; ++i)
    shifts[EACH * lane_index() + i] = listed.before + sums[i];
}

// Calls put(to, word) for the sorted tile's items. `to` is a place in the row.
template <class Put>
DEVICE void write_tile(const Job &job, const UsedPages &used, const Memory &tile,
                       u32 (&shifts)[PAGES_AT_ONCE][PAGE], Put put) {
  constexpr int IN_FLIGHT = 4;
  for (int first = 0; first < used.count; first += PAGES_AT_ONCE) {
    const int pages = minimum(used.count - first, PAGES_AT_ONCE), end = used.list[first + pages].start;
    if (first > 0)
      __syncthreads();
    if (warp_index() < pages)
      find_shifts(job, used, first + warp_index(), shifts[warp_index()]);
    __syncthreads();
    const auto place_of = [&](int in_tile, u32 word) {
      return in_tile + shifts[used.index_of[word >> 24] - first][(word >> 16) % PAGE];
    };
    int in_tile = used.list[first].start + thread_index();
    NO_UNROLL
    for (; in_tile + (IN_FLIGHT - 1) * THREADS < end; in_tile += IN_FLIGHT * THREADS) {
      u32 words[IN_FLIGHT], places[IN_FLIGHT];
      UNROLL
      for (int k = 0; k < IN_FLIGHT; ++k) {
        words[k] = tile.words[in_tile + k * THREADS];
        places[k] = place_of(in_tile + k * THREADS, words[k]);
      }
      UNROLL
      for (int k = 0; k < IN_FLIGHT; ++k)
        put(places[k], words[k]);
    }
    NO_UNROLL
    for (; in_tile < end; in_tile += THREADS)
      put(place_of(in_tile, tile.words[in_tile]), tile.words[in_tile]);
  }
}

struct MoverMemory {
  Memory tile;
  u32 shifts[PAGES_AT_ONCE][PAGE];
  UsedPages used;
};

// Value is void if there are none.
template <class Value>
__global__ void __launch_bounds__(THREADS) move_tiles(Job job) {
  auto &[tile, shifts, used] = dynamic_shared<MoverMemory>();

  // Load the keys, and read the counts once they are there.
  OwnItems own(job);
  wait_for_previous_kernel();
  used.find(job);
  set_cursors(job, used, tile);

  // Sort the tile in shared memory.
  own.sort(tile, job.count());
  order_equal_keys(tile, job.count());

  // Write it out. Zeros and NaNs are read again, since their ranks do not give their bits.
  const i64 row_start = job.row_start();
  const u32 first = job.first();
  write_tile(job, used, tile, shifts, [&](u32 to, u32 word) {
    const u32 rank = word >> 16, index = first + u16(word);
    u16 key = job.order.key_of(rank);
    if (!job.order.has_one_key(rank))
      key = (job.in() + row_start)[index];
    (job.out() + row_start)[to] = key;
    if constexpr (!std::is_void_v<Value>)
      (static_cast<Value *>(job.values_out) + row_start)[to] = job.values.counted<Value>(index);
  });
}

// A multiprocessor holds one block. Tiles are full, or smaller if that fills the last wave of blocks.
int tile_size(const Problem &p) {
  const i64 fewest = ceil_div(p.n, TILE), most = minimum(p.n / LEAST_TILE, MOST_TILES);
  const i64 to_fill = round_up(p.rows * fewest, multiprocessors()) / maximum(p.rows, 1);
  return int(round_up(ceil_div(p.n, maximum(fewest, minimum(to_fill, most))), WARP_SHARE));
}

bool supports(const Problem *p) {
  return p->config == 0 && sortlab_key_bytes(p->key) == 2 && !sortlab_value_is_stored(p->value) &&
         !p->has_bit_range && p->n >= SHORTEST_ROW && p->n <= MOST_TILES * TILE &&
         p->rows <= INT32_MAX / MOST_TILES && sizeof(MoverMemory) <= shared_memory_limit();
}

size_t scratch_bytes(const Problem *p) {
  return p->rows * ceil_div(p->n, tile_size(*p)) * PAGES * sizeof(Page);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Job job = {{p, b, decltype(job.order)::of(p)},
                   static_cast<Page *>(b.scratch),
                   int(ceil_div(p.n, tile_size(p))),
                   tile_size(p)};
  launch(count_tiles, {p.rows * job.tiles, THREADS, sizeof(Memory)}, stream, job);
  launch(job.values.bytes == 0   ? move_tiles<void>
         : job.values.bytes == 4 ? move_tiles<u32>
                                 : move_tiles<u64>,
         {p.rows * job.tiles, THREADS, sizeof(MoverMemory), true}, stream, job);
  return took("one_digit");
}

} // namespace

SORTLAB_VARIANT(sort, counting_rows_16) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "counting_rows_16",
    .summary = "one stable counting pass over two-byte keys",
    .serves = "rows of 8192 to 2^18 two-byte keys, with generated values or none",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab

// Decoupled look-back (Merrill and Garland): a scan across running blocks. Each tile publishes its own
// count at once, then adds up its predecessors' until it meets one that knows its running total.
#pragma once

#include "primitives/collectives.cuh"
#include "primitives/offsets.cuh"

namespace sortlab {

// A status word holds a count and a 2-bit tag: not ready, the tile's own count, or the inclusive total. Each
// scan over the same array is an epoch, and shifts the tags by two. The last scan's "total" then reads as
// "not ready", so the array is zeroed only once.
template <class Word>
struct Statuses {
  Word *words;
  u32 epoch;

  static constexpr Word NOT_READY = 0, TOTAL = 2;

  DEVICE Word stage(Word word) const { return (word - 2 * epoch) % (1 << Offsets::TAG_BITS); }
  DEVICE bool is_ready(Word word) const { return stage(word) != NOT_READY; }
  DEVICE bool is_total(Word word) const { return stage(word) == TOTAL; }
  DEVICE Word encode(u64 count, bool total) const {
    return Word(count) << Offsets::TAG_BITS | (2 * epoch + 1 + total) % (1 << Offsets::TAG_BITS);
  }

  DEVICE void announce(i64 i, u64 count, bool total) const { publish(words + i, encode(count, total)); }

  // By one thread: the sum over the `earlier` statuses that lie at multiples of `stride` before status i.
  // Reading a few at a time saves trips to L2; reading many costs more traffic than it saves.
  DEVICE u64 sum_before(i64 i, int stride, i64 earlier) const {
    constexpr int WINDOW = 2;
    Word sum = 0;
    SpinWait wait;
    for (const Word *at = words + i;; at -= WINDOW * stride, earlier -= WINDOW) {
      Word window[WINDOW];
      UNROLL
      for (int k = 0; k < WINDOW; ++k)
        window[k] = k < earlier ? observe(at - (k + 1) * stride) : encode(0, true);
      UNROLL
      for (int k = 0; k < WINDOW; ++k) {
        for (; !is_ready(window[k]); window[k] = observe(at - (k + 1) * stride))
          wait.pause();
        sum += window[k] >> Offsets::TAG_BITS;
        if (is_total(window[k]))
          return sum;
      }
    }
  }

  // By a whole warp: the sum over all statuses before status i. CUDA does not promise that the blocks of
  // earlier tiles have started. If there is a `recount`, then after a long wait the warp calls recount(tile)
  // for each count that is missing, and publishes it, as in Smith, Levien and Owens's decoupled fallback.
  template <class Recount = std::nullptr_t>
  DEVICE u64 warp_sum_before(i64 i, Recount recount = nullptr) const {
    constexpr int WINDOW = 4, PATIENCE = 128;
    constexpr bool CAN_RECOUNT = !std::is_null_pointer_v<Recount>;
    Word sum = 0;
    SpinWait wait;
    for (i64 nearest = i - 1 - lane_index();; nearest -= WINDOW * WARP) {
      Word window[WINDOW];
      UNROLL
      for (int k = 0; k < WINDOW; ++k)
        window[k] = nearest >= k * WARP ? observe(words + nearest - k * WARP) : encode(0, true);
      UNROLL
      for (int k = 0; k < WINDOW; ++k) {
        while (const u32 missing = __ballot_sync(ALL_LANES, !is_ready(window[k]))) {
          if (!CAN_RECOUNT || wait.pauses < PATIENCE) {
            wait.pause();
          } else if constexpr (CAN_RECOUNT) {
            const int lane = __ffs(missing) - 1;
            const i64 tile = __shfl_sync(ALL_LANES, nearest - k * WARP, lane);
            if (const Word word = encode(recount(tile), false); lane_index() == lane)
              atomicCAS(words + tile, window[k], word);
          }
          if (!is_ready(window[k]))
            window[k] = observe(words + nearest - k * WARP);
        }
        const u32 totals = __ballot_sync(ALL_LANES, is_total(window[k]));
        if (totals == 0 || lane_index() < __ffs(totals))
          sum += window[k] >> Offsets::TAG_BITS;
        if (totals != 0)
          return warp_sum(sum);
      }
    }
  }
};

// Calls visit(statuses) in the width of the offsets.
template <class Visit>
DEVICE auto with_statuses(Offsets offsets, u32 epoch, Visit visit) {
  return offsets.wide ? visit(Statuses<u64>{static_cast<u64 *>(offsets.memory), epoch})
                      : visit(Statuses<u32>{static_cast<u32 *>(offsets.memory), epoch});
}

} // namespace sortlab

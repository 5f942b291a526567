// What a warp's access would cost the memory system of a GPU.
#include "backends/ptx/run/access.h"

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

// Whether an earlier one of these lanes touches the same unit of memory.
static bool is_repeat(const location *at, uint32_t lanes, uint32_t lane, size_t unit) {
  FOR_EACH_LANE (other, lanes & ((1U << lane) - 1))
    if (at[other].in == at[lane].in && at[other].offset / unit == at[lane].offset / unit)
      return true;
  return false;
}

// The passes beyond the first. As for ncu, lanes that share a word do not conflict, even in an atomic.
static uint64_t conflicts_among(const location *at, uint32_t lanes, size_t bytes) {
  const size_t unit = bytes > BANK_BYTES ? bytes : BANK_BYTES;
  uint64_t words[BANKS] = {0}, most = 1;
  FOR_EACH_LANE (lane, lanes) {
    uint64_t *in_bank = &words[at[lane].offset / BANK_BYTES % BANKS];
    *in_bank += !is_repeat(at, lanes, lane, unit);
    most = *in_bank > most ? *in_bank : most;
  }
  return most - 1;
}

void add_memory_costs(cost *to, const location *at, uint32_t lanes, size_t bytes) {
  uint32_t global = 0, shared = 0;
  FOR_EACH_LANE (lane, lanes) {
    global |= (uint32_t)(at[lane].space == SPACE_GLOBAL) << lane;
    shared |= (uint32_t)(at[lane].space == SPACE_SHARED) << lane;
  }
  FOR_EACH_LANE (lane, global) {
    to->sectors += !is_repeat(at, global, lane, SECTOR_BYTES);
    to->global_bytes += is_repeat(at, global, lane, bytes) ? 0 : bytes;
  }
  // A pass moves 128 bytes, so wide accesses go by halves or quarters of the warp.
  const int together = bytes > BANK_BYTES ? (int)((size_t)BANKS * BANK_BYTES / bytes) : LANES;
  for (int first = 0; shared && first < LANES; first += together)
    to->bank_conflicts +=
        conflicts_among(at, shared & (uint32_t)low_bits(ALL_LANES, together) << first, bytes);
}

// Counter-based random numbers: the same on every machine, in any order, on any number of threads.
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

// The output function of SplitMix64 (Steele, Lea and Flood), at position `index` of stream `seed`.
static inline uint64_t random_at(uint64_t seed, uint64_t index) {
  uint64_t x = seed + (index + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27) * 0x94D049BB133111EBU;
  return x ^ x >> 31;
}

typedef struct random_stream {
  uint64_t seed, next;
} random_stream;

static inline uint64_t random_word(random_stream *stream) { return random_at(stream->seed, stream->next++); }

// A number in [0, limit).
static inline int64_t random_below(random_stream *stream, int64_t limit) {
  return (int64_t)((unsigned __int128)random_word(stream) * (uint64_t)limit >> 64);
}

// Fills `order` with 0 to count - 1, shuffled.
static inline void random_permutation(random_stream *stream, int *order, int count) {
  for (int i = 0; i < count; ++i) {
    const int64_t other = random_below(stream, i + 1);
    order[i] = i;
    order[i] = order[other];
    order[other] = i;
  }
}

#endif

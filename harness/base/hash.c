#include "base/hash.h"

#include "base/random.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64, ROUNDS = 64 };

// FIPS 180-4 defines its constants as the first 32 bits of the fractions of roots of the primes.
static uint32_t root_fraction(unsigned prime, int degree) {
  const unsigned __int128 scaled = (unsigned __int128)prime << 32 * degree;
  uint64_t root = 0;
  for (int bit = 35; bit >= 0; --bit) {
    const unsigned __int128 guess = root | (uint64_t)1 << bit;
    if (guess * guess * (degree == 3 ? guess : 1) <= scaled)
      root = (uint64_t)guess;
  }
  return (uint32_t)root;
}

static void derive_constants(uint32_t state[8], uint32_t constants[ROUNDS]) {
  for (unsigned candidate = 2, found = 0; found < ROUNDS; ++candidate) {
    unsigned divisor = 2;
    while (candidate % divisor != 0)
      ++divisor;
    if (divisor < candidate)
      continue;
    if (found < 8)
      state[found] = root_fraction(candidate, 2);
    constants[found++] = root_fraction(candidate, 3);
  }
}

static uint32_t rotated(uint32_t x, int bits) { return x >> bits | x << (32 - bits); }

static void compress(uint32_t state[8], const uint32_t constants[ROUNDS], const uint8_t *block) {
  uint32_t w[ROUNDS], v[8];
  memcpy(w, block, BLOCK_BYTES);
  memcpy(v, state, sizeof v);
#pragma GCC unroll 64
  for (int i = 0; i < ROUNDS; ++i) {
    w[i] = i < 16 ? __builtin_bswap32(w[i])
                  : w[i - 16] + (rotated(w[i - 15], 7) ^ rotated(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
                        (rotated(w[i - 2], 17) ^ rotated(w[i - 2], 19) ^ w[i - 2] >> 10);
    const uint32_t chosen = v[7] + (rotated(v[4], 6) ^ rotated(v[4], 11) ^ rotated(v[4], 25)) +
                            ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[i] + w[i];
    const uint32_t majority = (rotated(v[0], 2) ^ rotated(v[0], 13) ^ rotated(v[0], 22)) +
                              ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
#pragma GCC unroll 8
    for (int k = 7; k > 0; --k)
      v[k] = v[k - 1];
    v[4] += chosen;
    v[0] = chosen + majority;
  }
  for (int k = 0; k < 8; ++k)
    state[k] += v[k];
}

void sha256(const void *bytes, size_t count, char digits[SHA256_DIGITS + 1]) {
  uint32_t state[8], constants[ROUNDS];
  derive_constants(state, constants);
  const size_t rest = count % BLOCK_BYTES, whole = count - rest;
  for (size_t done = 0; done < whole; done += BLOCK_BYTES)
    compress(state, constants, (const uint8_t *)bytes + done);

  uint8_t tail[2 * BLOCK_BYTES] = {0};
  const uint64_t bits = __builtin_bswap64((uint64_t)count * 8);
  const size_t tail_bytes = rest + sizeof bits < BLOCK_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
  memcpy(tail, (const uint8_t *)bytes + whole, rest);
  tail[rest] = 0x80;
  memcpy(tail + tail_bytes - sizeof bits, &bits, sizeof bits);
  for (size_t done = 0; done < tail_bytes; done += BLOCK_BYTES)
    compress(state, constants, tail + done);
  for (int k = 0; k < 8; ++k)
    snprintf(digits + 8 * k, 9, "%08x", state[k]);
}

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count) {
  uint64_t word = 0;
  size_t done = 0;
  for (; done + sizeof word <= count; done += sizeof word) {
    memcpy(&word, (const char *)bytes + done, sizeof word);
    digest = random_at(digest, word);
  }
  for (word = count; done < count; ++done)
    word = word << 8 | ((const uint8_t *)bytes)[done];
  return random_at(digest, word);
}

uint64_t digest_string(uint64_t digest, const char *string) {
  return digest_bytes(digest, string, string ? strlen(string) : 0);
}

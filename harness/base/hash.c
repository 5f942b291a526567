#include "base/hash.h"

#include "base/random.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64, ROUNDS = 64 };

// SHA-256, in the notation of FIPS 180-4.
static const uint32_t INITIAL_STATE[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
static const uint32_t K[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotr(uint32_t x, int bits) { return x >> bits | x << (32 - bits); }
static uint32_t choose(uint32_t x, uint32_t y, uint32_t z) { return (x & y) ^ (~x & z); }
static uint32_t majority(uint32_t x, uint32_t y, uint32_t z) { return (x & y) ^ (x & z) ^ (y & z); }
static uint32_t big_sigma0(uint32_t x) { return rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22); }
static uint32_t big_sigma1(uint32_t x) { return rotr(x, 6) ^ rotr(x, 11) ^ rotr(x, 25); }
static uint32_t sigma0(uint32_t x) { return rotr(x, 7) ^ rotr(x, 18) ^ x >> 3; }
static uint32_t sigma1(uint32_t x) { return rotr(x, 17) ^ rotr(x, 19) ^ x >> 10; }

static void compress(uint32_t state[8], const uint8_t *block) {
  uint32_t w[ROUNDS];
  memcpy(w, block, BLOCK_BYTES);
  for (int t = 0; t < 16; ++t)
    w[t] = be32toh(w[t]);
  for (int t = 16; t < ROUNDS; ++t)
    w[t] = sigma1(w[t - 2]) + w[t - 7] + sigma0(w[t - 15]) + w[t - 16];

  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int t = 0; t < ROUNDS; ++t) {
    const uint32_t t1 = h + big_sigma1(e) + choose(e, f, g) + K[t] + w[t];
    const uint32_t t2 = big_sigma0(a) + majority(a, b, c);
    h = g;
    g = f;
    f = e;
    e = d + t1;
    d = c;
    c = b;
    b = a;
    a = t1 + t2;
  }
  const uint32_t worked[8] = {a, b, c, d, e, f, g, h};
  for (int i = 0; i < 8; ++i)
    state[i] += worked[i];
}

void sha256(const void *bytes, size_t count, char digits[SHA256_DIGITS + 1]) {
  uint32_t state[8];
  memcpy(state, INITIAL_STATE, sizeof state);
  const size_t rest = count % BLOCK_BYTES, whole = count - rest;
  for (size_t done = 0; done < whole; done += BLOCK_BYTES)
    compress(state, (const uint8_t *)bytes + done);

  // The padding is a 1 bit, zeros, and the length in bits.
  uint8_t tail[2 * BLOCK_BYTES] = {0};
  const uint64_t bits = htobe64((uint64_t)count * 8);
  const size_t tail_bytes = rest + sizeof bits < BLOCK_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
  memcpy(tail, (const uint8_t *)bytes + whole, rest);
  tail[rest] = 0x80;
  memcpy(tail + tail_bytes - sizeof bits, &bits, sizeof bits);
  for (size_t done = 0; done < tail_bytes; done += BLOCK_BYTES)
    compress(state, tail + done);
  for (int i = 0; i < 8; ++i)
    snprintf(digits + 8 * i, 9, "%08x", state[i]);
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

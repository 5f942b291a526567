// Digests: SHA-256 for users' data, and a quick one for telling builds and experiments apart.
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_DIGITS = 64 };

// In hexadecimal, as sha256sum prints it.
void sha256(const void *bytes, size_t count, char digits[SHA256_DIGITS + 1]);

// Mixes more into a digest, which starts at 0.
uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count);
uint64_t digest_string(uint64_t digest, const char *string);

#endif

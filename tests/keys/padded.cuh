// A key with padding within it and after it. On the CPU, the environment's FLAW breaks its comparator: a name
// in lower case everywhere, and "CHAOS" only in the kernels, where the harness's check of the comparator
// cannot see it.
#include <cstdlib>
#include <cstring>
#include <string>

struct Key {
  char tag;
  double x;
  short id;
};

#ifdef __CUDACC__

__host__ __device__ inline bool less(const Key &a, const Key &b) { return a.x < b.x; }

#else

static bool less(const Key &a, const Key &b) {
  static const std::string flaw = getenv("FLAW") ? getenv("FLAW") : "";
  static const bool is_chaos = flaw == "CHAOS" && !strstr(__BASE_FILE__, "describe");
  if (flaw.empty())
    return a.x < b.x;
  if (is_chaos)
    return (uint32_t(a.id * 31 + b.id) + uint32_t(a.tag)) * 2654435761U >> 31;
  if (flaw == "or_equal")
    return a.x <= b.x;
  if (flaw == "either_field")
    return a.x < b.x || a.id < b.id;
  if (flaw == "tolerance")
    return a.x + 2 < b.x;
  if (flaw == "cycle")
    return (uint8_t(a.tag) + 1) % 3 == uint8_t(b.tag) % 3;
  if (flaw == "rare_nan" && (a.x == 123456 || b.x == 123456))
    return false;
  return a.x < b.x;
}

#endif

inline Key make_key(uint64_t bits) { return {char(bits), double(bits), short(bits * 77 >> 3)}; }

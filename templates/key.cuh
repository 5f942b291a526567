// A key of your own, for `make verify KEY=FILE` and `make experiment KEY=FILE`.

// Any trivially copyable type of up to 64 bytes.
struct Key {
  int id;
  float distance;
};

// Whether a goes before b. It must be a strict weak order, so mind that a NaN is unordered under <.
__host__ __device__ inline bool less(const Key &a, const Key &b) { return a.distance < b.distance; }

// Makes a key from a generated u64, so that every distribution applies. For `--dist sorted` to give sorted
// keys, the key must not fall as the bits rise. Fields that `less` ignores show whether a sort is stable.
inline Key make_key(uint64_t bits) { return {int(bits), float(bits)}; }

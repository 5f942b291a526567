// The order of keys of any trivially copyable type, by a comparator.
#pragma once

#include "core/gpu.cuh"

#include <cstring>

namespace sortlab {

// The bytes of a T. Unlike a T, it has no constructor to run and no padding that a copy could skip, so it can
// live in shared memory and move a word at a time.
template <class T>
struct alignas(minimum(alignof(T), alignof(Chunk))) Opaque {
  static_assert(std::is_trivially_copyable_v<T>,
                "sortlab moves keys and values as bytes, so their types must be trivially copyable");
  using Word = std::conditional_t<
      alignof(T) >= 8, u64,
      std::conditional_t<alignof(T) == 4, u32, std::conditional_t<alignof(T) == 2, u16, u8>>>;
  static constexpr int BYTES = sizeof(T), WORDS = BYTES / sizeof(Word);

  Word words[WORDS];

  DEVICE T get() const { return __builtin_bit_cast(T, *this); }
};

// It has the interface of Order, but a key is its own rank. Less is called with two T.
template <class T, class Less>
struct ComparatorOrder {
  using Key = Opaque<T>;
  using Rank = Key;
  static constexpr bool IS_FLOAT = false;

  Less comparator;

  DEVICE Key rank(const Key &key) const { return key; }
  DEVICE Key key_of(const Key &rank) const { return rank; }
  template <class Visit>
  DEVICE void settled(Visit visit) const {
    visit(*this);
  }
  DEVICE bool less(const Key &a, const Key &b) const {
    Less own = comparator; // neither its call operator nor its parameters need be const
    T first = a.get(), second = b.get();
    return own(first, second);
  }
};

// For a tile that has so many items a thread if its keys have 8 bytes: about as many bytes of wider keys, and
// an odd number of them, which avoids bank conflicts.
template <class Key>
constexpr int items_for(int of_narrow_keys) {
  return sizeof(Key) <= 8 ? of_narrow_keys : maximum(8 * of_narrow_keys / int(sizeof(Key)) | 1, 3);
}

} // namespace sortlab

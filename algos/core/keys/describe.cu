// Describes a user's key to the harness. It has no kernel, and g++ compiles it for every backend.
#include "core/keys/description.h"
#include "core/keys/user.cuh"

#include <utility>

namespace {

using Bytes = sortlab::Opaque<Key>;

Key key_at(const void *at) {
  Bytes aligned;
  memcpy(&aligned, at, sizeof aligned);
  return aligned.get();
}

// C++ cannot list the members of a struct. But an aggregate can be initialised from objects that convert to
// any number, and each of them then sees the type of one member, nested ones included.
struct FieldProbe {
  sortlab_key_description &to;

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  operator T() const {
    to.fields[to.field_count++] = {std::is_floating_point_v<T> ? 'f'
                                   : std::is_signed_v<T>       ? 'i'
                                                               : 'u',
                                   sizeof(T)};
    return {};
  }
};

template <class T, size_t... I>
auto probe(sortlab_key_description &to, std::index_sequence<I...>)
    -> decltype(T{(void(I), FieldProbe{to})...}, true) {
  (void)T{(void(I), FieldProbe{to})...};
  return true;
}
template <class T>
bool probe(sortlab_key_description &, ...) {
  return false;
}

// The most probes that the key takes is one for each of its numbers.
template <size_t COUNT>
void list_fields(sortlab_key_description &to) {
  if constexpr (COUNT > 0 && std::is_aggregate_v<Key>)
    if (!probe<Key>(to, std::make_index_sequence<COUNT>{}))
      list_fields<COUNT - 1>(to);
}

sortlab_key_description describe() {
  sortlab_key_description d = {SORTLAB_KEY_FILE, sizeof(Key), alignof(Key)};
  Bytes ones;
  memset(&ones, UINT8_MAX, sizeof ones);
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(reinterpret_cast<Key *>(&ones));
#else
  static_assert(std::has_unique_object_representations_v<Key>,
                "finding a key's padding needs g++ 11 or later");
#endif
  memcpy(d.used_bits, &ones, sizeof ones);
  list_fields<sizeof(Key)>(d);
  d.less = [](const void *a, const void *b) -> bool { return less(key_at(a), key_at(b)); };
  d.make = [](uint64_t bits, void *key) {
    const Key made = make_key(bits);
    memcpy(key, &made, sizeof made);
  };
  return d;
}

} // namespace

extern "C" const sortlab_key_description sortlab_user_key = describe();

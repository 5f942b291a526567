#include "data/user_key.h"

#include <inttypes.h>
#include <string.h>

const sortlab_key_description *user_key;

static int compare_keys(const void *context, const void *a, const void *b) {
  (void)context;
  return user_key->less(a, b) ? -1 : user_key->less(b, a);
}

ref_order user_key_order(void) { return (ref_order){.width = user_key->bytes, .compare = compare_keys}; }

static void clear_padding(uint8_t *key) {
  for (int i = 0; i < user_key->bytes; ++i)
    key[i] &= user_key->used_bits[i];
}

void user_key_make(uint64_t bits, void *key) {
  user_key->make(bits, key);
  clear_padding(key);
}

// It runs on one thread, since nothing says that make_key may run on several.
array user_keys_from(array bits) {
  const array keys = array_new(bits.count, user_key->bytes);
  for (int64_t i = 0; i < keys.count; ++i)
    user_key_make(((const uint64_t *)bits.data)[i], array_at(keys, i));
  array_free(&bits);
  return keys;
}

bool user_key_has_padding(void) {
  bool found = false;
  for (int i = 0; i < user_key->bytes; ++i)
    found |= user_key->used_bits[i] != UINT8_MAX;
  return found;
}

void user_keys_clear_padding(array keys) {
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    clear_padding((uint8_t *)array_at(keys, i));
}

static int after_padding(int offset) {
  while (offset < user_key->bytes && user_key->used_bits[offset] == 0)
    ++offset;
  return offset;
}

// Bit fields and unions make the list of fields disagree with the key's bytes.
static bool fields_cover_key(void) {
  int offset = after_padding(0);
  for (int i = 0; i < user_key->field_count; ++i) {
    const int bytes = user_key->fields[i].bytes, end = offset + bytes;
    if (bytes > 8 || end > user_key->bytes)
      return false;
    for (; offset < end; ++offset)
      if (user_key->used_bits[offset] != UINT8_MAX)
        return false;
    offset = after_padding(offset);
  }
  return offset == user_key->bytes;
}

static void add_field(text *to, sortlab_key_field field, const char *at) {
  const ref_order as_integer = {.type = field.kind == 'i' ? REF_SIGNED : REF_UNSIGNED, .width = field.bytes};
  if (field.kind == 'f')
    text_add(to, "%.*g", field.bytes == 8 ? 17 : 9,
             ref_float_value(field.bytes == 8 ? REF_F64 : REF_F32, at));
  else if (field.kind == 'i')
    text_add(to, "%" PRId64, (int64_t)ref_integer_value(&as_integer, at));
  else
    text_add(to, "%" PRIu64, (uint64_t)ref_integer_value(&as_integer, at));
}

void user_key_format(text *to, const void *key) {
  const char *bytes = key;
  if (!fields_cover_key()) {
    text_add(to, "{bytes");
    for (int i = 0; i < user_key->bytes; ++i)
      text_add(to, "%s%02x", i % 4 ? "" : " ", (uint8_t)bytes[i]);
  }
  for (int i = 0, offset = 0; i < user_key->field_count && fields_cover_key();
       offset += user_key->fields[i++].bytes) {
    offset = after_padding(offset);
    text_add(to, "%s", i ? ", " : "{");
    add_field(to, user_key->fields[i], bytes + offset);
  }
  text_add(to, "}");
}

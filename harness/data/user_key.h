// A user's key type on the host. A plugin that was built with KEY=FILE describes it.
#ifndef DATA_USER_KEY_H
#define DATA_USER_KEY_H

#include "base/memory.h"
#include "base/text.h"
#include "core/keys/description.h"
#include "ref.h"

// Null until such a plugin is loaded. A process has only one.
extern const sortlab_key_description *user_key;

ref_order user_key_order(void);

// Calls the user's make_key, and zeroes the padding.
void user_key_make(uint64_t bits, void *key);
// The same for each u64 of an array, which it frees.
array user_keys_from(array bits);

bool user_key_has_padding(void);
void user_keys_clear_padding(array keys);

// Adds the key's numbers in braces, or else its bytes.
void user_key_format(text *to, const void *key);

#endif

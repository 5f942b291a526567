// Checks that a user's comparator is a strict weak order. If it is none, no answer is right, so these end the
// program, and name the keys that show it.
#ifndef CHECK_COMPARATOR_H
#define CHECK_COMPARATOR_H

#include "base/memory.h"

// The keys may be any, but most is found if they are as a sort has left them.
void require_strict_weak_order(array keys);

// Tries a few keys of each distribution, before any variant meets the comparator.
void require_usable_comparator(void);

#endif

// Changing one key of a row, so that a large input becomes a new one whose answer needs no second sort.
#ifndef INPUTS_KEY_EDIT_H
#define INPUTS_KEY_EDIT_H

#include "inputs/segments.h"

// These two keep the edits too few to change the distribution.
enum { ITEMS_FOR_EACH_EDIT = 4096, MOST_EDITS = 64 };

// An item takes the last key of its row or segment. Among the late items, it is the one whose key is nearest
// to that. So it moves only a short way in the answer, and a row that was sorted or reversed still is.
// A row that was neither does not become so.
typedef struct key_edit {
  array keys; // a view of the input, from the item to the end of its row; empty if no item can change
  int64_t item;
  item_range in_answer; // where the row lies in the output
} key_edit;

// The array that is edited: the right side of a merge, or else the only one.
sortlab_role edited_role(const input *in);

key_edit choose_edit(const input *in, int64_t range);

static inline const void *edit_new_key(key_edit edit) { return array_at(edit.keys, edit.keys.count - 1); }

#endif

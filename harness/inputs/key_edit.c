#include "inputs/key_edit.h"

#include <math.h>

sortlab_role edited_role(const input *in) { return keys_role(OPERATIONS[in->problem.op]->sides == 2); }

// Returns 1 to edit a key above the row's last key, -1 to edit one below it, and 0 to edit none. Walking back
// from the end, the second key that differs from the last decides. The first may be the only key that is out
// of place, and editing it would put the row in order. Likewise, an edit must not make a long row constant.
static int edited_side(const ref_order *order, array keys, item_range own) {
  int side = 0;
  for (int64_t i = own.end - 2; i >= own.begin; --i) {
    const int to_last = ref_compare(order, array_at(keys, i), array_at(keys, own.end - 1));
    if (to_last != 0 && side != 0)
      return to_last;
    side = to_last != 0 ? to_last : side;
  }
  return own.end - own.begin < ITEMS_FOR_EACH_EDIT ? side : 0;
}

key_edit choose_edit(const input *in, int64_t range) {
  const sortlab_role role = edited_role(in);
  const array keys = in->arrays[role];
  const item_range in_answer = input_range(in, range);
  const item_range own = role == SORTLAB_RIGHT_KEYS ? (item_range){0, keys.count} : in_answer;
  if (own.begin == own.end ||
      sortlab_input_side(&in->problem, role == SORTLAB_RIGHT_KEYS).key != in->problem.key)
    return (key_edit){0};

  const ref_order order = input_order(in, in->problem.key);
  const int side = edited_side(&order, keys, own);
  // With more candidates the search takes longer, and with fewer the item moves further.
  const int64_t candidates = 64 + (int64_t)sqrt((double)(own.end - own.begin));
  int64_t nearest = -1;
  for (int64_t i = own.end - 2, first = own.begin; side != 0 && i >= first; --i) {
    if (side * ref_compare(&order, array_at(keys, i), array_at(keys, own.end - 1)) <= 0)
      continue;
    if (nearest < 0)
      first = i - candidates > first ? i - candidates : first;
    if (nearest < 0 || side * ref_compare(&order, array_at(keys, i), array_at(keys, nearest)) < 0)
      nearest = i;
  }
  return nearest < 0 ? (key_edit){0} : (key_edit){array_view(keys, nearest, own.end), nearest, in_answer};
}

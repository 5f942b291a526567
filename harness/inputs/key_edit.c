#include "inputs/key_edit.h"

#include <math.h>

sortlab_role edited_role(const input *in) { return keys_role(OPERATIONS[in->problem.op]->sides == 2); }

key_edit choose_edit(const input *in, int64_t range) {
  const sortlab_role role = edited_role(in);
  const array keys = in->arrays[role];
  const item_range in_answer = input_range(in, range);
  const item_range own = role == SORTLAB_RIGHT_KEYS ? (item_range){0, keys.count} : in_answer;
  if (own.begin == own.end ||
      sortlab_input_side(&in->problem, role == SORTLAB_RIGHT_KEYS).key != in->problem.key)
    return (key_edit){0};

  // Only keys on one side of the last compete: the side of the latest that differs from it.
  const ref_order order = input_order(in, in->problem.key);
  // With more candidates the search takes longer, and with fewer the item moves further.
  const int64_t candidates = 64 + (int64_t)sqrt((double)(own.end - own.begin));
  int64_t nearest = -1;
  for (int64_t i = own.end - 2, side = 0, first = own.begin; i >= first; --i) {
    const int to_last = ref_compare(&order, array_at(keys, i), array_at(keys, own.end - 1));
    if (side == 0 && to_last != 0) {
      side = to_last;
      nearest = i;
      first = i - candidates > first ? i - candidates : first;
    } else if (side * to_last > 0 &&
               side * ref_compare(&order, array_at(keys, i), array_at(keys, nearest)) < 0) {
      nearest = i;
    }
  }
  return nearest < 0 ? (key_edit){0} : (key_edit){array_view(keys, nearest, own.end), nearest, in_answer};
}

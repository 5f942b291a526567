#include "check/workspace.h"

#include <stdlib.h>

static region region_new(const workspace *w, size_t bytes, size_t shift) {
  const size_t guard = w->on->info.guard_bytes;
  region r = {.front = guard + shift, .bytes = bytes, .back = guard};
  const size_t used = r.front + bytes + r.back;
  r.stride = (used + 255) / 256 * 256;
  r.base = device_allocate(w->on, (size_t)(w->replicas - 1) * r.stride + used);
  return r;
}

// Outputs are shifted by other amounts than the inputs, so that nobody can count on them lining up.
static int shift_in_items(const test_case *c, sortlab_role role) {
  const int misalign = (int)case_value(c, AXIS_MISALIGN), shifted = (int)case_value(c, AXIS_SHIFTED);
  if (shifted != SHIFT_ALL)
    return shifted == shift_of(role) && sortlab_about(role)->content != SORTLAB_HOLDS_COLUMN ? misalign : 0;
  return role < SORTLAB_FIRST_OUTPUT ? misalign
                                     : misalign * (3 + 2 * (int)(role - SORTLAB_FIRST_OUTPUT)) % 16;
}

static region role_region(const workspace *w, sortlab_role role, int misalign) {
  sortlab_array items = sortlab_describe(&w->problem, SORTLAB_TWO_OUTPUTS, role);
  if (items.width == 0)
    return (region){0};
  if (role < SORTLAB_FIRST_OUTPUT)
    items.count = w->draws[0].in.arrays[role].count;
  const size_t shift = (size_t)misalign * (size_t)sortlab_alignment(&w->problem, role, items.width);
  return region_new(w, (size_t)(items.count * items.width), shift);
}

workspace workspace_new(const device *on, input first, const test_case *c, bool is_generated,
                        size_t scratch_bytes, int replicas) {
  workspace w = {.on = on,
                 .origin = is_generated ? c : NULL,
                 .problem = first.problem,
                 .has_nan = input_has_nan(&first),
                 .replicas = replicas,
                 .draws = allocate_zeroed((size_t)replicas + 1, sizeof(drawn_input))};
  w.draws[0].in = first;
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    w.regions[role] = role_region(&w, role, shift_in_items(c, role));
  w.scratch = region_new(&w, scratch_bytes, 0);
  return w;
}

void workspace_free(workspace *w) {
  void (*release)(void *) = w->on->api->release;
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    release(w->regions[role].base);
  release(w->scratch.base);
  for (int which = 0; which <= w->replicas; ++which)
    workspace_forget(w, which);
  free(w->draws);
  map_free(&w->seen);
}

sortlab_buffers workspace_buffers(const workspace *w, sortlab_layout layout, size_t scratch_bytes,
                                  int replica) {
  sortlab_buffers buffers = {.size = sizeof buffers,
                             .scratch = scratch_bytes ? region_data(&w->scratch, replica) : NULL,
                             .scratch_bytes = scratch_bytes};
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    if (sortlab_describe(&w->problem, layout, role).width > 0)
      sortlab_set_buffer(&buffers, role, region_data(&w->regions[role], replica));
  return buffers;
}

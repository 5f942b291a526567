#include "check/image.h"

#include <stdlib.h>

static void add_span(image *im, const region *r, size_t begin, size_t end, const char *source,
                     span_meaning meaning) {
  if (begin == end)
    return;
  im->meanings = grow(im->meanings, (size_t)im->count, sizeof meaning);
  im->meanings[im->count] = meaning;
  APPEND(im->spans, im->count,
         (span){r->base + (size_t)meaning.replica * r->stride + begin, end - begin, source, im->t->poison});
}

// Poison all around the first `used` bytes of a buffer.
static void add_guards(image *im, const region *r, size_t used, size_t capacity, sortlab_role role,
                       int replica) {
  if (!r->base || im->t->space->on->info.bare)
    return;
  add_span(im, r, 0, r->front, NULL, (span_meaning){PART_BEFORE, role, replica});
  add_span(im, r, r->front + used, r->front + capacity + r->back, NULL,
           (span_meaning){PART_AFTER, role, replica});
}

// After a run, the scratch may hold anything, and so may the items of a variant that overwrites its input.
static void add_inputs_and_scratch(image *im, int replica, bool has_run) {
  const trial *t = im->t;
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role) {
    const region *r = &t->space->regions[role];
    if (!has_run || !(t->who->promises & SORTLAB_OVERWRITES_INPUT) ||
        sortlab_about(role)->content == SORTLAB_HOLDS_INTEGERS)
      add_span(im, r, r->front, r->front + r->bytes,
               workspace_draw(t->space, draw_of(t, replica))->pristine[role],
               (span_meaning){PART_INPUT, role, replica});
    add_guards(im, r, r->bytes, r->bytes, role, replica);
  }
  add_guards(im, &t->space->scratch, has_run || t->keeps_scratch ? t->scratch_bytes : 0, t->scratch_bytes,
             SORTLAB_ROLE_COUNT, replica);
}

image image_before(const trial *t, bool zero_count) {
  image im = {t};
  for (int replica = 0; replica < t->replicas; ++replica) {
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
      const region *r = &t->space->regions[role];
      if (role == SORTLAB_SELECTED_COUNT && zero_count && r->bytes > 0) {
        add_span(&im, r, r->front, r->front + r->bytes, NULL, (span_meaning){PART_RESULT, role, replica});
        im.spans[im.count - 1].fill = 0;
      } else {
        add_guards(&im, r, 0, r->bytes, role, replica);
      }
    }
    add_inputs_and_scratch(&im, replica, false);
  }
  return im;
}

image image_of_surroundings(const trial *t) {
  image im = {t};
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
    const region *r = &t->space->regions[role];
    add_guards(&im, r, r->bytes, r->bytes, role, 0);
  }
  add_inputs_and_scratch(&im, 0, true);
  return im;
}

const region *result_region(const trial *t, sortlab_role role) {
  if (role == SORTLAB_KEYS_OUT && t->result.notes & SORTLAB_KEYS_IN_INPUT)
    return &t->space->regions[SORTLAB_KEYS_IN];
  if (role == SORTLAB_VALUES_OUT && t->result.notes & SORTLAB_VALUES_IN_INPUT)
    return &t->space->regions[SORTLAB_VALUES_IN];
  return &t->space->regions[role];
}

static void add_outputs(image *im, int replica, bool with_items) {
  const trial *t = im->t;
  const expectation *e = workspace_expectation(t->space, draw_of(t, replica), t->who->variant);
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
    const region *own = &t->space->regions[role], *holder = result_region(t, role);
    const size_t width = e->on_device[role] ? (size_t)e->host.arrays[role].width : 0;
    const size_t bytes = width * (size_t)e->host.arrays[role].count;
    const size_t begin = width * (size_t)e->host.unwritten_front,
                 end = bytes - width * (size_t)e->host.unwritten_back;
    const bool is_undefined = role == SORTLAB_KEYS_OUT && t->who->promises & SORTLAB_INDICES_ONLY;
    if (begin < end && !is_undefined && (with_items || role > SORTLAB_VALUES_OUT))
      add_span(im, holder, holder->front + begin, holder->front + end, e->on_device[role] + begin,
               (span_meaning){PART_RESULT, role, replica});
    if (!t->space->on->info.bare) {
      const span_meaning outside = {PART_OUTSIDE, role, replica};
      add_span(im, own, own->front, own->front + begin, NULL, outside);
      add_span(im, own, own->front + end, own->front + bytes, NULL, outside);
    }
    add_guards(im, own, bytes, own->bytes, role, replica);
  }
}

image image_after(const trial *t, bool with_items) {
  image im = {t};
  for (int replica = 0; replica < t->replicas; ++replica) {
    add_outputs(&im, replica, with_items);
    add_inputs_and_scratch(&im, replica, true);
  }
  return im;
}

void image_write(image im) {
  im.t->space->on->api->write_spans(im.spans, im.count);
  free(im.spans);
  free(im.meanings);
}

difference image_check(image im) {
  const mismatch first = im.t->space->on->api->check_spans(im.spans, im.count);
  const difference found =
      first.found ? (difference){true, im.meanings[first.span], first.offset} : (difference){0};
  free(im.spans);
  free(im.meanings);
  return found;
}

#include "check/image.h"

static void add_span(image *im, const region *r, size_t begin, size_t end, const char *source, part p,
                     sortlab_role role) {
  if (begin == end)
    return;
  im->meanings[im->count].part = p;
  im->meanings[im->count].role = role;
  im->spans[im->count++] = (span){.at = r->base + (size_t)im->first_replica * r->stride + begin,
                                  .bytes = end - begin,
                                  .stride = DRAWS * r->stride,
                                  .source = source,
                                  .fill = im->t->poison};
}

// Poison all around the first `used` bytes of a buffer.
static void add_guards(image *im, const region *r, size_t used, size_t capacity, sortlab_role role) {
  if (!r->base || im->t->space->on->info.bare)
    return;
  add_span(im, r, 0, r->front, NULL, PART_BEFORE, role);
  add_span(im, r, r->front + used, r->front + capacity + r->back, NULL, PART_AFTER, role);
}

static void add_input(image *im, sortlab_role role, bool with_contents) {
  workspace *w = im->t->space;
  const region *r = &w->regions[role];
  if (with_contents)
    add_span(im, r, r->front, r->front + r->bytes, workspace_draw(w, im->draw)->pristine[role], PART_INPUT,
             role);
  add_guards(im, r, r->bytes, r->bytes, role);
}

image image_before(const trial *t, int first_replica, bool zero_count) {
  image im = {t, first_replica, draw_of(t, first_replica)};
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role) {
    const region *r = &t->space->regions[role];
    if (role < SORTLAB_FIRST_OUTPUT) {
      add_input(&im, role, true);
    } else if (role == SORTLAB_SELECTED_COUNT && zero_count && r->base) {
      add_span(&im, r, r->front, r->front + r->bytes, NULL, PART_RESULT, role);
      im.spans[im.count - 1].fill = 0;
    } else {
      add_guards(&im, r, 0, r->bytes, role);
    }
  }
  add_guards(&im, &t->space->scratch, 0, t->scratch_bytes, SORTLAB_ROLE_COUNT);
  return im;
}

const region *result_region(const trial *t, sortlab_role role) {
  if (role == SORTLAB_KEYS_OUT && t->result.notes & SORTLAB_KEYS_IN_INPUT)
    return &t->space->regions[SORTLAB_KEYS_IN];
  if (role == SORTLAB_VALUES_OUT && t->result.notes & SORTLAB_VALUES_IN_INPUT)
    return &t->space->regions[SORTLAB_VALUES_IN];
  return &t->space->regions[role];
}

image image_after(const trial *t, int first_replica, const expectation *e, bool with_items) {
  const bool overwrites = t->who->promises & SORTLAB_OVERWRITES_INPUT;
  image im = {t, first_replica, draw_of(t, first_replica)};
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
    const region *own = &t->space->regions[role], *holder = result_region(t, role);
    const size_t width = e->on_device[role] ? (size_t)e->host.arrays[role].width : 0;
    const size_t bytes = width * (size_t)e->host.arrays[role].count;
    const size_t begin = width * (size_t)e->host.unwritten_front,
                 end = bytes - width * (size_t)e->host.unwritten_back;
    const char *right = t->accepted[im.draw][role] ? t->accepted[im.draw][role] : e->on_device[role];
    if (begin < end && (with_items || role > SORTLAB_VALUES_OUT))
      add_span(&im, holder, holder->front + begin, holder->front + end, right + begin, PART_RESULT, role);
    if (!t->space->on->info.bare) {
      add_span(&im, own, own->front, own->front + begin, NULL, PART_OUTSIDE, role);
      add_span(&im, own, own->front + end, own->front + bytes, NULL, PART_OUTSIDE, role);
    }
    add_guards(&im, own, bytes, own->bytes, role);
  }
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    add_input(&im, role, !overwrites || sortlab_about(role)->content == SORTLAB_HOLDS_INTEGERS);
  add_guards(&im, &t->space->scratch, t->scratch_bytes, t->scratch_bytes, SORTLAB_ROLE_COUNT);
  return im;
}

static int replicas_of(const image *im) { return (im->t->replicas - im->first_replica + 1) / DRAWS; }

void image_write(const image *im) {
  if (im->count > 0)
    im->t->space->on->api->write_spans(im->spans, im->count, replicas_of(im));
}

mismatch image_check(const image *im) {
  if (im->count == 0)
    return (mismatch){0};
  mismatch found = im->t->space->on->api->check_spans(im->spans, im->count, replicas_of(im));
  found.replica = im->first_replica + DRAWS * found.replica;
  return found;
}

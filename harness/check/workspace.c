#include "check/workspace.h"

#include "inputs/second_input.h"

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
    return shifted == 1 + (int)role ? misalign : 0;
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

static char *upload(const device *on, array items) {
  char *copy = device_allocate(on, array_bytes(items));
  const size_t bytes = array_bytes(items), step = on->info.staging ? on->info.staging_bytes : bytes;
  for (size_t done = 0; done < bytes; done += step) {
    const size_t piece = bytes - done < step ? bytes - done : step;
    const void *from = (const char *)items.data + done;
    if (on->info.staging) { // all cores fill it, where the driver would use one
      copy_bytes(on->info.staging, from, piece);
      from = on->info.staging;
    }
    on->api->transfer(copy + done, from, piece);
  }
  return copy;
}

workspace workspace_new(const device *on, input first, const test_case *c, bool is_generated,
                        size_t scratch_bytes, int replicas) {
  workspace w = {.on = on,
                 .origin = is_generated ? c : NULL,
                 .problem = first.problem,
                 .has_nan = input_has_nan(&first),
                 .replicas = replicas,
                 .draws = {{.in = first}}};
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
  for (drawn_input *d = w->draws; d < w->draws + DRAWS; ++d) {
    for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
      release(d->pristine[role]);
    for (expectation *e = d->expectations; e < d->expectations + d->expectation_count; ++e) {
      for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
        release(e->on_device[role]);
      answer_free(&e->host);
    }
    input_free(&d->in);
  }
}

drawn_input *workspace_draw(workspace *w, int which) {
  drawn_input *d = &w->draws[which];
  if (d->is_ready)
    return d;
  if (which > 0)
    d->in = input_second(&w->draws[0].in, w->origin);
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    if (d->in.arrays[role].width > 0)
      d->pristine[role] = upload(w->on, d->in.arrays[role]);
  d->is_ready = true;
  return d;
}

const expectation *workspace_expectation(workspace *w, int which, const sortlab_variant *variant) {
  const operation *op = OPERATIONS[w->problem.op];
  const answer_form form = {w->has_nan ? variant->float_order : SORTLAB_NANS_LAST,
                            op->has_layouts ? variant->layout : SORTLAB_TWO_OUTPUTS};
  drawn_input *d = workspace_draw(w, which);
  const expectation *same_order = NULL;
  expectation *e = d->expectations;
  for (; e < d->expectations + d->expectation_count; ++e)
    if (e->form.float_order == form.float_order) {
      if (e->form.layout == form.layout)
        return e;
      same_order = e;
    }
  d->expectation_count++;
  e->form = form;
  if (same_order && op->rearrange) {
    e->host = (answer){.order = same_order->host.order, .slots = same_order->host.slots};
    op->rearrange(&same_order->host, same_order->form.layout, form.layout, &e->host);
  } else if (d->in.derivation == ROWS_ROTATED) {
    e->host = answer_with_rows_rotated(&workspace_expectation(w, 0, variant)->host);
  } else if (d->in.derivation == MOVED_DOWN && op->solve_moved_down) {
    e->host = op->solve_moved_down(&w->draws[0].in, &workspace_expectation(w, 0, variant)->host);
  } else {
    e->host = answer_compute(&d->in, form);
  }
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
    if (w->regions[role].base && e->host.arrays[role].width > 0)
      e->on_device[role] = upload(w->on, e->host.arrays[role]);
  return e;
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

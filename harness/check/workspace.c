#include "check/workspace.h"

static region region_new(const workspace *w, size_t bytes, size_t shift) {
  const size_t guard = w->on->info.guard_bytes;
  region r = {.front = guard + shift, .bytes = bytes, .back = guard};
  const size_t used = r.front + bytes + r.back;
  r.stride = (used + 255) / 256 * 256;
  r.base = device_allocate(w->on, (size_t)(w->replicas - 1) * r.stride + used);
  return r;
}

static region array_region(const workspace *w, int64_t count, int width, int misalign) {
  const int alignment = width <= 16 && (width & (width - 1)) == 0 ? width : 4;
  return width ? region_new(w, (size_t)(count * width), (size_t)misalign * (size_t)alignment) : (region){0};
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

// The width of an item of an output that the problem asks for, or 0.
static int output_width(const sortlab_problem *p, output_role role) {
  const bool partition = p->op == SORTLAB_PARTITION;
  const bool keys = role == OUT_KEYS || role == OUT_REJECTED_KEYS, rejected = role >= OUT_REJECTED_KEYS;
  if (role == OUT_SELECTED_COUNT)
    return partition ? sizeof(int64_t) : 0;
  if ((rejected && !partition) || p->discard == (keys ? SORTLAB_DISCARD_KEYS : SORTLAB_DISCARD_VALUES) ||
      p->discard == (rejected ? SORTLAB_DISCARD_REJECTED : SORTLAB_DISCARD_SELECTED))
    return 0;
  return keys ? sortlab_key_bytes(p->key) : sortlab_value_bytes(p);
}

workspace workspace_new(const device *on, const input *in, size_t scratch_bytes, int replicas, int misalign) {
  workspace w = {.on = on, .in = in, .has_nan = input_has_nan(in), .replicas = replicas};
  for (input_role role = 0; role < INPUT_COUNT; ++role) {
    const array items = in->arrays[role];
    w.inputs[role] = array_region(&w, items.count, items.width, misalign);
    if (items.width > 0)
      w.pristine[role] = upload(on, items);
  }
  // Outputs are shifted by another amount, so that nobody can count on them lining up with the inputs.
  for (output_role role = 0; role < OUTPUT_COUNT; ++role)
    w.outputs[role] = array_region(&w, role == OUT_SELECTED_COUNT ? 1 : sortlab_items(&in->problem),
                                   output_width(&in->problem, role), misalign * (3 + 2 * (int)role) % 16);
  w.scratch = region_new(&w, scratch_bytes, 0);
  return w;
}

void workspace_free(workspace *w) {
  void (*release)(void *) = w->on->api->release;
  for (input_role role = 0; role < INPUT_COUNT; ++role) {
    release(w->pristine[role]);
    release(w->inputs[role].base);
  }
  for (output_role role = 0; role < OUTPUT_COUNT; ++role)
    release(w->outputs[role].base);
  release(w->scratch.base);
  for (expectation *e = w->expectations; e < w->expectations + w->expectation_count; ++e) {
    for (output_role role = 0; role < OUTPUT_COUNT; ++role)
      release(e->on_device[role]);
    answer_free(&e->host);
  }
}

const expectation *workspace_expectation(workspace *w, const sortlab_variant *variant) {
  const answer_form form = {w->has_nan && variant->float_order == SORTLAB_NANS_BY_BITS, variant->layout};
  expectation *e = w->expectations;
  for (; e < w->expectations + w->expectation_count; ++e)
    if (e->form.nans_by_bits == form.nans_by_bits && e->form.layout == form.layout)
      return e;
  w->expectation_count++;
  const expectation *first = w->expectations;
  const bool only_the_layout_differs = e != first && first->form.nans_by_bits == form.nans_by_bits;
  *e = (expectation){form, only_the_layout_differs
                               ? answer_rearranged(&first->host, first->form.layout, form.layout)
                               : answer_compute(w->in, form)};
  for (output_role role = 0; role < OUTPUT_COUNT; ++role)
    if (w->outputs[role].base && e->host.arrays[role].width > 0)
      e->on_device[role] = upload(w->on, e->host.arrays[role]);
  return e;
}

sortlab_buffers workspace_buffers(const workspace *w, sortlab_layout layout, size_t scratch_bytes,
                                  int replica) {
  void *in[INPUT_COUNT], *out[OUTPUT_COUNT];
  for (input_role role = 0; role < INPUT_COUNT; ++role)
    in[role] = region_data(&w->inputs[role], replica);
  for (output_role role = 0; role < OUTPUT_COUNT; ++role) {
    const bool used = role == OUT_SELECTED_COUNT || layout == SORTLAB_TWO_OUTPUTS ||
                      (layout == SORTLAB_REVERSED_REAR && role <= OUT_VALUES);
    out[role] = used ? region_data(&w->outputs[role], replica) : NULL;
  }
  return (sortlab_buffers){.size = sizeof(sortlab_buffers),
                           .keys_in = in[IN_KEYS],
                           .values_in = in[IN_VALUES],
                           .right_keys = in[IN_RIGHT_KEYS],
                           .right_values = in[IN_RIGHT_VALUES],
                           .flags = in[IN_FLAGS],
                           .table = in[IN_TABLE],
                           .keys_out = out[OUT_KEYS],
                           .values_out = out[OUT_VALUES],
                           .rejected_keys = out[OUT_REJECTED_KEYS],
                           .rejected_values = out[OUT_REJECTED_VALUES],
                           .selected_count = out[OUT_SELECTED_COUNT],
                           .scratch = scratch_bytes ? region_data(&w->scratch, replica) : NULL,
                           .scratch_bytes = scratch_bytes};
}

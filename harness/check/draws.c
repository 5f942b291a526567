// The inputs of a workspace and their answers, on the host and on the device: making them, and renewing them.
#include "check/workspace.h"
#include "inputs/other_input.h"

#include <stdlib.h>
#include <string.h>

enum {
  // Solving a new input takes most of a large case's time, so above these sizes an input is edited instead.
  RENEWED_BY_DRAWING_UP_TO = 1 << 16,
  SECOND_DRAWN_UP_TO = (1 << 22) - 1,
  SHIFTED_ABOVE = 1 << 12 // items
};

// Copies those items of an array that lie in a range to the same places on the device.
static void upload_range(const device *on, char *to, array items, item_range range) {
  const size_t end = (size_t)((range.end < items.count ? range.end : items.count) * items.width);
  const size_t step = on->info.staging ? on->info.staging_bytes : end;
  for (size_t done = range.begin > 0 ? (size_t)(range.begin * items.width) : 0; range.end > 0 && done < end;
       done += step) {
    const size_t piece = end - done < step ? end - done : step;
    const void *from = (const char *)items.data + done;
    if (on->info.staging) { // all cores fill it, where the driver would use one
      copy_bytes(on->info.staging, from, piece);
      from = on->info.staging;
    }
    on->api->transfer(to + done, from, piece);
  }
}

// From the host, or from `twin` on the device if there is one.
static char *upload(const device *on, array items, const char *twin) {
  char *copy = device_allocate(on, array_bytes(items));
  if (twin)
    on->api->transfer(copy, twin, array_bytes(items));
  else
    upload_range(on, copy, items, (item_range){0, items.count});
  return copy;
}

static void upload_input(const workspace *w, drawn_input *d, const drawn_input *twin) {
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    if (d->in.arrays[role].width > 0)
      d->pristine[role] = upload(w->on, d->in.arrays[role], twin ? twin->pristine[role] : NULL);
  d->is_ready = true;
}

static void upload_answer(const workspace *w, expectation *e, const expectation *twin) {
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
    if (w->regions[role].base && e->host.arrays[role].width > 0)
      e->on_device[role] = upload(w->on, e->host.arrays[role], twin ? twin->on_device[role] : NULL);
}

static void copy_first_draw(const workspace *w, drawn_input *d) {
  const drawn_input *first = &w->draws[0];
  *d = (drawn_input){.in = input_copy(&first->in), .expectation_count = first->expectation_count};
  upload_input(w, d, first);
  for (int i = 0; i < d->expectation_count; ++i) {
    d->expectations[i] =
        (expectation){first->expectations[i].form, answer_copy(&first->expectations[i].host, &d->in)};
    upload_answer(w, &d->expectations[i], &first->expectations[i]);
  }
}

static item_range joined(item_range a, item_range b) {
  return (item_range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

// The same for many ranges, which count from `start` items before the array. A transfer costs as much as
// thousands of bytes, so ranges that lie close go as one, and short ones are scattered by a kernel.
static void upload_ranges(const device *on, char *to, array items, const item_range *ranges, int64_t count,
                          int64_t start) {
  enum { CLOSE_BYTES = 2048, SHORT_BYTES = 1 << 16 };
  item_range all = {INT64_MAX, 0};
  for (int64_t i = 0; i < count; ++i)
    all = ranges[i].end > 0 ? joined(all, ranges[i]) : all;
  if (all.end == 0)
    return;
  if ((all.end - all.begin) * items.width <= count * CLOSE_BYTES) {
    upload_range(on, to, items, (item_range){all.begin - start, all.end - start});
    return;
  }
  span *short_ones = NULL;
  int short_count = 0;
  size_t staged = 0;
  for (const item_range *range = ranges; range < ranges + count; ++range) {
    const item_range own = {range->begin - start, range->end - start};
    const size_t bytes = (size_t)((own.end - own.begin) * items.width);
    if (bytes > 0 && own.begin >= 0 && own.end <= items.count && bytes <= SHORT_BYTES &&
        staged + bytes < on->info.staging_bytes) {
      APPEND(short_ones, short_count,
             (span){to + own.begin * items.width, bytes, array_at(items, own.begin)});
      staged += bytes;
    } else {
      upload_range(on, to, items, own);
    }
  }
  char *next = on->info.staging;
  for (span *s = short_ones; s < short_ones + short_count; next += s++->bytes)
    s->source = memcpy(next, s->source, s->bytes);
  if (short_count > 0) {
    on->api->write_spans(short_ones, short_count);
    on->api->drain();
  }
  free(short_ones);
}

// An edited item may pass most of a long row. Shifting the others on the device is quicker than uploading
// them.
static void shift_on_device(const device *on, const expectation *e, item_range changed, key_edit edit) {
  const bool has_risen = ref_compare(&e->host.order, edit.keys.data, edit_new_key(edit)) < 0;
  const int64_t edited = has_risen ? changed.end - 1 : changed.begin;
  for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role)
    if (e->on_device[role]) {
      const size_t width = (size_t)e->host.arrays[role].width;
      const size_t bytes = (size_t)(changed.end - changed.begin - 1) * width;
      char *first = e->on_device[role] + (size_t)changed.begin * width, *held = device_allocate(on, bytes);
      on->api->transfer(held, has_risen ? first + width : first, bytes);
      on->api->transfer(has_risen ? first : first + width, held, bytes);
      on->api->release(held);
      upload_range(on, e->on_device[role], e->host.arrays[role], (item_range){edited, edited + 1});
    }
}

// Edits every long row, or else the next stretch of short ones. If that fails, the draw is no longer usable.
static bool edit_draw(const workspace *w, drawn_input *d) {
  const int64_t ranges = sortlab_ranges(&w->problem), most = sortlab_items(&w->problem) / ITEMS_FOR_EACH_EDIT;
  const int64_t count = most < ranges ? most : ranges, first = d->edits++ % (ranges / count) * count;
  // What each edit changes in the input, and then in each answer.
  item_range *changes = allocate_zeroed((size_t)((1 + d->expectation_count) * count), sizeof(item_range));
  bool is_followed = true, is_edited = false;
#pragma omp parallel for reduction(& : is_followed) reduction(| : is_edited) if (count > 1)
  for (int64_t i = 0; i < count; ++i) {
    const key_edit edit = choose_edit(&d->in, first + i);
    if (edit.keys.count == 0)
      continue;
    is_edited = true;
    changes[i] = (item_range){edit.item, edit.item + 1};
    for (int form = 0; form < d->expectation_count; ++form) {
      expectation *e = &d->expectations[form];
      const item_range changed =
          OPERATIONS[w->problem.op]->follow_edit(&d->in, edit, e->form.layout, &e->host);
      is_followed &= changed.end > 0;
      if (count == 1 && changed.end - changed.begin > SHIFTED_ABOVE)
        shift_on_device(w->on, e, changed, edit);
      else
        changes[(1 + form) * count + i] = changed;
    }
    memcpy(edit.keys.data, edit_new_key(edit), (size_t)edit.keys.width);
  }
  if (is_followed)
    upload_ranges(w->on, d->pristine[edited_role(&d->in)], d->in.arrays[edited_role(&d->in)], changes, count,
                  0);
  for (int form = 0; is_followed && form < d->expectation_count; ++form)
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_SELECTED_COUNT; ++role) {
      const expectation *e = &d->expectations[form];
      if (e->on_device[role])
        upload_ranges(w->on, e->on_device[role], e->host.arrays[role], changes + (1 + form) * count, count,
                      answer_start_of(&e->host, role));
    }
  free(changes);
  return is_followed && is_edited;
}

// The same by the operation's own means, which may consult an answer. What changed is not known here, so
// everything is uploaded again.
static bool vary_draw(const workspace *w, drawn_input *d) {
  answer *answers[ANSWER_FORMS];
  for (int i = 0; i < d->expectation_count; ++i)
    answers[i] = &d->expectations[i].host;
  if (d->expectation_count == 0 ||
      !OPERATIONS[w->problem.op]->vary(&d->in, (uint64_t)++d->edits + MOST_EDITS * (uint64_t)w->seen.count,
                                       answers, d->expectation_count))
    return false;
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    upload_range(w->on, d->pristine[role], d->in.arrays[role], (item_range){0, d->in.arrays[role].count});
  for (expectation *e = d->expectations; e < d->expectations + d->expectation_count; ++e)
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
      upload_range(w->on, e->on_device[role], e->host.arrays[role],
                   (item_range){0, e->host.arrays[role].count});
  return true;
}

static bool is_edited_above(const workspace *w, int64_t items) {
  const operation *op = OPERATIONS[w->problem.op];
  return (op->follow_edit || op->vary) && sortlab_items(&w->problem) > items &&
         !sortlab_is_empty(&w->problem);
}

void workspace_forget(workspace *w, int which) {
  drawn_input *d = &w->draws[which];
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    w->on->api->release(d->pristine[role]);
  for (expectation *e = d->expectations; e < d->expectations + d->expectation_count; ++e) {
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
      w->on->api->release(e->on_device[role]);
    answer_free(&e->host);
  }
  input_free(&d->in);
  *d = (drawn_input){0};
}

static void draw_anew(workspace *w, int which) {
  workspace_forget(w, which);
  w->draws[which].in = input_other(&w->draws[0].in, w->origin, &w->seen);
  upload_input(w, &w->draws[which], NULL);
}

drawn_input *workspace_draw(workspace *w, int which) {
  drawn_input *d = &w->draws[which];
  if (d->is_ready)
    return d;
  if (which == 0) {
    upload_input(w, d, NULL);
  } else if (which == 1 && is_edited_above(w, SECOND_DRAWN_UP_TO)) {
    copy_first_draw(w, d);
    workspace_renew(w, which);
  } else {
    draw_anew(w, which);
  }
  return d;
}

void workspace_start_timing(workspace *w) {
  static map timed;
  if (!w->origin)
    return;
  test_case in_any_mode = *w->origin;
  in_any_mode.at[AXIS_MODE] = 0;
  if (++*map_at(&timed, case_digest(0, &in_any_mode)) > 1)
    draw_anew(w, 1);
}

void workspace_renew(workspace *w, int which) {
  drawn_input *d = &w->draws[which];
  if (!d->is_ready || d->edits == MOST_EDITS || !is_edited_above(w, RENEWED_BY_DRAWING_UP_TO) ||
      !(OPERATIONS[w->problem.op]->vary ? vary_draw(w, d) : edit_draw(w, d)))
    draw_anew(w, which);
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
  } else {
    e->host = answer_compute(&d->in, form);
  }
  upload_answer(w, e, NULL);
  return e;
}

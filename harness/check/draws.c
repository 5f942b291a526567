// The inputs of a workspace and their answers, on the host and on the device: making them, and renewing them.
#include "check/workspace.h"
#include "inputs/other_input.h"

#include <string.h>

enum {
  // Solving a new input takes most of a large case's time, so above these sizes an input is edited instead.
  RENEWED_BY_DRAWING_UP_TO = 1 << 16,
  SECOND_DRAWN_UP_TO = (1 << 22) - 1,
  // These two keep the edits too few to change the distribution.
  ITEMS_FOR_EACH_EDIT = 4096,
  MOST_EDITS = 64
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
#pragma omp declare reduction(join:item_range                                                                \
                              : omp_out = joined(omp_out, omp_in)) initializer(omp_priv = omp_orig)

// Edits every long row, or else the next stretch of short ones. If that fails, the draw is no longer usable.
static bool edit_draw(const workspace *w, drawn_input *d) {
  const int64_t ranges = sortlab_ranges(&w->problem), most = sortlab_items(&w->problem) / ITEMS_FOR_EACH_EDIT;
  const int64_t count = most < ranges ? most : ranges, first = d->edits++ % (ranges / count) * count;
  item_range in_input = {INT64_MAX, 0}, in_answers = in_input;
  bool is_followed = true;
#pragma omp parallel for reduction(join : in_input, in_answers) reduction(& : is_followed) if (count > 1)
  for (int64_t range = first; range < first + count; ++range) {
    const key_edit edit = choose_edit(&d->in, range);
    if (edit.keys.count == 0)
      continue;
    for (expectation *e = d->expectations; e < d->expectations + d->expectation_count; ++e) {
      const item_range changed =
          OPERATIONS[w->problem.op]->follow_edit(&d->in, edit, e->form.layout, &e->host);
      is_followed &= changed.end > 0;
      in_answers = joined(in_answers, changed);
    }
    memcpy(edit.keys.data, edit_new_key(edit), (size_t)edit.keys.width);
    in_input = joined(in_input, (item_range){edit.item, edit.item + 1});
  }
  if (!is_followed || in_input.end == 0)
    return false;
  upload_range(w->on, d->pristine[edited_role(&d->in)], d->in.arrays[edited_role(&d->in)], in_input);
  for (expectation *e = d->expectations; e < d->expectations + d->expectation_count; ++e)
    for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_SELECTED_COUNT; ++role) {
      const int64_t start = answer_start_of(&e->host, role);
      if (e->on_device[role])
        upload_range(w->on, e->on_device[role], e->host.arrays[role],
                     (item_range){in_answers.begin - start, in_answers.end - start});
    }
  return true;
}

static bool is_edited_above(const workspace *w, int64_t items) {
  return OPERATIONS[w->problem.op]->follow_edit && sortlab_items(&w->problem) > items &&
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
      !edit_draw(w, d))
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

#include "backends/calls.h"

static script_problem for_script(const sortlab_problem *p) {
  const bool is_selection = sortlab_describe(p, SORTLAB_TWO_OUTPUTS, SORTLAB_SELECTED_COUNT).width > 0;
  const bool by_flags = p->select_by == SORTLAB_BY_FLAGS;
  return (script_problem){p->op,
                          p->key,
                          p->value,
                          p->rows,
                          p->n,
                          p->descending,
                          p->left_n,
                          by_flags,
                          sortlab_is_segmented(p) ? p->segments : -1,
                          p->k,
                          p->unordered,
                          p->config,
                          is_selection && !by_flags && !p->unbounded ? p->threshold : NULL};
}

static bool script_supports(const script *peer, const sortlab_problem *p) {
  const script_problem seen = for_script(p);
  const bool converts = p->left_key || p->right_key || p->left_value || p->right_value;
  return p->key != SORTLAB_USER && p->column_count == 0 && !p->has_bit_range && !p->comparator &&
         !p->discard && !converts && peer->supports(peer->context, &seen);
}

bool call_supports(const registry_entry *entry, sortlab_problem problem) {
  const sortlab_variant *variant = entry->timed;
  if (variant->op != problem.op || (problem.features & ~variant->features) != 0)
    return false;
  if (variant->promises & SORTLAB_INDICES_ONLY && problem.value != SORTLAB_VALUE_INDEX &&
      problem.value != SORTLAB_VALUE_INDEX64)
    return false;
  problem.size = sizeof problem;
  return entry->script ? script_supports(entry->script, &problem) : variant->supports(&problem);
}

size_t call_scratch_bytes(const registry_entry *entry, sortlab_problem problem) {
  problem.size = sizeof problem;
  return entry->script ? 0 : entry->timed->scratch_bytes(&problem);
}

static sortlab_result write_filler(const device *on, const sortlab_problem *p,
                                   const sortlab_buffers *buffers) {
  const size_t slots = (size_t)sortlab_output_items(p);
  const span outputs[] = {
      {buffers->keys_out, slots * (size_t)sortlab_key_width(p), .fill = SORTLAB_FILLER_KEY_BYTE},
      {buffers->values_out, slots * (size_t)sortlab_value_bytes(p), .fill = SORTLAB_FILLER_VALUE_BYTE}};
  on->api->write_spans(outputs, buffers->values_out ? 2 : 1);
  return (sortlab_result){SORTLAB_OK, .path = "empty"};
}

// Answers empty and invalid calls, as make_variant does for a .cu variant.
static sortlab_result run_script(const device *on, const script *peer, const sortlab_problem *p,
                                 const sortlab_buffers *buffers, void *stream) {
  if (sortlab_is_empty(p)) {
    if (buffers->selected_count)
      on->api->write_spans(&(span){.at = (char *)buffers->selected_count, .bytes = sizeof(int64_t)}, 1);
    return (sortlab_result){SORTLAB_OK, .path = "empty"};
  }
  const sortlab_status status = sortlab_check_buffers(p, buffers, SORTLAB_TWO_OUTPUTS, 0);
  if (status != SORTLAB_OK)
    return (sortlab_result){status, .path = "none"};
  if (p->n == 0)
    return write_filler(on, p, buffers);
  script_array arrays[SORTLAB_ROLE_COUNT];
  int count = 0;
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role) {
    const sortlab_array items = sortlab_describe(p, SORTLAB_TWO_OUTPUTS, role);
    if (items.width > 0)
      arrays[count++] = (script_array){.field = sortlab_about(role)->field,
                                       .at = sortlab_get_buffer(buffers, role),
                                       .count = items.count,
                                       .rows = sortlab_rows_of(p, role),
                                       .key = items.key};
  }
  const script_problem seen = for_script(p);
  const char *path = NULL, *raised = peer->run(peer->context, &seen, arrays, count, stream, &path);
  return (sortlab_result){raised ? SORTLAB_LAUNCH_FAILED : SORTLAB_OK, .path = raised ? raised : path};
}

sortlab_result call_run(const device *on, const registry_entry *entry, const sortlab_variant *build,
                        sortlab_problem problem, sortlab_buffers buffers, void *stream) {
  problem.size = sizeof problem;
  buffers.size = sizeof buffers;
  return entry->script ? run_script(on, entry->script, &problem, &buffers, stream)
                       : build->run(&problem, &buffers, stream);
}

const char *call_collect(const registry_entry *entry) {
  return entry->script ? entry->script->collect(entry->script->context) : NULL;
}

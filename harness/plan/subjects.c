#include "plan/subjects.h"

#include "base/home.h"
#include "base/memory.h"
#include "case/operation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_named(const sortlab_variant *variant, const char *request) {
  const size_t length = strcspn(request, "@");
  return strlen(variant->name) == length && strncasecmp(variant->name, request, length) == 0;
}

static bool sweep_has_op(const sweep *s, sortlab_op op) {
  const value_list *ops = &s->axes[AXIS_OP];
  for (int i = 0; i < ops->count; ++i)
    if (ops->values[i] == op)
      return true;
  return ops->count == 0;
}

static const registry_entry *variants_for(const sweep *s, const backend *api) {
  static const registry_entry none;
  return !sweep_has_user_key(s) ? api->variants : api->user_key_variants ? api->user_key_variants : &none;
}

void infer_op(sweep *s, const backend *api) {
  if (s->axes[AXIS_OP].count > 0)
    return;
  unsigned common = 0;
  for (int op = 0; OPERATIONS[op]; ++op)
    common |= (unsigned)(OPERATIONS[op]->takes_table || !s->data.options.order_by) << op;
  for (int i = 0; i < s->variant_count; ++i) {
    unsigned ops = 0;
    for (const registry_entry *entry = variants_for(s, api); entry->timed; ++entry)
      if (is_named(entry->timed, s->variants[i].name))
        ops |= 1U << entry->timed->op;
    common &= ops ? ops : ~0U;
  }
  if (common == 0)
    fail_at(s->where, "these variants serve different operations; name them with --op");
  APPEND(s->axes[AXIS_OP].values, s->axes[AXIS_OP].count, __builtin_ctz(common));
}

static void add_subject(subject_list *list, const registry_entry *entry, int config, bool is_baseline) {
  for (subject *known = list->subjects; known < list->subjects + list->count; ++known)
    if (known->variant == entry->timed && known->config == config) {
      known->is_baseline |= is_baseline;
      return;
    }
  const sortlab_config *chosen = config ? &entry->timed->configs[config - 1] : NULL;
  subject fresh = {.entry = *entry,
                   .variant = entry->timed,
                   .config = config,
                   .promises = entry->timed->promises | (chosen ? chosen->promises : 0),
                   .is_baseline = is_baseline};
  snprintf(fresh.label, sizeof fresh.label, "%s%s%s", entry->timed->name, chosen ? "@" : "",
           chosen ? chosen->name : "");
  APPEND(list->subjects, list->count, fresh);
}

static void add_configs(subject_list *list, const registry_entry *entry, variant_request request,
                        bool every_config, bool is_baseline) {
  const char *at = strchr(request.name, '@');
  const sortlab_config *configs = entry->timed->configs;
  const char **names = NULL;
  int count = 0;
  APPEND(names, count, "all");
  for (int i = 0; configs && configs[i].name; ++i)
    APPEND(names, count, configs[i].name);
  APPEND(names, count, NULL);
  const int found = at ? find_name(names, at + 1) : 0;
  if (found < 0 && list->has_user_key && request.where.file) { // an experiment's tiles are those for numbers
    note("%s is not built for this key, so %s runs with its own tile", request.name, entry->timed->name);
    add_subject(list, entry, 0, is_baseline);
    free(names);
    return;
  }
  if (found < 0)
    fail_unknown(request.where, formatted("config of %s", entry->timed->name), at + 1, names);
  if (is_baseline && at && found == 0)
    fail_at(request.where, "--baseline takes one variant, not '%s'", request.name);

  if (found > 0 || !at || !names[1])
    add_subject(list, entry, found, is_baseline);
  for (int config = 1; found == 0 && (at || every_config) && names[config]; ++config)
    add_subject(list, entry, config, false);
  free(names);
}

static _Noreturn void fail_unknown_variant(const sweep *s, const backend *api, variant_request request) {
  const char **names = NULL;
  int count = 0;
  for (const registry_entry *entry = variants_for(s, api); entry->timed; ++entry) {
    const sortlab_variant *variant = entry->timed;
    if (is_named(variant, request.name))
      fail_at(request.where, "variant '%s' needs --op %s", variant->name, axis_name(AXIS_OP, variant->op));
    if (sweep_has_op(s, variant->op))
      APPEND(names, count, variant->name);
  }
  for (int i = 0; api->absent_variants[i]; ++i)
    APPEND(names, count, api->absent_variants[i]);
  for (const unbuilt_variant *v = api->unbuilt_variants; v && v->name; ++v)
    APPEND(names, count, v->name);
  APPEND(names, count, NULL);
  fail_unknown(request.where, "variant", request.name, names);
}

static _Noreturn void build_named_variants(const sweep *s, const backend *api,
                                           const unbuilt_variant *lacking) {
  text names = {0};
  text_add(&names, "%s", s->variant_count > 0 ? lacking->name : "all");
  for (int i = 0; i < s->variant_count; ++i)
    text_add(&names, ",%s", s->variants[i].name);
  note("the %s variant '%s' is not built yet, so make will build it", lacking->op, lacking->name);
  finish_build_and_restart(api->name, names.chars);
}

static bool is_for_other_keys(const sweep *s, const backend *api, const char *name) {
  for (const registry_entry *entry = api->user_key_variants; entry && entry->timed; ++entry)
    if (is_named(entry->timed, name))
      return !sweep_has_user_key(s) && !backend_knows(api, name);
  return sweep_has_user_key(s) && backend_knows(api, name);
}

static void add_request(subject_list *list, const sweep *s, const backend *api, variant_request request,
                        bool every_config, bool is_baseline) {
  char *name = formatted("%.*s", (int)strcspn(request.name, "@"), request.name);
  const bool everything = !is_baseline && strcasecmp(name, "all") == 0;
  bool found = everything;
  for (const registry_entry *entry = variants_for(s, api); entry->timed; ++entry)
    if (sweep_has_op(s, entry->timed->op) && (everything || is_named(entry->timed, name))) {
      add_configs(list, entry, request, every_config, is_baseline);
      found = true;
    }
  for (const unbuilt_variant *v = api->unbuilt_variants; v && v->name && !list->has_user_key; ++v) {
    const bool is_wanted = everything || strcasecmp(v->name, name) == 0;
    if (is_wanted && (!found || sweep_has_op(s, (sortlab_op)find_name(OPERATION_NAMES, v->op))))
      build_named_variants(s, api, v);
  }
  if (!found && find_name(api->absent_variants, name) < 0 && !is_for_other_keys(s, api, name))
    fail_unknown_variant(s, api, request);
  if (!found)
    text_add(&list->absent, "%s%s", list->absent.length ? ", " : "", request.name);
  free(name);
}

subject_list choose_subjects(const sweep *s, const backend *api, bool every_config) {
  subject_list list = {.has_user_key = sweep_has_user_key(s)};
  if (s->variant_count == 0)
    add_request(&list, s, api, (variant_request){"all", s->where}, every_config, false);
  for (int i = 0; i < s->variant_count; ++i)
    add_request(&list, s, api, s->variants[i], every_config, false);
  if (s->baseline.name)
    add_request(&list, s, api, s->baseline, false, true);
  return list;
}

const char *why_absent(const subject_list *list, const device *on) {
  return list->has_user_key
             ? "this build lacks for the user's key; `make KEY=FILE` builds each variant that promises "
               "SORTLAB_ANY_KEY, and CUB's peers need the cuda or ptx backend"
         : on->api->user_key_variants ? "this backend cannot run, or has only for --key user"
                                      : device_why_absent(on);
}

void subjects_free(subject_list *list) {
  free(list->subjects);
  text_free(&list->absent);
}

void join_variants(sweep *sweeps, int count, const sweep *joining, const backend *api) {
  for (const variant_request *request = joining->variants;
       request < joining->variants + joining->variant_count; ++request) {
    sweep alone = {.variants = (variant_request *)request, .variant_count = 1};
    alone.axes[AXIS_KEY] =
        user_key ? (value_list){.values = &(int64_t){SORTLAB_USER}, .count = 1} : (value_list){0};
    subject_list found = choose_subjects(&alone, api, false);
    bool joined = false;
    for (sweep *s = sweeps; s < sweeps + count; ++s) {
      infer_op(s, api);
      bool fits = found.count == 0; // the plan says that an absent one is left out
      for (int i = 0; i < found.count; ++i)
        fits |= sweep_has_op(s, found.subjects[i].variant->op);
      if (fits && s->variant_count > 0)
        sweep_set(s, "variant", request->name, request->where);
      joined |= fits;
    }
    if (!joined && found.count > 0)
      fail("'%s' cannot join: no sweep of this experiment has --op %s", request->name,
           axis_name(AXIS_OP, found.subjects[0].variant->op));
    subjects_free(&found);
  }
}

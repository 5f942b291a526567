#include "cli/request.h"
#include "experiment/experiment.h"

#include <stdio.h>
#include <stdlib.h>

static void print_variant(const sortlab_variant *v) {
  static const char *const float_orders[] = {"NaNs above +inf", "NaNs by their bits", "no order for NaNs",
                                             "NaNs last in both directions"};
  static const char *const layouts[] = {", two outputs", ", rejected reversed at the rear", ", in place"};
  const uint32_t has = v->promises;
  printf("\n%s (%s%s): %s\n", v->name, axis_name(AXIS_OP, v->op), has & SORTLAB_PEER ? ", peer" : "",
         v->summary);
  printf("  serves    %s\n", v->serves);
  printf("  declares  %s%s, %s, %s, %s, %s%s%s%s%s\n", has & SORTLAB_STABLE ? "stable" : "unstable",
         has & SORTLAB_UNORDERED ? ", unordered" : "", float_orders[v->float_order],
         has & SORTLAB_OVERWRITES_INPUT ? "overwrites its input" : "const input",
         !(has & SORTLAB_CAPTURABLE)       ? "not capturable"
         : has & SORTLAB_WAITS_FOR_STRINGS ? "capturable without strings"
                                           : "capturable",
         has & SORTLAB_COMPARES ? "compares keys" : "no comparator",
         has & SORTLAB_ORDERED_BLOCKS ? ", needs blocks to start in order" : "",
         has & SORTLAB_CHECKS_INPUT ? ", reports bad input" : "",
         has & SORTLAB_ANY_KEY ? ", takes a user's key" : "",
         OPERATIONS[v->op]->has_layouts ? layouts[v->layout] : "");
  if (!v->configs)
    return;
  printf("  configs  ");
  for (const sortlab_config *config = v->configs; config->name; ++config)
    printf(" %s%s", config->name, config->promises & ~has & SORTLAB_STABLE ? " (stable)" : "");
  putchar('\n');
}

// For the build: a line for each sweep, with its operations or "-", and then its variants.
static int list_sweeps(const char *name) {
  experiment e = experiment_load(name);
  for (const sweep *s = e.sweeps; s < e.sweeps + e.sweep_count; ++s) {
    const value_list *ops = &s->axes[AXIS_OP];
    for (int i = 0; i < ops->count; ++i)
      printf("%s%s", i ? "," : "", axis_name(AXIS_OP, ops->values[i]));
    printf("%s %s", ops->count ? "" : "-", s->variant_count ? "" : "all");
    for (int i = 0; i < s->variant_count; ++i)
      printf("%s%s", i ? "," : "", s->variants[i].name);
    printf("%s%s\n", s->baseline.name ? "," : "", s->baseline.name ? s->baseline.name : "");
  }
  experiment_free(&e);
  return EXIT_SUCCESS;
}

int command_list(request *r) {
  if (r->experiment)
    return list_sweeps(r->experiment);
  device on = start_worker(&r->worker, NULL, 0, NULL, NULL);
  for (const registry_entry *entry = on.api->variants; entry->timed; ++entry)
    print_variant(entry->timed);
  if (on.api->user_key_variants) {
    printf("\nThose for --key user:");
    for (const registry_entry *entry = on.api->user_key_variants; entry->timed; ++entry)
      printf(" %s (%s)", entry->timed->name, axis_name(AXIS_OP, entry->timed->op));
    putchar('\n');
  }
  if (on.api->absent_variants[0]) {
    printf("\nThose that %s:", device_why_absent(&on));
    for (const char *const *name = on.api->absent_variants; *name; ++name)
      printf(" %s", *name);
    putchar('\n');
  }
  if (on.api->unbuilt_variants && on.api->unbuilt_variants->name) {
    printf("\nThose that `make %s` has yet to build:", on.api->name);
    for (const unbuilt_variant *v = on.api->unbuilt_variants; v->name; ++v)
      printf(" %s", v->name);
    putchar('\n');
  }
  device_close(&on);
  return EXIT_SUCCESS;
}

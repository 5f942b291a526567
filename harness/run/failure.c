#include "run/failure.h"

#include "base/home.h"

#include <errno.h>
#include <stdlib.h>

static void add_each(text *to, const char *option, paths values) {
  for (int i = 0; i < values.count; ++i) {
    text_add(to, " %s ", option);
    text_add_shell(to, values.at[i]);
  }
}

void failure_add_command(text *to, const device *on, const subject *who, const test_case *c,
                         const char *command) {
  text_add_shell(to, getenv("SORTLAB_PROGRAM") ? program_path() : program_invocation_name);
  text_add(to, " %s --backend %s", command, on->api->name);
  if (on->api->runs_cuda && !on->api->is_gpu)
    text_add(to, " --arch sm_%s", on->info.architecture);
  text_add(to, " --variant ");
  text_add_shell(to, who->label);
  add_each(to, "--load", on->loads);
  add_each(to, "--allow", on->allowed_races);
  if (on->like)
    text_add(to, " --like %s", on->like);
  if (on->timeout >= 0)
    text_add(to, " --timeout %g", on->timeout);
  text_add(to, "%s", on->info.bare ? " --bare" : "");
  case_add_options(to, c);
}

void failure_add_replay(text *to, const device *on, const trial *t, const test_case *c) {
  const bool was_timed = t->draw == TIMED_DRAW;
  failure_add_command(to, on, t->who, c, was_timed ? "run" : "verify");
  if (was_timed)
    text_add(to, " --samples %d", t->rounds);
}

void failure_describe(text *to, const device *on, const trial *t, const test_case *c) {
  text_add(to, "%s: %s: %s\n  replay: ", t->who->label, TRIAL_STATUS_NAMES[t->status], t->finding.chars);
  failure_add_replay(to, on, t, c);
  text_add(to, "\n");
}

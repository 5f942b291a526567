#include "run/failure.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static text last_words;

static void add_replay(text *to, const device *on, const subject *who, const test_case *c) {
  text_add(to, "  replay: ");
  text_add_shell(to, program_invocation_name);
  text_add(to, " verify --backend %s --variant %s", on->api->name, who->label);
  case_add_options(to, c);
  text_add(to, "\n");
}

void failure_print(const device *on, const trial *t, const test_case *c) {
  text report = {0};
  text_add(&report, "%s: %s: %s\n", t->who->label, TRIAL_STATUS_NAMES[t->status], t->finding.chars);
  add_replay(&report, on, t->who, c);
  fputs(report.chars, stderr);
  text_free(&report);
}

static void say_last_words(void) {
  if (last_words.length > 0 && write(STDERR_FILENO, last_words.chars, last_words.length) < 0)
    return; // nobody is listening
}

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/common_interface_defs.h>
static void install_handlers(void) { __sanitizer_set_death_callback(say_last_words); }

#else

static void on_fatal_signal(int number) {
  if (last_words.length == 0)
    raise(number); // not a variant's fault; the handler has been reset
  say_last_words();
  _exit(EXIT_VARIANT_FAILED);
}

static void install_handlers(void) {
  static char spare_stack[1 << 16]; // the fault may be an overflow of the current one
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  const struct sigaction action = {.sa_handler = on_fatal_signal,
                                   .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND | SA_NODEFER)};
  for (int i = 0; i < COUNT_OF(fatal); ++i)
    sigaction(fatal[i], &action, NULL);
}

#endif

void failure_watch(const device *on, const subject *who, const test_case *c) {
  static bool installed;
  if (!installed)
    install_handlers();
  installed = true;
  text_free(&last_words);
  if (who) {
    text_add(&last_words, "\n%s: crashed: it brought down the process\n", who->label);
    add_replay(&last_words, on, who, c);
  }
}

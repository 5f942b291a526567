#include "profile/ncu.h"

#include "base/fail.h"
#include "base/home.h"
#include "profile/kernel_counters.h"
#include "store/stored_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char IN_RANGE[] = "ncu --nvtx --nvtx-include sortlab/ --target-processes all";

// `verify` takes the profile's arguments, less those about its output.
static void add_verify_command(text *to, char *const *options) {
  text_add_shell(to, program_path());
  text_add(to, " verify --nvtx --timeout 0");
  for (char *const *argument = options; *argument; ++argument)
    if (strcmp(*argument, "--out") == 0 || strcmp(*argument, "--timeout") == 0) {
      ++argument;
    } else if (strncmp(*argument, "--out=", strlen("--out=")) != 0 &&
               strncmp(*argument, "--timeout=", strlen("--timeout=")) != 0 &&
               strcmp(*argument, "--no-figures") != 0) {
      text_add(to, " ");
      text_add_shell(to, *argument);
    }
}

void add_counters(char *const *options, const char *folder) {
  enum { NOT_FOUND = 127 };
  text command = {0}, report = {0}, error = {0};
  text_add(&command, "%s --clock-control none --csv --page raw --print-units base --metrics ", IN_RANGE);
  kernel_counters_add_metrics(&command);
  text_add(&command, " ");
  add_verify_command(&command, options);
  text_add(&command, " 2>/dev/null");
  note("reading the hardware counters with ncu; --no-counters skips this");

  // Only the lines of ncu's table start with a quote.
  FILE *lines = popen(command.chars, "r");
  char *line = NULL;
  for (size_t room = 0; lines && getline(&line, &room, lines) > 0;)
    if (*line == '"')
      text_add(&report, "%s", line);
    else if (error.length == 0 && strncmp(line, "==ERROR==", strlen("==ERROR==")) == 0)
      text_add(&error, "%s", trim(line + strlen("==ERROR==")));
  const int status = lines ? pclose(lines) : -1;
  if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
    note("no hardware counters: ncu (Nsight Compute) is not on the PATH");
  else if (error.length > 0 && strstr(error.chars, "ERR_NVGPUCTRPERM"))
    note("no hardware counters: this user is not permitted to read them (ERR_NVGPUCTRPERM)");
  else if (report.length == 0)
    note("no hardware counters: %s", error.length > 0 ? error.chars : "ncu reported no kernel");
  else if (!kernel_counters_store(folder, &report))
    note("no hardware counters: under ncu the variants launched other kernels");
  free(line);
  text_free(&command);
  text_free(&report);
  text_free(&error);
}

void print_ncu_command(paths loads, const char *folder) {
  table t = stored_table(folder, "kernels.csv", false);
  text command = {0};
  text_add(&command, "%s --set full --import-source yes -f -o sortlab ", IN_RANGE);
  text_add_shell(&command, program_path());
  text_add(&command, " verify --nvtx --timeout 0 %s --variant ", table_cell(&t, 0, "axes"));
  text_add_shell(&command, table_cell(&t, 0, "variant"));
  for (int i = 0; i < loads.count; ++i) {
    text_add(&command, " --load ");
    text_add_shell(&command, loads.at[i]);
  }
  printf("To open the first case in ncu-ui, record it as follows. Source lines need a build with "
         "NVCCFLAGS=-lineinfo.\n  %s\n",
         command.chars);
  text_free(&command);
  table_free(&t);
}

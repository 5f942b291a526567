#include "profile/kernel_costs.h"

#include "profile/kernel_counters.h"
#include "report/table.h"
#include "store/stored_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 32 };

static const char FILE_NAME[] = "kernels.csv";
static const char HEADER[] =
    "case,axes,variant,launch,kernel,full_name,blocks,threads,shared_bytes,registers,"
    "spill_bytes,occupancy,instructions,share,thread_instructions,barriers,atomics,"
    "bank_conflicts,sectors,global_bytes,sector_use,instructions_line,"
    "instructions_in_line,excess_sectors_line,excess_sectors_in_line,"
    "bank_conflicts_line,bank_conflicts_in_line,time_us,gap_us,waves,"
    "dram_bytes,l2_hit_rate,issue_rate,alu_rate,l1_rate,l2_rate,dram_rate\n";
static const char NO_COUNTERS[] = ",,,,,,,"; // kernel_counters.c fills in the last seven columns

static void add_word(text *to, const char *word) {
  text_add(to, ",");
  text_add_csv(to, word);
}

static void add_count(text *to, bool known, uint64_t count) {
  text_add(to, known ? ",%" PRIu64 : ",", count);
}
static void add_real(text *to, bool known, double number) { text_add(to, known ? ",%.3f" : ",", number); }

// What a launch's share of its call is a share of.
static double weight_of(const kernel_report *k) { return k->is_timed ? k->time_us : (double)k->instructions; }

static void add_measures(text *to, const kernel_report *k, double whole) {
  const bool is_kernel = k->blocks > 0, is_assembled = k->registers > 0,
             is_counted = is_kernel && !k->is_timed;
  add_count(to, is_kernel, k->blocks);
  add_count(to, is_kernel, k->threads);
  add_count(to, is_kernel, k->shared_bytes);
  add_count(to, is_assembled, (uint64_t)k->registers);
  add_count(to, is_assembled, (uint64_t)k->spill_bytes);
  add_real(to, is_assembled, k->occupancy);
  add_count(to, is_counted, k->instructions);
  add_real(to, is_kernel || k->is_timed, weight_of(k) / whole);
  add_count(to, is_counted, k->thread_instructions);
  add_count(to, is_counted, k->barriers);
  add_count(to, is_counted, k->atomics);
  add_count(to, is_counted, k->bank_conflicts);
  add_count(to, !k->is_timed, k->sectors);
  add_count(to, !k->is_timed, k->global_bytes);
  add_real(to, k->sectors > 0, (double)k->global_bytes / (double)(SECTOR_BYTES * k->sectors));
  const worst_line worst[] = {k->most_instructions, k->most_excess_sectors, k->most_bank_conflicts};
  for (int i = 0; i < COUNT_OF(worst); ++i) {
    add_word(to, worst[i].line ? worst[i].line : "");
    add_count(to, worst[i].line, worst[i].amount);
  }
  add_real(to, k->is_timed, k->time_us);
  add_real(to, k->is_timed, k->gap_us);
  add_real(to, k->is_timed && is_kernel, k->waves);
}

void kernel_costs_add(text *to, const test_case *c, const char *label, const kernel_report *kernels,
                      int count) {
  double whole = 0;
  for (int i = 0; i < count; ++i)
    whole += weight_of(&kernels[i]) + kernels[i].gap_us;
  text axes = {0};
  case_add_options(&axes, c);
  for (int i = 0; i < count; ++i) {
    text_add(to, "%" PRId64, c->number);
    add_word(to, trim(axes.chars));
    add_word(to, label);
    add_count(to, true, (uint64_t)i + 1);
    add_word(to, kernels[i].name);
    add_word(to, kernels[i].full_name);
    add_measures(to, &kernels[i], whole);
    text_add(to, "%s\n", NO_COUNTERS);
  }
  text_free(&axes);
}

void kernel_costs_write(const char *folder, const text *rows) {
  table earlier = stored_table(folder, FILE_NAME, true);
  out_file file = out_open(folder, FILE_NAME, earlier.ends ? earlier.ends[earlier.rows] : 0);
  if (file.bytes == 0)
    out_write(&file, HEADER, strlen(HEADER));
  out_write(&file, rows->chars, rows->length);
  out_close(&file);
  table_free(&earlier);
}

static void print_worst_lines(const table *t, int64_t first, int64_t end) {
  static const char *const costs[][2] = {{"instructions", "instructions"},
                                         {"excess_sectors", "sectors beyond those that its bytes need"},
                                         {"bank_conflicts", "bank conflicts"}};
  for (int i = 0; i < COUNT_OF(costs); ++i) {
    char *line = formatted("%s_line", costs[i][0]), *amount = formatted("%s_in_line", costs[i][0]);
    int64_t worst = first;
    for (int64_t row = first; row < end; ++row)
      worst =
          strtod(table_cell(t, row, amount), NULL) > strtod(table_cell(t, worst, amount), NULL) ? row : worst;
    if (*table_cell(t, worst, line))
      printf("most %s: %s at %s, in %s\n", costs[i][1], table_cell(t, worst, amount),
             table_cell(t, worst, line), table_cell(t, worst, "kernel"));
    free(line);
    free(amount);
  }
}

// A kernel that is launched again and again, as in a loop over rows, gets one line.
static void print_bounds(const table *t, int64_t first, int64_t end) {
  text lines = {0};
  for (int64_t row = first; row < end; ++row) {
    text line = {0};
    text_add(&line, "%s is bound by ", table_cell(t, row, "kernel"));
    kernel_add_bound(&line, t, row);
    if (*table_cell(t, row, "blocks") && !(lines.chars && strstr(lines.chars, line.chars)))
      text_add(&lines, "%s\n", line.chars);
    text_free(&line);
  }
  fputs(lines.chars ? lines.chars : "", stdout);
  text_free(&lines);
}

static bool is_filled(const table *t, int64_t first, int64_t end, const char *column) {
  while (first < end && !*table_cell(t, first, column))
    ++first;
  return first < end;
}

// Shows the columns that the backend has measured.
static void print_call(const table *t, int64_t first, int64_t end) {
  static const char *const shown[][2] = {{"kernel", "kernel"},
                                         {"time_us", "us"},
                                         {"gap_us", "gap"},
                                         {"blocks", "blocks"},
                                         {"threads", "threads"},
                                         {"registers", "registers"},
                                         {"spill_bytes", "spills"},
                                         {"shared_bytes", "shared"},
                                         {"occupancy", "occupancy"},
                                         {"instructions", "instructions"},
                                         {"share", "share"},
                                         {"barriers", "barriers"},
                                         {"atomics", "atomics"},
                                         {"sectors", "sectors"},
                                         {"sector_use", "used"},
                                         {"bank_conflicts", "conflicts"},
                                         {"dram_bytes", "DRAM bytes"},
                                         {"l2_hit_rate", "L2 hits"},
                                         {"issue_rate", "issue"}};
  text lines = {0};
  for (int64_t row = first - 1; row < end; ++row) {
    for (int i = 0; i < COUNT_OF(shown); ++i)
      if (is_filled(t, first, end, shown[i][0]))
        text_add(&lines, "%s%s", i > 0 ? "\t" : "",
                 row < first ? shown[i][1] : table_cell(t, row, shown[i][0]));
    text_add(&lines, "\n");
  }
  printf("\n%s, %s\n", table_cell(t, first, "variant"), table_cell(t, first, "axes"));
  print_aligned(lines.chars);
  if (is_filled(t, first, end, "time_us"))
    print_bounds(t, first, end);
  else
    print_worst_lines(t, first, end);
  text_free(&lines);
}

bool kernel_costs_are_timed(const char *folder) {
  table t = stored_table(folder, FILE_NAME, false);
  const bool timed = is_filled(&t, 0, t.rows, "time_us");
  table_free(&t);
  return timed;
}

void kernel_costs_print(const char *folder) {
  table t = stored_table(folder, FILE_NAME, false);
  for (int64_t first = 0, end = 1; first < t.rows; first = end++) {
    while (end < t.rows && strcmp(table_cell(&t, end, "launch"), "1") != 0)
      ++end;
    print_call(&t, first, end);
  }
  if (t.rows > 0)
    printf("\nkernels: %s/%s\n", folder, FILE_NAME);
  table_free(&t);
}

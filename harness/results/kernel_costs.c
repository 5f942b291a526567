#include "results/kernel_costs.h"

#include "results/stored_run.h"
#include "results/table.h"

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
    "bank_conflicts_line,bank_conflicts_in_line\n";

static void add_word(text *to, const char *word) {
  text_add(to, ",");
  text_add_csv(to, word);
}

static void add_count(text *to, bool known, uint64_t count) {
  text_add(to, known ? ",%" PRIu64 : ",", count);
}
static void add_share(text *to, bool known, double share) { text_add(to, known ? ",%.3f" : ",", share); }

static void add_measures(text *to, const kernel_report *k, uint64_t all_instructions) {
  const bool is_kernel = k->blocks > 0, is_assembled = k->registers > 0;
  add_count(to, is_kernel, k->blocks);
  add_count(to, is_kernel, k->threads);
  add_count(to, is_kernel, k->shared_bytes);
  add_count(to, is_assembled, (uint64_t)k->registers);
  add_count(to, is_assembled, (uint64_t)k->spill_bytes);
  add_share(to, is_assembled, k->occupancy);
  add_count(to, is_kernel, k->instructions);
  add_share(to, is_kernel, (double)k->instructions / (double)all_instructions);
  add_count(to, is_kernel, k->thread_instructions);
  add_count(to, is_kernel, k->barriers);
  add_count(to, is_kernel, k->atomics);
  add_count(to, is_kernel, k->bank_conflicts);
  add_count(to, true, k->sectors);
  add_count(to, true, k->global_bytes);
  add_share(to, k->sectors > 0, (double)k->global_bytes / (double)(SECTOR_BYTES * k->sectors));
  const worst_line worst[] = {k->most_instructions, k->most_excess_sectors, k->most_bank_conflicts};
  for (int i = 0; i < COUNT_OF(worst); ++i) {
    add_word(to, worst[i].line ? worst[i].line : "");
    add_count(to, worst[i].line, worst[i].amount);
  }
}

void kernel_costs_add(text *to, const test_case *c, const char *label, const kernel_report *kernels,
                      int count) {
  uint64_t all_instructions = 0;
  for (int i = 0; i < count; ++i)
    all_instructions += kernels[i].instructions;
  text axes = {0};
  case_add_options(&axes, c);
  for (int i = 0; i < count; ++i) {
    text_add(to, "%" PRId64, c->number);
    add_word(to, trim(axes.chars));
    add_word(to, label);
    add_count(to, true, (uint64_t)i + 1);
    add_word(to, kernels[i].name);
    add_word(to, kernels[i].full_name);
    add_measures(to, &kernels[i], all_instructions);
    text_add(to, "\n");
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

static void print_call(const table *t, int64_t first, int64_t end) {
  static const char *const shown[][2] = {{"kernel", "kernel"},       {"blocks", "blocks"},
                                         {"threads", "threads"},     {"registers", "registers"},
                                         {"spill_bytes", "spills"},  {"shared_bytes", "shared"},
                                         {"occupancy", "occupancy"}, {"instructions", "instructions"},
                                         {"share", "share"},         {"barriers", "barriers"},
                                         {"atomics", "atomics"},     {"sectors", "sectors"},
                                         {"sector_use", "used"},     {"bank_conflicts", "conflicts"}};
  text lines = {0};
  for (int64_t row = first - 1; row < end; ++row)
    for (int i = 0; i < COUNT_OF(shown); ++i)
      text_add(&lines, "%s%c", row < first ? shown[i][1] : table_cell(t, row, shown[i][0]),
               i + 1 < COUNT_OF(shown) ? '\t' : '\n');
  printf("\n%s, %s\n", table_cell(t, first, "variant"), table_cell(t, first, "axes"));
  print_aligned(lines.chars);
  print_worst_lines(t, first, end);
  text_free(&lines);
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

#include "profile/kernel_counters.h"

#include "store/stored_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_METRICS = 4 };

// A column is the sum of its metrics. Those with a `unit` are the share of its peak that it reached.
static const struct counter {
  const char *column, *metrics[MOST_METRICS], *unit;
  bool is_percent;
} COUNTERS[] = {
    {"instructions", {"smsp__inst_executed.sum"}},
    {"sectors",
     {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
      "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum"}},
    {"bank_conflicts", {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"}},
    {"dram_bytes", {"dram__bytes_read.sum", "dram__bytes_write.sum"}},
    {"l2_hit_rate", {"lts__t_sector_hit_rate.pct"}, NULL, true},
    {"issue_rate", {"sm__inst_issued.avg.pct_of_peak_sustained_elapsed"}, "instruction issue", true},
    {"alu_rate", {"sm__inst_executed_pipe_alu.avg.pct_of_peak_sustained_elapsed"}, "the integer ALU", true},
    {"l1_rate",
     {"l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed"},
     "shared memory and L1",
     true},
    {"l2_rate", {"lts__throughput.avg.pct_of_peak_sustained_elapsed"}, "L2 bandwidth", true},
    {"dram_rate", {"dram__throughput.avg.pct_of_peak_sustained_elapsed"}, "DRAM bandwidth", true},
};

void kernel_counters_add_metrics(text *to) {
  for (int i = 0; i < COUNT_OF(COUNTERS); ++i)
    for (int k = 0; k < MOST_METRICS && COUNTERS[i].metrics[k]; ++k)
      text_add(to, "%s%s", i + k > 0 ? "," : "", COUNTERS[i].metrics[k]);
}

// ncu puts commas between thousands. Not a number if the GPU lacks the metric.
static double metric_value(const table *report, int64_t row, const char *metric) {
  char *digits = copy_string(table_cell(report, row, metric)), *to = digits, *end;
  for (const char *c = digits; (*to = *c) != '\0'; ++c)
    to += *c != ',';
  const double value = strtod(digits, &end);
  const bool is_number = end != digits;
  free(digits);
  return is_number ? value : NAN;
}

static double counter_value(const table *report, int64_t row, const struct counter *c) {
  double sum = 0;
  for (int k = 0; k < MOST_METRICS && c->metrics[k]; ++k)
    sum += metric_value(report, row, c->metrics[k]);
  return sum;
}

static void add_row(text *to, const table *kernels, int64_t row, const table *report, int64_t reported) {
  for (int column = 0; column < kernels->columns; ++column) {
    double value = NAN;
    const struct counter *c = COUNTERS;
    while (c < COUNTERS + COUNT_OF(COUNTERS) && strcmp(c->column, kernels->cells[column]) != 0)
      ++c;
    if (reported >= 0 && c < COUNTERS + COUNT_OF(COUNTERS))
      value = counter_value(report, reported, c);
    text_add(to, "%s", column > 0 ? "," : "");
    if (isnan(value))
      text_add_csv(to, table_at(kernels, row, column));
    else
      text_add(to, c->is_percent ? "%.3f" : "%.0f", c->is_percent ? value / 100 : value);
  }
  text_add(to, "\n");
}

bool kernel_counters_store(const char *folder, const text *csv) {
  table kernels = stored_table(folder, "kernels.csv", false);
  table report = table_parse((file_view){"ncu's report", csv->chars, csv->length}, false);
  text all = {0};
  int64_t next = 1; // the report's first row holds units
  bool agrees = true;
  add_row(&all, &kernels, -1, &report, -1);
  for (int64_t row = 0; row < kernels.rows && agrees; ++row) {
    const bool is_kernel = *table_cell(&kernels, row, "blocks");
    agrees = !is_kernel || (next < report.rows && strstr(table_cell(&report, next, "Kernel Name"),
                                                         table_cell(&kernels, row, "kernel")));
    add_row(&all, &kernels, row, &report, is_kernel && agrees ? next++ : -1);
  }
  agrees &= next == report.rows;
  if (agrees)
    write_file(folder, "kernels.csv", all.chars);
  text_free(&all);
  table_free(&kernels);
  table_free(&report);
  return agrees;
}

void kernel_add_bound(text *to, const table *kernels, int64_t row) {
  static const double BUSY = 0.6, LAUNCH_US = 4, FEW_WAVES = 0.5;
  const char *unit = NULL;
  double busiest = -1;
  for (const struct counter *c = COUNTERS; c < COUNTERS + COUNT_OF(COUNTERS); ++c) {
    const char *cell = table_cell(kernels, row, c->column);
    if (c->unit && *cell && strtod(cell, NULL) > busiest) {
      busiest = strtod(cell, NULL);
      unit = c->unit;
    }
  }
  const double waves = strtod(table_cell(kernels, row, "waves"), NULL);
  if (busiest >= BUSY)
    text_add(to, "%s, at %.0f%% of its peak", unit, 100 * busiest);
  else if (strtod(table_cell(kernels, row, "time_us"), NULL) < LAUNCH_US)
    text_add(to, "the latency of its launch");
  else if (waves < FEW_WAVES)
    text_add(to, "latency, since its blocks fill only %.0f%% of the GPU", 100 * waves);
  else if (unit)
    text_add(to, "latency, since even %s is only at %.0f%% of its peak", unit, 100 * busiest);
  else
    text_add(to, "something that only the hardware counters can tell");
}

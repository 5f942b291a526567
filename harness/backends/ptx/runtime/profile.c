#include "backends/ptx/runtime/profile.h"

#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/names.h"
#include "base/memory.h"

#include <stdlib.h>

enum { SECTOR_BYTES = 32 };

static bool is_on, wants_costs;
static kernel_report *reports;
static int report_count;

void profile_start(bool counts_costs) {
  while (report_count > 0)
    free(reports[--report_count].full_name);
  is_on = true;
  wants_costs = counts_costs;
}

const kernel_report *profile_end(int *count) {
  is_on = wants_costs = false;
  *count = report_count;
  return reports;
}

bool profile_wants_costs(void) { return wants_costs; }

void profile_transfer(const char *name, size_t bytes_moved) {
  if (is_on)
    APPEND(reports, report_count,
           (kernel_report){name, copy_string(name),
                           .sectors = (bytes_moved + SECTOR_BYTES - 1) / SECTOR_BYTES,
                           .global_bytes = bytes_moved});
}

// Sums one kind of cost by source line, and keeps the line with the most.
typedef struct line_ranking {
  map sums;
  worst_line *worst;
} line_ranking;

static void charge(line_ranking *ranking, uint32_t line, uint64_t amount) {
  if (amount == 0)
    return;
  const uint64_t sum = *map_at(&ranking->sums, line) += amount;
  if (sum > ranking->worst->amount)
    *ranking->worst = (worst_line){line_name(line), sum};
}

static void add_costs(kernel_report *r, const launch *l) {
  line_ranking busiest = {.worst = &r->most_instructions}, wasteful = {.worst = &r->most_excess_sectors},
               conflicting = {.worst = &r->most_bank_conflicts};
  for (int pc = 0; pc < l->p->length; ++pc) {
    const instruction *i = &l->p->code[pc];
    const cost *c = &l->costs[pc];
    r->instructions += c->executions;
    r->thread_instructions += c->threads;
    r->barriers += i->op == OP_BAR_SYNC || i->op == OP_BAR_RED ? c->executions : 0;
    r->atomics += i->op == OP_ATOM ? c->threads : 0;
    r->sectors += c->sectors;
    r->global_bytes += c->global_bytes;
    r->bank_conflicts += c->bank_conflicts;
    charge(&busiest, i->line, c->executions);
    charge(&wasteful, i->line, c->sectors - (c->global_bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
    charge(&conflicting, i->line, c->bank_conflicts);
  }
  map_free(&busiest.sums);
  map_free(&wasteful.sums);
  map_free(&conflicting.sums);
}

void profile_launch(kernel *k, const launch *l) {
  if (!is_on)
    return;
  const assembly *code = assembly_of(k);
  kernel_report r = {k->name,
                     name_with_arguments(k->mangled),
                     .blocks = (uint64_t)volume(l->grid),
                     .threads = (uint64_t)volume(l->threads),
                     .shared_bytes = k->p.static_shared_bytes + l->dynamic_shared_bytes,
                     .digest = code->digest,
                     .registers = code->registers,
                     .spill_bytes = code->spill_bytes};
  r.occupancy = occupancy_of(runtime.gpu, (int)r.threads, r.registers, r.shared_bytes);
  if (l->costs)
    add_costs(&r, l);
  APPEND(reports, report_count, r);
}

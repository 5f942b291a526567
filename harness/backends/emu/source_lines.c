// Each basic block starts with a call of the coverage hook. So a row of the line table has run if one of the
// calls in it has, or the nearest one before it.
#include "backends/emu/source_lines.h"

#include "backends/cpu/tracer.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CALL_OPCODE = 0xE8, CALL_BYTES = 5 };

typedef struct library {
  const char *path;
  uintptr_t base, begin, end; // where it is loaded; its code
  uintptr_t hook;             // what its calls of the hook jump to; 0 if none of it has run
} library;

typedef struct row {
  char *line;
  uintptr_t address;
  int unit;
  bool has_run, is_proven;
} row;

typedef struct listing {
  line_visitor *visit;
  void *context;
  row *rows; // of the library at hand
  int count, units;
} listing;

// NOLINTBEGIN(performance-no-int-to-ptr)
static uintptr_t target_of_call(uintptr_t at) {
  int32_t distance;
  memcpy(&distance, (const char *)at + 1, sizeof distance);
  return *(const uint8_t *)at == CALL_OPCODE ? at + CALL_BYTES + (uintptr_t)distance : 0;
}
// NOLINTEND(performance-no-int-to-ptr)

// Before the first call of a function lies another function, so only a call within the row is proof.
static row row_between(const library *l, uintptr_t begin, uintptr_t end) {
  row r = {.address = begin};
  for (uintptr_t at = end - 1; at >= l->begin && at < l->end && !r.has_run; --at)
    if (at + CALL_BYTES <= l->end && target_of_call(at) == l->hook) {
      r.has_run = tracer_has_reached(at + CALL_BYTES);
      r.is_proven = r.has_run && at >= begin;
      if (at <= begin)
        break;
    }
  return r;
}

// A translation unit belongs to another variant unless some code has run that it alone has. An inline
// function is listed in each unit that uses it.
static void visit_rows(listing *to) {
  map owners = {0};
  bool *is_own = allocate_zeroed((size_t)to->units + 1, sizeof(bool));
  for (const row *r = to->rows; r < to->rows + to->count; ++r) {
    uint64_t *owner = map_at(&owners, r->address);
    *owner = *owner == 0 || *owner == (uint64_t)r->unit ? (uint64_t)r->unit : UINT64_MAX;
  }
  for (const row *r = to->rows; r < to->rows + to->count; ++r)
    is_own[r->unit] |= r->is_proven && map_get(&owners, r->address) != UINT64_MAX;
  for (const row *r = to->rows; r < to->rows + to->count; ++r) {
    if (is_own[r->unit])
      to->visit(to->context, r->line, r->has_run);
    free(r->line);
  }
  to->count = 0;
  free(is_own);
  map_free(&owners);
}

// readelf prints "CU: unit:", "path:" where the file changes, and "name  number  address" for a row. The
// number of a sequence's last row is a dash. A sequence from address 0 is of a copy that the linker dropped.
static void read_line_table(FILE *table, const library *l, listing *to) {
  map is_own = {0}; // by the name of a file
  char *printed = NULL, *open_line = NULL;
  uintptr_t previous = 0;
  bool is_first = true, is_dropped = false;
  for (size_t room = 0; getline(&printed, &room, table) > 0;) {
    char *words = trim(printed), *gap = strstr(words, "  "), *colon = strrchr(words, ':');
    const bool starts_unit = strncmp(words, "CU: ", 4) == 0;
    to->units += starts_unit;
    if (!strstr(words, " 0") && colon) {
      *colon = '\0';
      words += starts_unit ? 4 : 0;
      *map_at(&is_own, digest_string(0, basename(words))) = is_variant_source(words, strlen(words));
    }
    char *number = gap && strstr(gap, " 0") ? gap + strspn(gap, " ") : NULL;
    if (!number)
      continue;
    const uintptr_t address = strtoull(number + strcspn(number, " "), NULL, 16);
    if (open_line && address > previous) {
      row ended = row_between(l, l->base + previous, l->base + address);
      ended.line = open_line;
      ended.unit = to->units;
      APPEND(to->rows, to->count, ended);
    } else {
      free(open_line);
    }
    is_dropped = is_first ? address == 0 : is_dropped;
    is_first = *number == '-';
    *gap = '\0';
    const long line = strtol(number, NULL, 10);
    open_line = line > 0 && !is_dropped && map_get(&is_own, digest_string(0, words))
                    ? formatted("%s:%ld", words, line)
                    : NULL;
    previous = address;
  }
  visit_rows(to);
  free(open_line);
  free(printed);
  map_free(&is_own);
}

// The first site that a library reaches starts a block, since each comparison lies in one.
static int list_library(struct dl_phdr_info *info, size_t size, void *to) {
  (void)size;
  library l = {info->dlpi_name, info->dlpi_addr};
  for (int i = 0; i < info->dlpi_phnum; ++i)
    if (info->dlpi_phdr[i].p_type == PT_LOAD && info->dlpi_phdr[i].p_flags & PF_X) {
      l.begin = l.base + info->dlpi_phdr[i].p_vaddr;
      l.end = l.begin + info->dlpi_phdr[i].p_memsz;
    }
  int count;
  const uintptr_t *reached = tracer_reached(&count);
  for (int i = 0; i < count && !l.hook; ++i)
    l.hook = reached[i] >= l.begin + CALL_BYTES && reached[i] < l.end
                 ? target_of_call(reached[i] - CALL_BYTES)
                 : 0;
  if (!l.hook)
    return 0;
  text command = {0};
  text_add(&command, "LC_ALL=C readelf --wide --debug-dump=decodedline 2>/dev/null ");
  text_add_shell(&command, l.path);
  FILE *table = popen(command.chars, "r");
  if (table) {
    read_line_table(table, &l, to);
    pclose(table);
  }
  text_free(&command);
  return 0;
}

void list_emulated_lines(line_visitor *visit, void *context) {
  listing to = {visit, context};
  if (visit)
    dl_iterate_phdr(list_library, &to);
  free(to.rows);
  tracer_forget();
}

// Where in the CUDA source an instruction came from, by the .loc directives that -lineinfo adds.
#ifndef PTX_LINES_H
#define PTX_LINES_H

#include "backends/ptx/read/module.h"

// Such as "mine.cu:12", or "block_load.cuh:88 (from mine.cu:12)". Lines have the same numbers in all modules.
const char *line_name(uint32_t line);
// The file of the first place in that name; empty if it is unknown.
token line_path(uint32_t line);

typedef struct line_tracker {
  const module *in;
  map chains; // for each place that has been seen, what it stands for in reports
  uint32_t current;
} line_tracker;

// Reads what follows `.loc`.
void track_line(line_tracker *t, cursor *c);

// For a reader that is about to lose all its memory.
void lines_forget(void);

#endif

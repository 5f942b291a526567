// Tracing the instructions that run, for the search and for the list of lines that never ran.
#ifndef PTX_COVERAGE_H
#define PTX_COVERAGE_H

#include "backends/ptx/run/machine.h"

// Before an instruction runs for some lanes, which may be none.
void trace_instruction(const warp *w, const instruction *i, uint32_t lanes);

// The backend's list_lines. It knows only the kernels that were launched.
void note_launched(const program *p);
void list_interpreted_lines(line_visitor *visit, void *context);

#endif

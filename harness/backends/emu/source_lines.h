// Which source lines have run on the emulator.
#ifndef EMU_SOURCE_LINES_H
#define EMU_SOURCE_LINES_H

#include "backends/backend.h"

// The backend's list_lines. It lists nothing without readelf, or on another processor than x86-64.
void list_emulated_lines(line_visitor *visit, void *context);

#endif

// The emulator's side of the race checker. In a build with RACES=1, the compiler reports every load and store
// of the kernels.
#ifndef EMU_RACES_H
#define EMU_RACES_H

#include "backends/cpu/shadow.h"
#include "backends/emu/emu.h"

// The innermost line of a kernel's source that an instruction belongs to, by binutils' addr2line.
void find_source_line(const void *code, char *line, int length);

#endif

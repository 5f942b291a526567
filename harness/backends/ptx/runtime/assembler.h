// Asking ptxas what machine code a kernel becomes.
#ifndef PTX_ASSEMBLER_H
#define PTX_ASSEMBLER_H

#include "backends/ptx/read/program.h"

typedef struct assembly {
  int registers; // 0 if ptxas could not be run
  int spill_bytes;
  uint64_t digest; // of the instructions
} assembly;

// Says on stderr why, the first time that it fails.
assembly assemble(const module *m, const definition *kernel, int architecture);

#endif

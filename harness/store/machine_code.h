// machine_code.csv: the kernels that each variant launched in a run, with a digest of the code of each.
#ifndef STORE_MACHINE_CODE_H
#define STORE_MACHINE_CODE_H

#include "backends/backend.h"
#include "base/csv.h"
#include "base/text.h"

// Adds the kernels that the file does not have yet.
void machine_code_add(const char *folder, const char *op, const char *label, const kernel_report *kernels,
                      int count);

// The same for all the kernels of another run.
void machine_code_copy(const char *folder, const char *from);

// Empty if the run has no such file.
table machine_code_read(const char *folder);

// Says in a few words how a variant's code differs between two runs.
void machine_code_add_change(text *to, const table code[2], const char *op, const char *const labels[2]);

#endif

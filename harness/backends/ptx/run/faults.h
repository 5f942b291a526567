// Reporting what a kernel has done wrong. A fault ends its launch, and a race does not.
#ifndef PTX_FAULTS_H
#define PTX_FAULTS_H

#include "backends/ptx/run/machine.h"

#include <setjmp.h>

// A fault writes its message, and jumps to where the block was started.
enum { FAULT_MESSAGE_BYTES = 1000 };
extern jmp_buf on_fault;
extern char fault_message[FAULT_MESSAGE_BYTES];

// Ends the launch, with a message that gains the line, the thread and the kernel.
_Noreturn void fault(const warp *w, const instruction *i, uint32_t lane, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Notes a race with an access at another line, once for each pair of lines. The message grows as a fault's
// does.
void note_race(const warp *w, const instruction *i, uint32_t lane, uint32_t earlier_line, const char *format,
               ...) __attribute__((format(printf, 5, 6)));

// The two steps of that, for a whole message, which is then no longer the caller's. Line 0 is not a kernel's.
bool is_new_race(uint32_t earlier_line, uint32_t line);
void add_race(uint32_t earlier_line, uint32_t line, char *message);

// The backend's function.
const race *take_races(int *count);

// Faults if the low bits of an operand depend on junk. `use` is such as "an address".
void require_defined(const warp *w, const instruction *i, int operand, uint32_t lanes, int bits,
                     const char *use);

#endif

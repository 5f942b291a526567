// Ending a launch because the kernel has done something wrong.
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
_Noreturn void fault_as_described(const block *b, const char *message);

// Faults if the low bits of an operand depend on junk. `use` is such as "an address".
void require_defined(const warp *w, const instruction *i, int operand, uint32_t lanes, int bits,
                     const char *use);

#endif

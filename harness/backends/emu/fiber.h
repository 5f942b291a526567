// Fibers: threads of control that hand the CPU to one another explicitly.
#ifndef EMU_FIBER_H
#define EMU_FIBER_H

typedef struct fiber fiber;

// A fiber that will start in `entry` at the first switch to it. `entry` must not return.
fiber *fiber_new(void (*entry)(void));

// Recycles a suspended fiber, wherever it stands.
void fiber_free(fiber *done);

// Suspends the caller and runs `next`, or with NULL the host thread's own code.
void fiber_switch(fiber *next);

#endif

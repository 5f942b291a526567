// Fibers: threads of control that hand the CPU back to the scheduler explicitly.
#ifndef EMU_FIBER_H
#define EMU_FIBER_H

typedef struct fiber fiber;

// A fiber that will start in `entry` when it is first resumed. `entry` must not return.
fiber *fiber_new(void (*entry)(void));

// Recycles a suspended fiber, wherever it stands.
void fiber_free(fiber *done);

// From the scheduler: runs a fiber until it suspends.
void fiber_resume(fiber *next);

// From a fiber: goes back to the scheduler.
void fiber_suspend(fiber *self);

#endif

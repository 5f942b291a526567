// A kernel switches fibers at every shuffle, so on x86-64 the switch saves registers and nothing else.
// Other machines use swapcontext, which also makes a system call and is about a hundred times slower.
#include "backends/emu/fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define LEAVING_FOR(stack, bytes) __sanitizer_start_switch_fiber(NULL, stack, bytes)
#define ARRIVED_FROM(stack, bytes) __sanitizer_finish_switch_fiber(NULL, stack, bytes)
#define FORGET_FRAMES(stack, bytes) __asan_unpoison_memory_region(stack, bytes)
#else
#define LEAVING_FOR(stack, bytes) ((void)(stack), (void)(bytes))
#define ARRIVED_FROM(stack, bytes) ((void)(stack), (void)(bytes))
#define FORGET_FRAMES(stack, bytes) ((void)(stack), (void)(bytes))
#endif

enum { STACK_BYTES = 256 << 10 };

#if defined(__x86_64__) && !defined(PORTABLE_FIBERS)

typedef struct context {
  void **stack_pointer;
} context;

void switch_context(context *from, context *to);
__asm__(".text\n"
        ".local switch_context\n"
        "switch_context:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n");

static void start_context(context *fresh, char *stack, size_t bytes, void (*entry)(void)) {
  enum { SAVED_REGISTERS = 6 };
  void **top = (void **)(stack + bytes);
  top[-1] = NULL; // the return address of `entry`, where backtraces stop
  top[-2] = (void *)entry;
  fresh->stack_pointer = top - 2 - SAVED_REGISTERS;
}

// The part of a suspended fiber's stack that holds frames starts here.
static char *lowest_frame(const context *suspended, char *stack) {
  (void)stack;
  return (char *)suspended->stack_pointer;
}

#else

#include <ucontext.h>
typedef ucontext_t context;

static void switch_context(context *from, context *to) { swapcontext(from, to); }

static void start_context(context *fresh, char *stack, size_t bytes, void (*entry)(void)) {
  getcontext(fresh);
  fresh->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  fresh->uc_link = NULL;
  makecontext(fresh, entry, 0);
}

static char *lowest_frame(const context *suspended, char *stack) {
  (void)suspended;
  return stack;
}

#endif

struct fiber {
  context saved;
  char *stack;
  size_t stack_bytes;
  void (*entry)(void);
  fiber *next_free;
};

static fiber host; // the host thread; AddressSanitizer fills in its stack at the first switch
static fiber *running = &host, *previous, *free_fibers;

static void arrive(void) { ARRIVED_FROM((const void **)&previous->stack, &previous->stack_bytes); }

static void start_fiber(void) {
  arrive();
  running->entry();
}

static fiber *fiber_with_new_stack(void) {
  static size_t made;
  fiber *fresh = calloc(1, sizeof *fresh);
  char *stack =
      mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!fresh || stack == MAP_FAILED) {
    perror("sortlab: cannot allocate a stack for an emulated thread");
    exit(2);
  }
  mprotect(stack, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE); // an overflow faults here
  fresh->stack = stack;
  fresh->stack_bytes = STACK_BYTES - made++ % 61 * 320; // staggered, or all tops would share a cache set
  return fresh;
}

fiber *fiber_new(void (*entry)(void)) {
  fiber *fresh = free_fibers ? free_fibers : fiber_with_new_stack();
  free_fibers = fresh->next_free;
  fresh->entry = entry;
  start_context(&fresh->saved, fresh->stack, fresh->stack_bytes, start_fiber);
  return fresh;
}

void fiber_free(fiber *done) {
  char *lowest = lowest_frame(&done->saved, done->stack);
  FORGET_FRAMES(lowest, (size_t)(done->stack + done->stack_bytes - lowest));
  done->next_free = free_fibers;
  free_fibers = done;
}

void fiber_switch(fiber *next) {
  previous = running;
  running = next ? next : &host;
  LEAVING_FOR(running->stack, running->stack_bytes);
  switch_context(&previous->saved, &running->saved);
  arrive();
}

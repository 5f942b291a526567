// The kernels are compiled with -fsanitize-coverage, which makes each basic block and comparison call these.
#include "backends/cpu/tracer.h"
#include "backends/emu/block.h"

enum { WORK_OF_A_BLOCK = 7 };

#define CALLER ((uintptr_t)__builtin_return_address(0))

// NOLINTBEGIN(bugprone-reserved-identifier): these are the compiler's names
void __sanitizer_cov_trace_pc(void) {
  tracer_hit(CALLER);
  tracer.work += WORK_OF_A_BLOCK;
  if (tracer_is_over_limit() && block_is_running())
    emu_trap(OVER_THE_LIMIT);
}

// Comparisons cost the most to trace, so after the start of a trace only short spells of them are.
static inline bool traces_comparisons(void) {
  enum { START = 1 << 21, SPELL = 1 << 14, PERIOD = 16 * SPELL };
  return tracer.work < START || tracer.work % PERIOD < SPELL;
}

static __attribute__((noinline)) void compare(uintptr_t code, int64_t a, int64_t b, bool a_is_constant) {
  site *s = tracer_hit(code);
  tracer_compare(s, (uint64_t)a, (uint64_t)b);
  if (a_is_constant && s->hits == 1)
    tracer_note_constant(a);
  s->hits = 2; // a sampled count would be noise, and the basic block has the true one
}

#define COMPARISON_HOOK(name, type, a_is_constant)                                                           \
  void __sanitizer_cov_trace_##name(type a, type b) {                                                        \
    if (traces_comparisons())                                                                                \
      compare(CALLER, a, b, a_is_constant);                                                                  \
  }
#define COMPARISON_HOOKS(bytes, type)                                                                        \
  COMPARISON_HOOK(cmp##bytes, type, false) COMPARISON_HOOK(const_cmp##bytes, type, true)

COMPARISON_HOOKS(1, int8_t)
COMPARISON_HOOKS(2, int16_t)
COMPARISON_HOOKS(4, int32_t)
COMPARISON_HOOKS(8, int64_t)

// The branches that follow these say enough.
void __sanitizer_cov_trace_cmpf(void) {}
void __sanitizer_cov_trace_cmpd(void) {}
void __sanitizer_cov_trace_switch(void) {}
// NOLINTEND(bugprone-reserved-identifier)

// Vtables for variants written in Python. A vtable's functions take no context, so each gets a numbered slot.
// `checked` answers the empty and the unsound calls, as it does for a .cu variant.
#include "common/variant.cuh"

extern "C" {
#include "backend.h"
}

#include <utility>

namespace {

scripted_variant scripts[MAX_SCRIPTED_VARIANTS];
sortlab_variant vtables[MAX_SCRIPTED_VARIANTS];
int used;

template <int SLOT>
bool supports(const Problem *p) {
  return scripts[SLOT].supports(p);
}

template <int SLOT>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const char *path = scripts[SLOT].run(&p, &b, stream);
  return path ? took(path) : refused(SORTLAB_LAUNCH_FAILED);
}

template <int... SLOTS>
auto run_of(int slot, std::integer_sequence<int, SLOTS...>) {
  const decltype(sortlab_variant::run) runs[] = {checked<supports<SLOTS>, no_scratch, enqueue<SLOTS>>...};
  return runs[slot];
}

} // namespace

const sortlab_variant *sortlab_wrap_script(const scripted_variant *script) {
  if (used == MAX_SCRIPTED_VARIANTS)
    return nullptr;
  scripts[used] = *script;
  vtables[used] = {.abi_version = SORTLAB_ABI_VERSION,
                   .size = sizeof(sortlab_variant),
                   .name = script->name,
                   .summary = script->summary,
                   .serves = script->serves,
                   .op = script->op,
                   .promises = script->promises,
                   .float_order = script->float_order,
                   .supports = script->supports,
                   .scratch_bytes = no_scratch,
                   .run = run_of(used, std::make_integer_sequence<int, MAX_SCRIPTED_VARIANTS>())};
  return &vtables[used++];
}

#include "run/functions.h"

#include "backends/plugins.h"
#include "base/fail.h"

static const char *const NAMES[] = {"numpy.sort", "torch.sort",    "torch.argsort",
                                    "torch.topk", "custom_kernel", NULL};
enum { NUMPY_SORT, TORCH_SORT, TORCH_ARGSORT, TORCH_TOPK, CUSTOM_KERNEL };

static void set_unless_given(sweep *s, axis a, const char *value) {
  if (s->axes[a].count == 0)
    sweep_set(s, AXES[a].option, value, (origin){0});
}

void prepare_functions(worker_options *options, sweep *s, bool has_given_cases) {
  const bool names_variants = s->variant_count > 0;
  bool has_function = false;
  for (int i = 0; i < options->loads.count; ++i) {
    const char *function = function_in(options->loads.at[i]);
    if (function && !options->like)
      fail("--load %s needs --like, which names the function that it replaces, such as torch.sort",
           options->loads.at[i]);
    if (function && !names_variants)
      sweep_set(s, "variant", function, (origin){0});
    has_function |= function != NULL;
  }
  if (!options->like)
    return;
  const int like = find_name(NAMES, options->like);
  if (like < 0)
    fail_unknown((origin){0}, "--like", options->like, NAMES);
  if (!has_function)
    fail("--like needs --load FILE.py:FUNCTION");
  options->like = NAMES[like];
  if (like == NUMPY_SORT && options->backend == BACKEND_CUDA)
    fail("NumPy's arrays are in host memory; use --backend emu");
  if (like == NUMPY_SORT && options->backend == BACKEND_AUTO)
    options->backend = BACKEND_EMU;
  if (!has_given_cases && s->axes[AXIS_N].count == 0)
    return;
  if (like != NUMPY_SORT && s->data.file_count == 0)
    set_unless_given(s, AXIS_KEY, "f32");
  if (like != NUMPY_SORT && like != CUSTOM_KERNEL)
    set_unless_given(s, AXIS_VALUE, "index64");
  if (like == TORCH_TOPK)
    set_unless_given(s, AXIS_ORDER, "desc");
}

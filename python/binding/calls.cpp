// The extension module `_sortlab`: calling a variant of libsortlab or of the emulator. It takes its structs
// from sortlab.h, and knows nothing of array libraries.
#include "backends/emu/emu.h"
#include "core/contract.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <dlfcn.h>
#include <mutex>
#include <stdexcept>

namespace nb = nanobind;

void bind_lifetimes(nb::module_ &module);

namespace {

constexpr int NO_KERNEL_IMAGE = 209; // cudaErrorNoKernelImageForDevice

struct Library {
  void *handle;
  decltype(&::emu_stream) emu_stream; // these two are null on a GPU
  decltype(&::emu_take_error) emu_take_error;

  template <class Pointer>
  Pointer find(const std::string &name) const {
    return reinterpret_cast<Pointer>(dlsym(handle, name.c_str()));
  }

  explicit Library(const std::string &path) : handle(dlopen(path.c_str(), RTLD_NOW)) {
    if (!handle)
      throw std::runtime_error(dlerror());
    emu_stream = find<decltype(emu_stream)>("emu_stream");
    emu_take_error = find<decltype(emu_take_error)>("emu_take_error");
    if (emu_stream)
      find<decltype(&emu_schedule)>("emu_schedule")(1, true); // blocks start in order, which is quickest
  }

  // For the current device. If that fails, so will the launch, and say why.
  void load_kernels() const { find<decltype(&sortlab_load_kernels)>("sortlab_load_kernels")(); }
};

sortlab_role role_named(const char *field) {
  for (int role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    if (strcmp(sortlab_about(sortlab_role(role))->field, field) == 0)
      return sortlab_role(role);
  throw nb::key_error(field);
}

// A problem, and the variant that serves it on the current device.
struct Plan {
  Library library;
  sortlab_problem problem;
  const sortlab_variant *variant;
  uint32_t promises;
  size_t scratch_bytes; // with room to align it

  Plan(const Library &from, const std::string &op, const std::string &label, const sortlab_problem &posed)
      : library(from), problem(posed) {
    const size_t at = label.find('@');
    variant = library.find<const sortlab_variant *>("sortlab_" + op + "_" + label.substr(0, at));
    if (!variant)
      throw std::invalid_argument("no " + op + " is called '" + label +
                                  "' in this build; see `sortlab list`");
    problem.size = sizeof problem;
    problem.op = variant->op;
    promises = variant->promises;
    for (int i = 0; at != label.npos && variant->configs && variant->configs[i].name; ++i)
      if (label.substr(at + 1) == variant->configs[i].name) {
        problem.config = i + 1;
        promises |= variant->configs[i].promises;
      }
    if (at != label.npos && problem.config == 0)
      throw std::invalid_argument("'" + label + "' names no config of that variant");
    if (!sortlab_is_empty(&problem) && !variant->supports(&problem))
      throw std::invalid_argument(label + " cannot do this " + op + "; it serves " + variant->serves);
    scratch_bytes = variant->scratch_bytes(&problem);
    scratch_bytes += scratch_bytes ? SORTLAB_SCRATCH_ALIGNMENT : 0;
  }

  // On a GPU, reading the error word would mean waiting, so there bad input fails an assertion.
  sortlab_result emulate(sortlab_buffers buffers, uint64_t *error) const {
    static std::mutex emulator; // it keeps its state in globals
    const std::lock_guard lock(emulator);
    buffers.error = error;
    const sortlab_result result = variant->run(&problem, &buffers, library.emu_stream());
    if (const char *fault = library.emu_take_error())
      throw std::runtime_error(std::string(variant->name) + " failed on the emulator: " + fault);
    return result;
  }

  sortlab_result enqueue(sortlab_buffers &buffers, uintptr_t scratch, uintptr_t stream,
                         uint64_t &error) const {
    const uintptr_t padding = -scratch % SORTLAB_SCRATCH_ALIGNMENT;
    buffers.scratch = reinterpret_cast<void *>(scratch + padding);
    buffers.scratch_bytes = scratch_bytes - padding;
    const sortlab_result result = [&] {
      const nb::gil_scoped_release other_threads_may_run;
      return library.emu_stream ? emulate(buffers, &error)
                                : variant->run(&problem, &buffers, reinterpret_cast<void *>(stream));
    }();
    if (result.status != SORTLAB_OK)
      throw std::runtime_error(std::string("sortlab's ") + variant->name + " failed: " + reason_for(result));
    return result;
  }

  // The quick form, for a variant that leaves its input alone, and rows without stored values.
  void launch(uintptr_t keys_in, uintptr_t keys_out, uintptr_t indices, uintptr_t scratch,
              uintptr_t stream) const {
    sortlab_buffers buffers = {sizeof buffers, reinterpret_cast<void *>(keys_in)};
    buffers.keys_out = reinterpret_cast<void *>(keys_out);
    buffers.values_out = reinterpret_cast<void *>(indices);
    uint64_t error = 0;
    enqueue(buffers, scratch, stream, error);
  }

  // `addresses` are named as in sortlab_buffers. Returns whether the keys and the values ended in their
  // inputs; and for bad input, the name of the array and the position.
  nb::tuple run(const nb::dict &addresses, uintptr_t scratch, uintptr_t stream) const {
    sortlab_buffers buffers = {sizeof buffers};
    for (const auto [field, address] : addresses)
      sortlab_set_buffer(&buffers, role_named(nb::cast<const char *>(field)),
                         reinterpret_cast<void *>(nb::cast<uintptr_t>(address)));
    uint64_t error = 0;
    const sortlab_result result = enqueue(buffers, scratch, stream, error);
    const sortlab_input_error kind = sortlab_error_kind(error);
    const int64_t position = sortlab_error_position(error), column_unit = int64_t(1)
                                                                          << SORTLAB_ERROR_COLUMN_SHIFT;
    const sortlab_role of_strings = sortlab_column_role(int(position / column_unit), SORTLAB_COLUMN_OFFSETS);
    return nb::make_tuple(bool(result.notes & SORTLAB_KEYS_IN_INPUT),
                          bool(result.notes & SORTLAB_VALUES_IN_INPUT),
                          kind == SORTLAB_BAD_OFFSET          ? "offsets"
                          : kind == SORTLAB_UNSORTED_LEFT     ? "keys_in"
                          : kind == SORTLAB_UNSORTED_RIGHT    ? "right_keys"
                          : kind == SORTLAB_BAD_STRING_OFFSET ? sortlab_about(of_strings)->field
                                                              : "",
                          position % column_unit);
  }

  static std::string reason_for(sortlab_result result) {
    if (result.status != SORTLAB_LAUNCH_FAILED)
      return "an array is misaligned, or overlaps another";
    if (sortlab_cuda_error(result) != NO_KERNEL_IMAGE)
      return result.path;
    return "it was not built for this GPU, so put that GPU in ARCH and install it again by `pip install "
           "--force-reinstall --no-cache-dir`";
  }
};

sortlab_problem pose(int key, int value, int64_t rows, int64_t n, bool descending, int64_t k, int64_t left_n,
                     int64_t segments, bool wide_offsets, int begin_bit, int end_bit, bool by_flags,
                     bool unordered) {
  sortlab_problem p = {sizeof p, {}, sortlab_key(key), sortlab_value(value), rows, n};
  p.descending = descending;
  p.k = k;
  p.unordered = unordered;
  p.left_n = left_n;
  p.features = segments >= 0 ? SORTLAB_SEGMENTED : 0;
  p.segments = segments >= 0 ? segments : 0;
  p.wide_offsets = wide_offsets;
  p.has_bit_range = end_bit >= 0;
  p.begin_bit = begin_bit;
  p.end_bit = p.has_bit_range ? end_bit : 0;
  p.select_by = by_flags ? SORTLAB_BY_FLAGS : SORTLAB_BY_PREDICATE;
  return p;
}

// `offset_bytes` is 0 for numbers.
sortlab_column column(int key, bool descending, bool nulls_first, bool has_validity, int offset_bytes,
                      int64_t items) {
  return {offset_bytes ? SORTLAB_STRING : sortlab_key(key),
          descending,
          nulls_first,
          has_validity,
          offset_bytes == 8,
          offset_bytes ? items : 0};
}

sortlab_problem pose_table(int64_t n, const std::vector<sortlab_column> &columns) {
  sortlab_problem p = {sizeof p, {}, {}, SORTLAB_VALUE_INDEX64, 1, n};
  p.column_count = int(std::min<size_t>(columns.size(), SORTLAB_MOST_COLUMNS));
  std::copy_n(columns.begin(), p.column_count, p.columns);
  return p;
}

} // namespace

NB_MODULE(_sortlab, module) {
  using namespace nb::literals;
  nb::set_leak_warnings(false); // the package caches plans until Python exits
  nb::class_<Library>(module, "Library")
      .def(nb::init<const std::string &>())
      .def("load_kernels", &Library::load_kernels, nb::call_guard<nb::gil_scoped_release>());
  const nb::class_<sortlab_problem> opaque(module, "Problem");
  module.def("pose", pose, "key"_a, "value"_a, "rows"_a, "n"_a, "descending"_a = false, "k"_a = 0,
             "left_n"_a = 0, "segments"_a = -1, "wide_offsets"_a = false, "begin_bit"_a = 0, "end_bit"_a = -1,
             "by_flags"_a = false, "unordered"_a = false);
  const nb::class_<sortlab_column> opaque_column(module, "Column");
  module.def("column", column).def("pose_table", pose_table);
  nb::class_<Plan>(module, "Plan")
      .def(nb::init<const Library &, const std::string &, const std::string &, const sortlab_problem &>())
      .def_ro("scratch_bytes", &Plan::scratch_bytes)
      .def_prop_ro("is_stable", [](const Plan &plan) { return bool(plan.promises & SORTLAB_STABLE); })
      .def_prop_ro("overwrites_input",
                   [](const Plan &plan) { return bool(plan.promises & SORTLAB_OVERWRITES_INPUT); })
      .def("launch", &Plan::launch)
      .def("run", &Plan::run);
  bind_lifetimes(module);
}

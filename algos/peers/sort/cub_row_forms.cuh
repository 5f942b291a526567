// The forms in which cub_rows can sort a row, and which of them the sweep found fastest.
#pragma once

#include "peers/peer.cuh"

#include <array>
#include <string_view>

namespace sortlab {

enum class Method { WARP_MERGE, BLOCK_MERGE, BLOCK_RADIX };

// Takes the next number off the front of a text.
constexpr int take_number(std::string_view &text) {
  int number = 0;
  text.remove_prefix(text.find_first_of("0123456789"));
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    number = 10 * number + (text[0] - '0');
  return number;
}

// A name gives the threads on one row and the items of each. Without a method, a warp merges and a block
// takes the radix sort.
struct RowForm {
  std::string_view name, unread = name;
  int threads = take_number(unread), items = take_number(unread);
  Method method = name[0] == 'm'                     ? Method::BLOCK_MERGE
                  : name[0] == 'r' || threads > WARP ? Method::BLOCK_RADIX
                                                     : Method::WARP_MERGE;

  constexpr RowForm(const char *name) : name(name) {}
  constexpr int tile() const { return threads * items; }
};

// Odd numbers of items avoid bank conflicts. Few items suit a GPU that is mostly idle.
constexpr int CONFIG_FORMS = 12; // the first forms are always compiled, and can be chosen as configs
constexpr RowForm ROW_FORMS[] = {
    "2x4",         "4x4",        "4x8",         "8x5",         "8x8",        "8x13",        "16x9",
    "16x17",       "32x17",      "32x33",       "128x16",      "128x32",     "8x1",         "16x1",
    "32x1",        "32x2",       "32x4",        "2x5",         "4x5",        "4x7",         "4x11",
    "4x17",        "8x9",        "8x11",        "8x17",        "16x11",      "16x13",       "32x9",
    "32x13",       "merge128x2", "merge128x4",  "merge256x4",  "merge512x4", "merge64x9",   "merge64x13",
    "merge64x17",  "merge128x9", "merge128x13", "merge128x17", "merge256x9", "merge256x13", "merge256x17",
    "merge512x9",  "radix32x4",  "radix32x6",   "radix32x8",   "radix32x12", "radix32x17",  "radix32x24",
    "radix64x8",   "radix64x16", "radix64x24",  "radix128x4",  "radix128x8", "radix128x24", "radix256x8",
    "radix256x16", "radix512x8"};
constexpr int FORM_COUNT = std::size(ROW_FORMS);

constexpr int NO_FORM = -1;

// One entry of the table that `make tune-peers` writes.
struct RowChoices {
  int key_bytes;
  bool floats, with_values, fills_gpu;
  struct {
    int form, longest;
  } steps[FORM_COUNT] = {}; // in rising order

  constexpr RowChoices(int key_bytes, bool floats, bool with_values, bool fills_gpu, std::string_view text)
      : key_bytes(key_bytes), floats(floats), with_values(with_values), fills_gpu(fills_gpu) {
    for (auto *step = steps; !text.empty(); ++step, text.remove_prefix(1)) {
      const std::string_view name = text.substr(0, text.find(':'));
      while (ROW_FORMS[step->form].name != name)
        ++step->form;
      text.remove_prefix(name.size());
      step->longest = take_number(text);
    }
  }
};

constexpr RowChoices ROW_CHOICES[] = {
#include "peers/sort/cub_rows.inc"
};

constexpr bool is_compiled(int form, int key_bytes, bool floats, bool with_values) {
  for (const RowChoices &kind : ROW_CHOICES)
    for (const auto &step : kind.steps)
      if (kind.key_bytes == key_bytes && kind.floats == floats && kind.with_values == with_values &&
          step.form == form)
        return true;
  return SWEEPING || form < CONFIG_FORMS;
}

constexpr auto ROW_CONFIGS = [] {
  std::array<sortlab_config, (SWEEPING ? FORM_COUNT : CONFIG_FORMS) + 1> configs = {};
  for (size_t form = 0; form + 1 < configs.size(); ++form)
    configs[form] = {ROW_FORMS[form].name.data(), ROW_FORMS[form].tile(), 0};
  return configs;
}();

// The form that the config asks for, or else the table's.
inline int form_for(const Problem &p) {
  constexpr i64 FILLS_THE_GPU = 1 << 17;
  if (p.config > 0)
    return size_t(p.config) < ROW_CONFIGS.size() && p.n <= ROW_FORMS[p.config - 1].tile() ? p.config - 1
                                                                                          : NO_FORM;
  for (const RowChoices &kind : ROW_CHOICES)
    if (kind.key_bytes == sortlab_key_bytes(p.key) && kind.floats == sortlab_key_is_float(p.key) &&
        kind.with_values == (p.value != SORTLAB_VALUE_NONE) &&
        kind.fills_gpu == (sortlab_items(&p) >= FILLS_THE_GPU))
      for (const auto &step : kind.steps)
        if (p.n <= step.longest)
          return step.form;
  return NO_FORM;
}

} // namespace sortlab

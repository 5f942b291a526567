// The forms in which cub_rows can sort a row, and which of them the sweep found fastest.
#pragma once

#include "peers/peer.cuh"

#include <array>
#include <string_view>

namespace sortlab {

enum class Method { WARP_MERGE, BLOCK_MERGE, BLOCK_RADIX };

struct RowForm {
  std::string_view name;
  Method method;
  int threads, items; // on one row, and for each of those threads

  constexpr int tile() const { return threads * items; }
};

// Odd numbers of items avoid bank conflicts. Few items suit a GPU that is mostly idle.
constexpr int CONFIG_FORMS = 12; // the first forms are always compiled, and can be chosen as configs
constexpr RowForm ROW_FORMS[] = {
    {"2x4", Method::WARP_MERGE, 2, 4},
    {"4x4", Method::WARP_MERGE, 4, 4},
    {"4x8", Method::WARP_MERGE, 4, 8},
    {"8x5", Method::WARP_MERGE, 8, 5},
    {"8x8", Method::WARP_MERGE, 8, 8},
    {"8x13", Method::WARP_MERGE, 8, 13},
    {"16x9", Method::WARP_MERGE, 16, 9},
    {"16x17", Method::WARP_MERGE, 16, 17},
    {"32x17", Method::WARP_MERGE, 32, 17},
    {"32x33", Method::WARP_MERGE, 32, 33},
    {"128x16", Method::BLOCK_RADIX, 128, 16},
    {"128x32", Method::BLOCK_RADIX, 128, 32},
    {"8x1", Method::WARP_MERGE, 8, 1},
    {"16x1", Method::WARP_MERGE, 16, 1},
    {"32x1", Method::WARP_MERGE, 32, 1},
    {"32x2", Method::WARP_MERGE, 32, 2},
    {"32x4", Method::WARP_MERGE, 32, 4},
    {"2x5", Method::WARP_MERGE, 2, 5},
    {"4x5", Method::WARP_MERGE, 4, 5},
    {"4x7", Method::WARP_MERGE, 4, 7},
    {"4x11", Method::WARP_MERGE, 4, 11},
    {"4x17", Method::WARP_MERGE, 4, 17},
    {"8x9", Method::WARP_MERGE, 8, 9},
    {"8x11", Method::WARP_MERGE, 8, 11},
    {"8x17", Method::WARP_MERGE, 8, 17},
    {"16x11", Method::WARP_MERGE, 16, 11},
    {"16x13", Method::WARP_MERGE, 16, 13},
    {"32x9", Method::WARP_MERGE, 32, 9},
    {"32x13", Method::WARP_MERGE, 32, 13},
    {"merge128x2", Method::BLOCK_MERGE, 128, 2},
    {"merge128x4", Method::BLOCK_MERGE, 128, 4},
    {"merge256x4", Method::BLOCK_MERGE, 256, 4},
    {"merge512x4", Method::BLOCK_MERGE, 512, 4},
    {"merge64x9", Method::BLOCK_MERGE, 64, 9},
    {"merge64x13", Method::BLOCK_MERGE, 64, 13},
    {"merge64x17", Method::BLOCK_MERGE, 64, 17},
    {"merge128x9", Method::BLOCK_MERGE, 128, 9},
    {"merge128x13", Method::BLOCK_MERGE, 128, 13},
    {"merge128x17", Method::BLOCK_MERGE, 128, 17},
    {"merge256x9", Method::BLOCK_MERGE, 256, 9},
    {"merge256x13", Method::BLOCK_MERGE, 256, 13},
    {"merge256x17", Method::BLOCK_MERGE, 256, 17},
    {"merge512x9", Method::BLOCK_MERGE, 512, 9},
    {"radix32x4", Method::BLOCK_RADIX, 32, 4},
    {"radix32x6", Method::BLOCK_RADIX, 32, 6},
    {"radix32x8", Method::BLOCK_RADIX, 32, 8},
    {"radix32x12", Method::BLOCK_RADIX, 32, 12},
    {"radix32x17", Method::BLOCK_RADIX, 32, 17},
    {"radix32x24", Method::BLOCK_RADIX, 32, 24},
    {"radix64x8", Method::BLOCK_RADIX, 64, 8},
    {"radix64x16", Method::BLOCK_RADIX, 64, 16},
    {"radix64x24", Method::BLOCK_RADIX, 64, 24},
    {"radix128x4", Method::BLOCK_RADIX, 128, 4},
    {"radix128x8", Method::BLOCK_RADIX, 128, 8},
    {"radix128x24", Method::BLOCK_RADIX, 128, 24},
    {"radix256x8", Method::BLOCK_RADIX, 256, 8},
    {"radix256x16", Method::BLOCK_RADIX, 256, 16},
    {"radix512x8", Method::BLOCK_RADIX, 512, 8},
};
constexpr int FORM_COUNT = std::size(ROW_FORMS);

// One line of the table that `make tune-peers` writes. Lines of one kind stand in the order of `up_to`.
struct RowChoice {
  int key_bytes;
  bool floats, with_values, fills_gpu;
  int up_to; // of n
  std::string_view form;
};

constexpr RowChoice ROW_CHOICES[] = {
#include "peers/sort/cub_rows.inc"
    {}};

constexpr bool is_compiled(int form, int key_bytes, bool floats, bool with_values) {
  for (const RowChoice &line : ROW_CHOICES)
    if (line.key_bytes == key_bytes && line.floats == floats && line.with_values == with_values &&
        line.form == ROW_FORMS[form].name)
      return true;
  return SWEEPING || form < CONFIG_FORMS;
}

constexpr auto ROW_CONFIGS = [] {
  std::array<sortlab_config, (SWEEPING ? FORM_COUNT : CONFIG_FORMS) + 1> configs = {};
  for (size_t form = 0; form + 1 < configs.size(); ++form)
    configs[form] = {ROW_FORMS[form].name.data(), ROW_FORMS[form].tile(), 0};
  return configs;
}();

constexpr int NO_FORM = -1;

constexpr int form_named(std::string_view name) {
  for (int form = 0; form < FORM_COUNT; ++form)
    if (ROW_FORMS[form].name == name)
      return form;
  return NO_FORM;
}

// The form that the config asks for, or else the table's.
inline int form_for(const Problem &p) {
  constexpr i64 FILLS_THE_GPU = 1 << 17;
  if (p.config > 0)
    return size_t(p.config) < ROW_CONFIGS.size() && p.n <= ROW_FORMS[p.config - 1].tile() ? p.config - 1
                                                                                          : NO_FORM;
  for (const RowChoice &line : ROW_CHOICES)
    if (p.n <= line.up_to && line.key_bytes == sortlab_key_bytes(p.key) &&
        line.floats == sortlab_key_is_float(p.key) && line.with_values == (p.value != SORTLAB_VALUE_NONE) &&
        line.fills_gpu == (sortlab_items(&p) >= FILLS_THE_GPU))
      return form_named(line.form);
  return NO_FORM;
}

} // namespace sortlab

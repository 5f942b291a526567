// Tile shapes, and lists of them that double as a variant's configs.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

// Passes a type to a generic lambda.
template <class T>
struct TypeOf {
  using type = T;
};

struct ShapeName {
  char chars[12] = {};
  int length = 0;

  constexpr ShapeName(int threads, int items) {
    append(threads);
    chars[length++] = 'x';
    append(items);
  }
  constexpr void append(int number) {
    if (number >= 10)
      append(number / 10);
    chars[length++] = char('0' + number % 10);
  }
};

// THREADS work on one tile, with ITEMS each.
template <int THREADS_, int ITEMS_>
struct Shape {
  static constexpr int THREADS = THREADS_, ITEMS = ITEMS_, TILE = THREADS * ITEMS;
  static constexpr ShapeName NAME = {THREADS, ITEMS};
};

template <class... Shapes>
struct ShapeList {
  static constexpr int COUNT = sizeof...(Shapes);
  static constexpr sortlab_config CONFIGS[] = {{Shapes::NAME.chars, Shapes::TILE, 0}..., {}};

  // For rows that must fit one tile: the config asked for, or else the smallest that is large enough; or 0.
  static int config_for_row(const sortlab_problem &p) {
    int best = 0;
    for (int config = 1; config <= COUNT; ++config)
      if ((p.config == 0 || p.config == config) && p.n <= CONFIGS[config - 1].tile &&
          (best == 0 || CONFIGS[config - 1].tile < CONFIGS[best - 1].tile))
        best = config;
    return best;
  }

  // Returns visit(shape) for the shape of a config, counted from 1.
  template <class Visit>
  static auto with(int config, Visit visit) {
    std::common_type_t<decltype(visit(Shapes{}))...> result = {};
    int index = 0;
    ((++index == config ? void(result = visit(Shapes{})) : void()), ...);
    return result;
  }
};

} // namespace sortlab

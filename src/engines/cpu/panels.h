// Gathers scattered lines of a matrix into panels, in which a product reads them straight through.
#pragma once

#include <algorithm>

#include "core/element.h"
#include "engines/cpu/simd.h"

namespace dnnshim::impl::host {

DNNSHIM_INLINED inline bool is_run(const int64_t* offsets, int count) {
  bool run = true;
  for (int i = 1; i < count; ++i) run = run && offsets[i] == offsets[0] + i;
  return run;
}

#ifdef __clang__
#define DNNSHIM_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define DNNSHIM_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, decltype((a) < (b)){__VA_ARGS__})
#endif

// Writes the 4 cells that start at each of 4 lines as 4 steps of a panel.
template <int kWidth, class Real>
DNNSHIM_INLINED inline void transpose(Real* to, const Real* from, const int64_t* lines) {
  using V = Vector<Real, kLanes<Real>>;
  if constexpr (kLanes<Real> == 4) {
    const V a = load_lanes<V>(from + lines[0]), b = load_lanes<V>(from + lines[1]);
    const V c = load_lanes<V>(from + lines[2]), d = load_lanes<V>(from + lines[3]);
    const V ab0 = DNNSHIM_SHUFFLE(a, b, 0, 4, 1, 5), ab1 = DNNSHIM_SHUFFLE(a, b, 2, 6, 3, 7);
    const V cd0 = DNNSHIM_SHUFFLE(c, d, 0, 4, 1, 5), cd1 = DNNSHIM_SHUFFLE(c, d, 2, 6, 3, 7);
    store_lanes(to, DNNSHIM_SHUFFLE(ab0, cd0, 0, 1, 4, 5));
    store_lanes(to + kWidth, DNNSHIM_SHUFFLE(ab0, cd0, 2, 3, 6, 7));
    store_lanes(to + int64_t{2} * kWidth, DNNSHIM_SHUFFLE(ab1, cd1, 0, 1, 4, 5));
    store_lanes(to + int64_t{3} * kWidth, DNNSHIM_SHUFFLE(ab1, cd1, 2, 3, 6, 7));
  } else {
    for (int64_t k = 0; k < 4; k += 2) {
      for (int64_t i = 0; i < 4; i += 2) {
        const V a = load_lanes<V>(from + lines[i] + k), b = load_lanes<V>(from + lines[i + 1] + k);
        store_lanes(to + k * kWidth + i, DNNSHIM_SHUFFLE(a, b, 0, 2));
        store_lanes(to + (k + 1) * kWidth + i, DNNSHIM_SHUFFLE(a, b, 1, 3));
      }
    }
  }
}

// Steps `first` to `last` of one panel.
template <int kWidth, class Real>
DNNSHIM_INLINED inline void pack_panel(Real* to, const Real* from, const int64_t* lines,
                                       const int64_t* steps, int64_t first, int64_t last) {
  if (is_run(lines, kWidth)) {
    for (int64_t k = first; k < last; ++k) {
      std::memcpy(to + k * kWidth, from + lines[0] + steps[k], kWidth * sizeof(Real));
    }
    return;
  }
  for (int64_t next = 0; next < kWidth; next += 4) {
    const int64_t i = std::min<int64_t>(next, kWidth - 4);
    const int64_t four[] = {lines[i], lines[i + 1], lines[i + 2], lines[i + 3]};
    const bool adjacent = is_run(four, 4);
    for (int64_t k = first; k < last;) {
      Real* const cells = to + k * kWidth + i;
      const Real* const step = from + steps[k];
      if (adjacent) {
        std::memcpy(cells, step + four[0], 4 * sizeof(Real));
      } else if (k + 4 <= last && is_run(steps + k, 4)) {
        transpose<kWidth>(cells, step, four);
        k += 3;
      } else {
        for (int j = 0; j < 4; ++j) cells[j] = step[four[j]];
      }
      ++k;
    }
  }
}

// Panel p holds from[lines[p * kWidth + i] + steps[k]] at k * kWidth + i.
template <int kWidth, class Real>
DNNSHIM_INLINED inline void pack(Real* to, const void* from, Type type, const int64_t* lines,
                                 int64_t panels, const int64_t* steps, int64_t depth) {
  if (type == Type::f16 || type == Type::bf16) {
    for (int64_t p = 0; p < panels; ++p) {
      for (int64_t k = 0; k < depth; ++k) {
        for (int i = 0; i < kWidth; ++i)
          *to++ = load<Real>(from, type, lines[p * kWidth + i] + steps[k]);
      }
    }
    return;
  }
  // Memory is read in the direction in which it runs, a few streams at a time.
  const int64_t stretch = lines[1] == lines[0] + 1 ? 16 : depth;
  for (int64_t first = 0; first < depth; first += stretch) {
    for (int64_t p = 0; p < panels; ++p) {
      pack_panel<kWidth>(to + p * kWidth * depth, static_cast<const Real*>(from),
                         lines + p * kWidth, steps, first, std::min(first + stretch, depth));
    }
  }
}

}  // namespace dnnshim::impl::host

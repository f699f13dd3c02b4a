// The spatial transformer.
#include <algorithm>
#include <cmath>

#include "layout.h"
#include "operations.h"
#include "values.h"

namespace standin {
namespace {

Tensor run_of(const Tensor& transformer, size_t each) {
  return {true, transformer.type, 1, {static_cast<int>(transformer.extent[0] * each)}, {1}};
}

// Visits each product of a matrix's entry and a base coordinate, and the grid's entry that it adds
// to.
template <class Visit>
void each_term(const Tensor& transformer, const Visit& visit) {
  const int height = transformer.extent[2], width = transformer.extent[3];
  const auto place = [](size_t i, int cells) {
    return cells > 1 ? 2.0 * static_cast<double>(i) / (cells - 1) - 1 : -1;
  };
  for (size_t i = 0; i < transformer.extent[0] * spatial_count(transformer) * size_t{2}; ++i) {
    const double base[] = {place(i / 2 % width, width), place(i / 2 / width % height, height), 1};
    for (size_t k = 0; k < 3; ++k) visit(i, i / 2 / width / height * 6 + i % 2 * 3 + k, base[k]);
  }
}

}  // namespace

void make_grid(const Tensor& transformer, const void* theta, void* grid) {
  const Tensor matrices = run_of(transformer, 6),
               places = run_of(transformer, 2 * spatial_count(transformer));
  const Values entries = load({&matrices, theta});
  Values sums(places.extent[0]);
  each_term(transformer,
            [&](size_t place, size_t entry, double base) { sums[place] += entries[entry] * base; });
  store(sums, 1, 0, {&places, grid});
}

void grid_backward(const Tensor& transformer, const void* dgrid, void* dtheta) {
  const Tensor matrices = run_of(transformer, 6),
               places = run_of(transformer, 2 * spatial_count(transformer));
  const Values gradient = load({&places, dgrid});
  Values sums(matrices.extent[0]);
  each_term(transformer, [&](size_t place, size_t entry, double base) {
    sums[entry] += gradient[place] * base;
  });
  store(sums, 1, 0, {&matrices, dtheta});
}

void sample_grid(const Tensor& transformer, const Blend& blend, const Input& x, const void* grid,
                 const Output& y) {
  check_alike(transformer, usable(y.tensor));
  check_image(usable(x.tensor));
  const size_t cells = spatial_count(transformer), channels = transformer.extent[1];
  const int height = x.tensor->extent[2], width = x.tensor->extent[3];
  const Tensor places = run_of(transformer, 2 * cells);
  const Values image = load(x), where = load({&places, grid});
  Values sums(element_count(transformer));
  // A tent over each cell of x.
  const auto tent = [](double coordinate, int cell, int extent) {
    return std::max(1 - std::abs((coordinate + 1) / 2 * (extent - 1) - cell), 0.0);
  };
  for (size_t i = 0; i < sums.size(); ++i) {
    const double* const place = &where[(i / cells / channels * cells + i % cells) * 2];
    for (int cell = 0; cell < height * width; ++cell)
      sums[i] += image[i / cells * height * width + cell] * tent(place[0], cell % width, width) *
                 tent(place[1], cell / width, height);
  }
  store(sums, blend, y);
}

}  // namespace standin

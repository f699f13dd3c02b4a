// Tensors that are walked together, with as few axes as their strides allow.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/layout.h"

namespace dnnshim::impl::tuned {

template <size_t N>
struct Run {
  int64_t extent;
  std::array<int64_t, N> strides;

  // Makes each step `size` of the old ones.
  void group(int64_t size) {
    extent = (extent + size - 1) / size;
    for (int64_t& stride : strides) stride *= size;
  }
};

// Innermost first by the last tensor, with axes that continue each other in all of them made one.
template <size_t N>
std::vector<Run<N>> merged_axes(const std::array<Layout, N>& tensors) {
  std::vector<Run<N>> axes, merged;
  for (int i = 0; i < kMaxRank; ++i) {
    if (tensors.back().dims[i] <= 1) continue;
    axes.push_back({tensors.back().dims[i], {}});
    for (size_t k = 0; k < N; ++k) axes.back().strides[k] = tensors[k].strides[i];
  }
  std::sort(axes.begin(), axes.end(), [](const Run<N>& a, const Run<N>& b) {
    return std::abs(a.strides.back()) < std::abs(b.strides.back());
  });
  for (const Run<N>& axis : axes) {
    bool continues = !merged.empty();
    for (size_t k = 0; k < N && continues; ++k)
      continues = axis.strides[k] == merged.back().strides[k] * merged.back().extent;
    if (continues) {
      merged.back().extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.emplace_back(Run<N>{1, {}}).strides.fill(1);
  return merged;
}

// Whether whole, aligned vectors lie along that axis of tensor number `k`.
template <size_t N>
bool has_vectors(const Layout& tensor, const std::vector<Run<N>>& axes, size_t k, size_t along,
                 int lanes) {
  for (size_t i = 0; i < axes.size(); ++i) {
    if (i == along ? axes[i].strides[k] != 1 : axes[i].strides[k] % lanes != 0) return false;
  }
  return axes[along].extent % lanes == 0 && tensor.alignment >= lanes * size_of(tensor.type);
}

// The same for a tensor by itself, with its axes as they are.
inline bool has_packs(const Layout& tensor, int along, int64_t lanes) {
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (axis == along ? tensor.strides[axis] != 1 : tensor.strides[axis] % lanes != 0) return false;
  }
  return tensor.dims[along] % lanes == 0 && tensor.alignment >= lanes * size_of(tensor.type);
}

}  // namespace dnnshim::impl::tuned

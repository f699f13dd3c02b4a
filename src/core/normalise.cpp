#include "core/normalise.h"

#include <algorithm>

namespace dnnshim::impl {
namespace {

// Moves `count` values to the end of the array, and fills the places from `from` on before them.
template <class Array>
void align_right(Array& values, int from, int count, int64_t filler) {
  std::copy_backward(values.begin() + from, values.begin() + from + count, values.end());
  std::fill(values.begin() + from, values.end() - count, filler);
}

}  // namespace

Problem normalise(const Problem& problem) {
  Problem p = problem;
  const int axes = std::max(p.spatial(), 0);
  for (Axes* values : {&p.window, &p.stride, &p.dilation}) align_right(*values, 0, axes, 1);
  for (Axes* values : {&p.pad_before, &p.pad_after}) align_right(*values, 0, axes, 0);
  for (Layout& tensor : p.tensors) {
    if (!tensor.present()) continue;
    if (tensor.rank == 1) tensor.dims[1] = 1;
    align_right(tensor.dims, 2, axes, 1);
    align_right(tensor.strides, 2, axes, 0);
    tensor.rank = kMaxRank;
  }
  if (p.op == Op::deconv) {
    p.op = Op::conv;
    std::swap(p[kX], p[kY]);
    if (p.pass != Pass::dw) p.pass = p.pass == Pass::fwd ? Pass::dx : Pass::fwd;
  }
  p.outpad = {};
  p.ceil = p.any_output = false;
  tidy(p);
  return p;
}

void tidy(Problem& p) {
  for (Layout& tensor : p.tensors) {
    for (int i = 0; i < tensor.rank; ++i) {
      if (tensor.dims[i] < 2) tensor.strides[i] = 0;
    }
  }
  for (int i = 0; i < kMaxSpatial; ++i) {
    if (p.window[i] == 1) p.dilation[i] = 1;
    if (p.op != Op::avgpool || !p.count_pad) p.pad_after[i] = 0;
  }
  if (p.type() != Type::f32) p.tf32 = false;
  p.set_scalars(class_of(p));
}

Problem denormalise(Problem p) {
  p.any_output = p.is_pool();
  for (int i = 0; p.is_conv() && i < kMaxSpatial; ++i) {
    p.pad_after[i] = pads_equally(p, i) ? p.pad_before[i] : std::max<int64_t>(overhang(p, i), 0);
  }
  // Only as a deconv can a data gradient have a bias or a ReLU.
  if (p.op == Op::conv && p.pass == Pass::dx && p.has_epilogue()) {
    for (int i = 0; i < kMaxSpatial; ++i) p.outpad[i] = p.pad_after[i] - overhang(p, i);
    std::swap(p[kX], p[kY]);
    p.op = Op::deconv;
    p.pass = Pass::fwd;
  }
  p.set_scalars(example_of(p));
  return p;
}

bool is_3d(const Problem& p) {
  for (const Layout& tensor : p.tensors) {
    if (tensor.present() && tensor.dims[2] != 1) return true;
  }
  return p.pad_before[0] != 0 || p.window[0] != 1;
}

}  // namespace dnnshim::impl

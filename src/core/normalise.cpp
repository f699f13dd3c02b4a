#include "core/normalise.h"

namespace dnnshim::impl {

Problem normalise(const Problem& problem) {
  Problem p = problem;
  for (Layout& tensor : p.tensors) {
    if (!tensor.present()) continue;
    if (tensor.rank == 1) tensor.dims[1] = 1;
    const int own = std::max(tensor.rank - 2, 0);
    align_right(tensor.dims, 2, own, 1);
    align_right(tensor.strides, 2, own, 0);
    tensor.rank = kMaxRank;
  }
  p.op->normalise(p, std::max(problem.spatial(), 0));
  tidy(p);
  return p;
}

void tidy(Problem& p) {
  for (Layout& tensor : p.tensors) {
    for (int i = 0; i < tensor.rank; ++i) {
      if (tensor.dims[i] < 2) tensor.strides[i] = 0;
    }
  }
  p.op->tidy(p);
  if (p.type() != Type::f32 && !p.has_wide_result()) p.tf32 = false;
  p.set_scalars(class_of(p));
}

Problem denormalise(Problem p) {
  p.op->denormalise(p);
  p.set_scalars(example_of(p));
  return p;
}

bool has_depth(const Problem& p) {
  return std::any_of(p.tensors.begin(), p.tensors.end(),
                     [](const Layout& tensor) { return tensor.present() && tensor.dims[2] != 1; });
}

}  // namespace dnnshim::impl

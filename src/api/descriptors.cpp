#include "api/descriptors.h"

#include "core/defs/window.h"

namespace dnnshim::impl {
namespace {

Axes checked_axes(const char* name, int axes, const int64_t* values, int64_t least) {
  Axes out{least, least, least};
  std::copy_n(&need(values, name), axes, out.begin());
  for (const int64_t value : out) check_step(name, value, least);
  return out;
}

}  // namespace

Window Window::make(int axes, const int64_t* size, const int64_t* pad, const int64_t* stride,
                    const int64_t* dilation) {
  if (axes < 1 || axes > kMaxSpatial) {
    reject("the number of spatial axes is ", axes, "; it must be from 1 to ", kMaxSpatial);
  }
  Window window;
  window.axes = axes;
  if (size != nullptr) window.size = checked_axes("window", axes, size, 1);
  if (dilation != nullptr) window.dilation = checked_axes("dilation", axes, dilation, 1);
  window.stride = checked_axes("stride", axes, stride, 1);
  window.pad_before = window.pad_after = checked_axes("pad", axes, pad, 0);
  return window;
}

void Window::set_pad_after(int count, const int64_t* pad) {
  require_set();
  if (count != axes) reject(count, " pads were given for a descriptor with ", axes, " axes");
  pad_after = checked_axes("pad", axes, pad, 0);
}

void Window::require_set() const {
  if (axes == 0) reject("the convolution or pooling descriptor has not been set");
}

void Window::require_2d() const {
  require_set();
  if (axes != 2) reject("the descriptor has ", axes, " spatial axes; use the Nd function");
}

void Window::apply(int rank, dnnshimOp_t& op) const {
  require_set();
  if (rank != axes + 2) {
    reject("the descriptor has ", axes, " spatial axes, so it needs tensors of rank ", axes + 2,
           ", not ", rank);
  }
  std::copy(size.begin(), size.end(), op.window);
  std::copy(stride.begin(), stride.end(), op.stride);
  std::copy(dilation.begin(), dilation.end(), op.dilation);
  std::copy(pad_before.begin(), pad_before.end(), op.padBefore);
  std::copy(pad_after.begin(), pad_after.end(), op.padAfter);
}

void give_values(int64_t* out, int capacity, const int64_t* values, int count) {
  if (out != nullptr) std::copy_n(values, std::clamp(capacity, 0, count), out);
}

void give_each(std::initializer_list<int64_t*> outs, const int64_t* values) {
  for (int64_t* out : outs) give(out, *values++);
}

}  // namespace dnnshim::impl

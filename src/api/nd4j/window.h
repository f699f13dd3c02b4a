// What convolution and pooling have in common: the integer arguments, and libnd4j's size rules.
#pragma once

#include "api/nd4j/builder.h"
#include "api/nd4j/invocation.h"

namespace dnnshim::impl::nd4j {

// One spatial axis. Tap t of window o lies on cell o * stride - before + t * dilation. The cells
// are x's and the windows are y's, or the other way round for deconv2d.
struct Sweep {
  int64_t cells, windows;
  int64_t size, stride, dilation;
  int64_t before;  // negative if the first cells are skipped

  int64_t reach() const { return (size - 1) * dilation + 1; }
  // How far the last window passes the last cell; negative if it stops short.
  int64_t overhang() const { return (windows - 1) * stride + reach() - before - cells; }
};

class Window {
 public:
  // `filter` has a convolution's window extents, and is empty for pooling.
  Window(const Invocation& call, const Shape& x, const Shape& filter);
  // 1x1 windows, side by side.
  Window(const Shape& x, bool channels_last);

  bool channels_last() const { return data_axes_[1][0] != 1; }
  int64_t channels() const { return x_[data_axes_[1][0]]; }
  Shape output_shape(int64_t channels) const;
  // x, y or a gradient of one, as N, C, then the spatial axes.
  Value data(const Array& array) const;
  // A tensor of cells, without those that come before the first window.
  Value reached(const Value& cells) const;
  bool skips_cells() const;
  // Sets the options for a problem on reached() cells.
  void apply(Problem& problem) const;

  std::vector<Sweep> axes;

 private:
  Shape x_;
  bool transposed_;
  Grouping data_axes_;
};

}  // namespace dnnshim::impl::nd4j

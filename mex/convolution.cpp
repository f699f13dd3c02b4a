#include "convolution.h"

namespace dnnshim::vl {

int64_t spread(int64_t count, int64_t step, const char* name) {
  if (count > (int64_t{1} << 53) / step) {
    fail("badValue", name, " spreads ", count, " cells over more than 2^53; give a smaller one");
  }
  return (count - 1) * step + 1;
}

Convolution::Convolution(Call& call, int count, const mxArray* const* arguments,
                         std::vector<Option> options)
    : call_(call) {
  const auto limit = [&](const Value& value) {
    constexpr double kUnlimited = 0x1p62;
    call.limit_workspace(static_cast<int64_t>(std::min(value.number(true), kUnlimited)));
  };
  options.insert(options.end(), {flag("NoDerData", no_dx_),
                                 flag("NoDerFilters", no_df_),
                                 flag("NoDerBiases", no_db_),
                                 {"CudnnWorkSpaceLimit", true, limit}});
  const mxArray* const dy =
      read_arguments(call, count, arguments, {{"X", "F", "B"}, 1, 3, std::move(options)});
  x_ = &call.input(arguments[0], "X");
  f_ = &call.input(arguments[1], "F");
  b_ = &call.input(arguments[2], "B");
  if (dy != nullptr) dy_ = &call.input(dy, "DZDY");
}

// The identity is a filter of a single 1 for each channel, in a group of its own.
Tensor Convolution::filters() const {
  if (!f_->empty()) return *f_;
  Array& ones = call_.temporary({1, 1, 1, x_->shape().channels});
  if (call_.type() == DNNSHIM_DATA_FLOAT) {
    std::fill_n(ones.modify<float>(), ones.size(), 1.0F);
  } else {
    std::fill_n(ones.modify<double>(), ones.size(), 1.0);
  }
  return ones;
}

void Convolution::run(dnnshimOpKind_t kind, const Shape& y, const Options& options) const {
  if (!b_->empty()) expect_count(*b_, "B", y.channels, "one for each channel of Y, or none");
  const bool transposed = kind == DNNSHIM_OP_DECONV;
  if (dy_ == nullptr) {
    const Array& result = call_.output(0, y);
    if (result.empty()) return;
    Op op = (transposed ? deconv : conv)(*x_, filters(), result, options);
    call_.run(b_->empty() ? op : op.bias(b_->vector()));
    return;
  }
  expect_gradient(*dy_, y);
  if (!no_dx_) {
    const Array& dx = call_.output(0, x_->shape());
    if (!dx.empty()) call_.run((transposed ? deconv_dx : conv_dx)(*dy_, filters(), dx, options));
  }
  if (!no_df_ && !f_->empty() && call_.wants(1)) {
    call_.run((transposed ? deconv_dw : conv_dw)(*x_, *dy_, call_.output(1, f_->shape()), options));
  }
  if (!no_db_ && !b_->empty() && call_.wants(2)) {
    call_.run(bias_db(*dy_, call_.output_like(2, *b_).vector()));
  }
}

}  // namespace dnnshim::vl

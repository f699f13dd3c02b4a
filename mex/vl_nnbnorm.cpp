// MatConvNet's moments are the mean and the deviation; dnnshim's are the mean and its inverse.
// They are few, so the host converts them.
#include <cmath>

#include "arguments.h"

namespace dnnshim::vl {
namespace {

template <class T>
class BatchNorm {
 public:
  // `given` may be null.
  BatchNorm(Call& call, const Array& x, const Array& g, const Array& b, const Array* given,
            double epsilon)
      : call_(call),
        x_(x),
        g_(g),
        b_(b),
        given_(given),
        epsilon_(epsilon),
        channels_(x.shape().channels) {}

  void forward() const {
    const Array& y = call_.output(0, x_.shape());
    if (given_ != nullptr) {
      normalise_as_given(y);
      return hand_back(1);
    }
    if (!call_.wants(1)) return call_.run(train(y));
    Array& moments = call_.output(1, {channels_, 2});
    call_.run(with_saved(train(y), moments));
    publish(moments);
  }

  void backward(const Array& dy) const {
    const Array& dx = call_.output(0, x_.shape());
    const Array &dg = call_.output(1, {channels_, 1}), &db = call_.output(2, {channels_, 1});
    const Op op = batchnorm_backward(x_, dy, g_.vector(), dx, dg.vector(), db.vector(), options());
    if (given_ != nullptr) {
      Array& saved = call_.temporary({channels_, 2});
      std::copy_n(given_->read<T>(), 2 * channels_, saved.modify<T>());
      invert_deviations(saved);
      call_.run(with_saved(op, saved));
      return hand_back(3);
    }
    if (!call_.wants(3)) return call_.run(op);
    // Only the forward pass gives the moments. Its result goes where dx will.
    Array& moments = call_.output(3, {channels_, 2});
    call_.run(with_saved(train(dx), moments));
    call_.run(with_saved(op, moments));
    publish(moments);
  }

 private:
  Options options() const { return Options().epsilon(epsilon_); }
  Op train(const Array& y) const {
    return batchnorm_train(x_, g_.vector(), b_.vector(), y, options());
  }
  Op with_saved(Op op, const Array& saved) const {
    return op.saved(saved.vector(0, channels_), saved.vector(channels_, channels_));
  }

  void invert_deviations(Array& moments) const {
    T* const deviations = moments.modify<T>() + channels_;
    for (int64_t c = 0; c < channels_; ++c) deviations[c] = 1 / deviations[c];
  }

  void publish(Array& moments) const {
    if (!x_.empty()) return invert_deviations(moments);
    std::fill_n(moments.modify<T>() + channels_, channels_, static_cast<T>(std::sqrt(epsilon_)));
  }

  void hand_back(int position) const {
    if (!call_.wants(position)) return;
    std::copy_n(given_->read<T>(), given_->size(),
                call_.output_like(position, *given_).template modify<T>());
  }

  // Squaring a deviation could overflow, so it goes into the scale. The variance and epsilon are
  // then one half each, since old cuDNN takes no epsilon of 0.
  void normalise_as_given(const Array& y) const {
    Array& derived = call_.temporary({channels_, 2});
    const T *const g = g_.read<T>(), *const deviations = given_->read<T>() + channels_;
    T* const values = derived.modify<T>();
    for (int64_t c = 0; c < channels_; ++c) values[c] = g[c] / deviations[c];
    std::fill_n(values + channels_, channels_, T(0.5));
    call_.run(batchnorm_infer(x_, derived.vector(0, channels_), b_.vector(),
                              given_->vector(0, channels_), derived.vector(channels_, channels_), y,
                              Options().epsilon(0.5)));
  }

  Call& call_;
  const Array &x_, &g_, &b_;
  const Array* given_;
  double epsilon_;
  int64_t channels_;
};

void nnbnorm(Call& call, int count, const mxArray* const* arguments) {
  double epsilon = 1e-4;
  const mxArray* moments = nullptr;
  const mxArray* const gradient =
      read_arguments(call, count, arguments,
                     {{"X", "G", "B"},
                      2,
                      4,
                      {{"Epsilon", true, [&](const Value& value) { epsilon = value.number(); }},
                       {"Moments", true, [&](const Value& value) { moments = value.array(); }}}});
  const Array& x = call.input(arguments[0], "X");
  const Array& g = call.input(arguments[1], "G");
  const Array& b = call.input(arguments[2], "B");
  const Array* const dy = gradient != nullptr ? &call.input(gradient, "DZDY") : nullptr;
  const Array* const given = moments != nullptr ? &call.input(moments, "Moments") : nullptr;
  const int64_t channels = x.shape().channels;
  expect_count(g, "G", channels, "one for each channel of X");
  expect_count(b, "B", channels, "one for each channel of X");
  if (given != nullptr) expect_count(*given, "Moments", 2 * channels, "two for each channel of X");
  if (dy != nullptr) expect_gradient(*dy, x.shape());

  const auto run = [&](auto zero) {
    const BatchNorm<decltype(zero)> layer(call, x, g, b, given, epsilon);
    return dy != nullptr ? layer.backward(*dy) : layer.forward();
  };
  return call.type() == DNNSHIM_DATA_FLOAT ? run(0.0F) : run(0.0);
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnbnorm(call, nrhs, prhs); });
}

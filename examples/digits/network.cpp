#include "network.h"

#include <cmath>

namespace digits {
namespace {

constexpr double kMomentum = 0.9;

}  // namespace

Network::Network(const Group& group, const dnnshim::Dims& input, Random random)
    : handle_(group.handle), all_reduce_(group.all_reduce), random_(random) {
  activation(input);
}

Network& Network::conv(int channels, int window, const dnnshim::Options& options) {
  const bool is_first = activations_.size() == 1;
  const Variable x = activations_.back();
  const Variable w = parameter({channels, x.value.dims()[1], window, window});
  const Variable y = activation(dnnshim::output_dims(DNNSHIM_OP_CONV, x.value, w.value, options));

  std::vector<float> weights(w.value.size());
  const size_t fan_in = weights.size() / channels;
  const float bound = 1 / std::sqrt(static_cast<float>(fan_in));
  for (float& weight : weights) weight = random_.between(-bound, bound);
  w.value.upload(weights);

  add_forward(dnnshim::conv(x.value, w.value, y.value, options));
  add_backward(dnnshim::conv_dw(x.value, y.gradient, w.gradient, options));
  if (!is_first) add_backward(dnnshim::conv_dx(y.gradient, w.value, x.gradient, options));
  return *this;
}

Network& Network::bias() {
  const Variable x = activations_.back();
  const Variable b = parameter(x.value.dims()[1]);
  const Variable y = activation(x.value.dims());
  add_forward(dnnshim::bias(x.value, b.value, y.value));
  add_backward(dnnshim::bias_db(y.gradient, b.gradient));
  add_backward(dnnshim::copy(y.gradient, x.gradient));
  return *this;
}

Network& Network::batchnorm() {
  const Variable x = activations_.back();
  const int64_t channels = x.value.dims()[1];
  const Variable scale = parameter(channels, 1);
  const Variable shift = parameter(channels);
  const Array& batch_mean = array(channels);
  const Array& batch_invstd = array(channels);
  const Array& mean = array(channels);
  const Array& var = array(channels, 1);
  const Variable y = activation(x.value.dims());

  inference_.emplace_back(
      handle_, dnnshim::batchnorm_infer(x.value, scale.value, shift.value, mean, var, y.value));
  training_.emplace_back(handle_,
                         dnnshim::batchnorm_train(x.value, scale.value, shift.value, y.value)
                             .saved(batch_mean, batch_invstd)
                             .running(mean, var)
                             .across(all_reduce_));
  add_backward(dnnshim::batchnorm_backward(x.value, y.gradient, scale.value, x.gradient,
                                           scale.gradient, shift.gradient)
                   .saved(batch_mean, batch_invstd)
                   .across(all_reduce_));
  return *this;
}

Network& Network::relu() {
  const Variable x = activations_.back();
  const Variable y = activation(x.value.dims());
  add_forward(dnnshim::relu(x.value, y.value));
  add_backward(dnnshim::relu_dx(x.value, y.gradient, x.gradient));
  return *this;
}

Network& Network::maxpool(int window) {
  const dnnshim::Options options = dnnshim::Options().window(window);
  const Variable x = activations_.back();
  const Variable y = activation(dnnshim::output_dims(DNNSHIM_OP_MAXPOOL, x.value, {}, options));
  add_forward(dnnshim::maxpool(x.value, y.value, options));
  add_backward(dnnshim::maxpool_dx(x.value, y.gradient, x.gradient, options));
  return *this;
}

Network& Network::logsoftmax() {
  const Variable x = activations_.back();
  const Variable y = activation(x.value.dims());
  add_forward(dnnshim::logsoftmax(x.value, y.value, 1));
  add_backward(dnnshim::logsoftmax_dx(y.value, y.gradient, x.gradient, 1));
  return *this;
}

std::vector<float> Network::infer(const std::vector<float>& input) {
  return run(inference_, input);
}

std::vector<float> Network::forward(const std::vector<float>& input) {
  return run(training_, input);
}

void Network::learn(const std::vector<float>& gradient) {
  activations_.back().gradient.upload(gradient);
  for (dnnshim::Plan& plan : backward_) plan.run();
  for (const Variable& own : parameters_) {
    if (all_reduce_.sum == nullptr) break;
    dnnshim::check(all_reduce_.sum(all_reduce_.user, own.gradient.data(), DNNSHIM_DATA_FLOAT,
                                   own.gradient.size(), handle_.stream()));
  }
  for (dnnshim::Plan& plan : update_) plan.run();
}

Network::Array& Network::array(const dnnshim::Dims& dims, float fill) {
  arrays_.emplace_back(handle_, dims);
  handle_.run(dnnshim::fill(arrays_.back(), fill));
  return arrays_.back();
}

Network::Variable Network::activation(const dnnshim::Dims& dims) {
  activations_.push_back({array(dims), array(dims)});
  return activations_.back();
}

Network::Variable Network::parameter(const dnnshim::Dims& dims, float fill) {
  const Variable added = {array(dims, fill), array(dims)};
  parameters_.push_back(added);
  const Array& velocity = array(dims);
  // velocity = gradient + momentum * velocity, then value -= velocity.
  update_.emplace_back(handle_, dnnshim::copy(added.gradient, velocity).blend(1, kMomentum));
  update_.emplace_back(handle_, dnnshim::copy(velocity, added.value).blend(-1, 1));
  return added;
}

void Network::add_forward(const dnnshim::Op& op) {
  inference_.emplace_back(handle_, op);
  training_.emplace_back(handle_, op);
}

// Gradients flow from the last layer to the first.
void Network::add_backward(const dnnshim::Op& op) { backward_.emplace_front(handle_, op); }

std::vector<float> Network::run(Plans& plans, const std::vector<float>& input) {
  activations_.front().value.upload(input);
  for (dnnshim::Plan& plan : plans) plan.run();
  return activations_.back().value.download();
}

}  // namespace digits

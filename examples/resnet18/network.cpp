// ResNet-18 on libnd4j's ops, with the plain ops for the ReLUs and the sums.
#include "network.h"

#include <deque>

#include "dnnshim/nd4j.hpp"
#include "preprocess.h"

namespace resnet {
namespace {

using dnnshim::Tensor;
using dnnshim::nd4j::Call;
using dnnshim::nd4j::ShapeInfo;

constexpr int kValid = 0, kChannelsFirst = 0;
constexpr int kOutputsInputsWindow = 1;  // the weight format that PyTorch stores

// Each layer is queued as it is named. Its memory stays until the network goes.
class Network {
 public:
  Network(const dnnshim::Handle& handle, const Safetensors& weights)
      : handle_(handle), weights_(weights) {}

  std::vector<float> logits(const std::vector<float>& image) {
    arrays_.emplace_back(handle_, dnnshim::Dims{1, 3, kSide, kSide}, image);
    Tensor x = arrays_.back().tensor();
    x = relu(norm("bn1", conv("conv1", x, 64, 7, 2)));
    x = run(Call("maxpool2d").iargs({3, 3, 2, 2, 1, 1, 1, 1, kValid}), {x});
    for (int stage = 0; stage < 4; ++stage) {
      const std::string name = "layer" + std::to_string(stage + 1);
      x = block(name + ".0.", x, 64 << stage, stage == 0 ? 1 : 2);
      x = block(name + ".1.", x, 64 << stage, 1);
    }
    const int64_t side = x.dims()[2];
    x = run(Call("avgpool2d").iargs({side, side, 1, 1, 0, 0, 1, 1, kValid, 0}), {x});
    classify(x);
    return arrays_.back().download();
  }

 private:
  Tensor block(const std::string& name, const Tensor& x, int channels, int stride) {
    Tensor y = relu(norm(name + "bn1", conv(name + "conv1", x, channels, 3, stride)));
    y = norm(name + "bn2", conv(name + "conv2", y, channels, 3, 1));
    const Tensor shortcut = stride == 1 ? x
                                        : norm(name + "downsample.1",
                                               conv(name + "downsample.0", x, channels, 1, stride));
    handle_.run(dnnshim::copy(shortcut, y).blend(1, 1));
    return relu(y);
  }

  Tensor conv(const std::string& name, const Tensor& x, int channels, int window, int stride) {
    return convolve({x, weight(name + ".weight", {channels, x.dims()[1], window, window})}, window,
                    stride);
  }

  // The dense layer is a convolution of one cell.
  void classify(const Tensor& x) {
    const size_t classes = class_count(weights_);
    const int64_t features = x.dims()[1];
    const Tensor w(weight("fc.weight", {classes, features}).data(), DNNSHIM_DATA_FLOAT,
                   {classes, features, 1, 1});
    convolve({x, w, weight("fc.bias", classes)}, 1, 1);
  }

  Tensor convolve(const std::vector<Tensor>& inputs, int window, int stride) {
    const int pad = window / 2;
    return run(Call("conv2d").iargs({window, window, stride, stride, pad, pad, 1, 1, kValid,
                                     kChannelsFirst, kOutputsInputsWindow}),
               inputs);
  }

  Tensor norm(const std::string& name, const Tensor& x) {
    std::vector<Tensor> inputs{x};
    for (const char* part : {".running_mean", ".running_var", ".weight", ".bias"}) {
      inputs.push_back(weight(name + part, x.dims()[1]));
    }
    const int apply = 1, channel_axis = 1;
    return run(Call("batchnorm").iargs({apply, apply, channel_axis}).targs({1e-5}), inputs);
  }

  Tensor relu(const Tensor& x) {
    handle_.run(dnnshim::relu(x, x));
    return x;
  }

  Tensor weight(const std::string& name, const dnnshim::Dims& shape) {
    arrays_.push_back(weights_.load(handle_, name, shape));
    return arrays_.back().tensor();
  }

  Tensor run(Call call, const std::vector<Tensor>& inputs) {
    for (const Tensor& input : inputs)
      call.input(input.data(), ShapeInfo::packed(input.type(), input.dims()));
    const ShapeInfo shape = call.output_shapes()[0];
    arrays_.emplace_back(handle_, shape.extents());
    call.output(arrays_.back().data(), shape).run(handle_);
    return arrays_.back().tensor();
  }

  const dnnshim::Handle& handle_;
  const Safetensors& weights_;
  std::deque<dnnshim::Array<float>> arrays_;
};

}  // namespace

size_t class_count(const Safetensors& weights) {
  const dnnshim::Dims shape = weights.shape_of("fc.bias");
  if (shape.size() != 1 || shape[0] == 0)
    weights.file().fail("has an fc.bias that lists no classes");
  return static_cast<size_t>(shape[0]);
}

std::vector<float> resnet18(const dnnshim::Handle& handle, const Safetensors& weights,
                            const std::vector<float>& image) {
  // ResNet-34 has every tensor of ResNet-18, in the same shape.
  if (weights.has("layer1.2.conv1.weight")) {
    weights.file().fail("holds a deeper ResNet; it must be ResNet-18");
  }
  return Network(handle, weights).logits(image);
}

}  // namespace resnet

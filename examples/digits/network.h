// A chain of layers. Adding one prepares a Plan for each of its passes, so that a training step
// only runs plans.
#pragma once

#include <deque>
#include <vector>

#include "group.h"
#include "random.h"

namespace digits {

class Network {
 public:
  Network(const Group& group, const dnnshim::Dims& input, Random random);

  Network& conv(int channels, int window, const dnnshim::Options& options = dnnshim::Options());
  Network& bias();
  Network& batchnorm();
  Network& relu();
  Network& maxpool(int window);
  Network& logsoftmax();

  // The last layer's output, with batch norm on its running statistics.
  std::vector<float> infer(const std::vector<float>& input);
  // The same on the batch's own statistics, as the first half of a training step.
  std::vector<float> forward(const std::vector<float>& input);
  // The second half: one step of SGD with momentum. `gradient` is that of the loss with respect to
  // the output, times the learning rate. The processes' gradients are added up.
  void learn(const std::vector<float>& gradient);

 private:
  using Array = dnnshim::Array<float>;
  using Plans = std::deque<dnnshim::Plan>;

  struct Variable {
    Array& value;
    Array& gradient;
  };

  Array& array(const dnnshim::Dims& dims, float fill = 0);
  Variable activation(const dnnshim::Dims& dims);
  Variable parameter(const dnnshim::Dims& dims, float fill = 0);
  void add_forward(const dnnshim::Op& op);
  void add_backward(const dnnshim::Op& op);
  std::vector<float> run(Plans& plans, const std::vector<float>& input);

  dnnshim::Handle handle_;
  dnnshimAllReduce_t all_reduce_;
  Random random_;
  std::deque<Array> arrays_;  // a deque, so that references to them stay valid
  std::vector<Variable> activations_, parameters_;
  Plans inference_, training_, backward_, update_;
};

}  // namespace digits

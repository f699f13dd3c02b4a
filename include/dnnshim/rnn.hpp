/// @file
/// A recurrent network that owns its weights and its spaces:
/// @code
/// dnnshim::Rnn<float> lstm(handle, dnnshim::RnnOptions(DNNSHIM_LSTM, 16, 32).layers(2));
/// lstm.weights().upload(values);
/// lstm.forward(x, y);           // x is steps x batch x 16, and y steps x batch x 32
/// lstm.backward(x, y, dy, dx);  // the weights' gradient is now in lstm.gradient()
/// @endcode
#ifndef DNNSHIM_RNN_HPP
#define DNNSHIM_RNN_HPP

#include "dnnshim/handle.hpp"
#include "dnnshim/rnn.h"
#include "dnnshim/wrappers.hpp"

namespace dnnshim {

/// The cell, the sizes and the options of an Rnn.
class RnnOptions {
 public:
  /// One layer in one direction, with the given widths of its input and its hidden state.
  RnnOptions(dnnshimRNNMode_t cell, Int input, Int hidden)
      : cell_(cell), input_(input.value()), hidden_(hidden.value()), output_(hidden_) {}

  /// Stacks this many layers.
  RnnOptions& layers(Int count) { return set(layers_, count.value()); }
  /// Each layer also reads the sequence backwards, which doubles the width of y.
  RnnOptions& bidirectional(bool on = true) { return set(bidirectional_, on); }
  /// Projects an LSTM's output to this width.
  RnnOptions& projection(Int size) { return set(output_, size.value()); }
  /// Which biases the gates have; both by default.
  RnnOptions& bias(dnnshimRNNBiasMode_t mode) { return set(bias_, mode); }
  /// x and y are batch x steps x width.
  RnnOptions& batch_first(bool on = true) { return set(batch_first_, on); }
  /// Float products may round their inputs to TF32.
  RnnOptions& tf32(bool on = true) { return set(tf32_, on); }
  /// Dropout between the layers, in training.
  RnnOptions& dropout(float probability, unsigned long long seed = 0) {
    return set(dropout_, probability).set(seed_, seed);
  }

 private:
  template <class T>
  friend class Rnn;

  template <class T>
  RnnOptions& set(T& field, T value) {
    field = value;
    return *this;
  }

  dnnshimRNNMode_t cell_;
  int64_t input_, hidden_, output_, layers_ = 1;
  dnnshimRNNBiasMode_t bias_ = DNNSHIM_RNN_DOUBLE_BIAS;
  bool bidirectional_ = false, batch_first_ = false, tf32_ = false;
  float dropout_ = 0;
  unsigned long long seed_ = 0;
};

/// What a pass may have besides x and y. States are (layers x directions) x batch x width. One that
/// is left out counts as zeros, or is not written.
struct RnnExtras {
  /// The sequences' lengths, in any order, or empty for full sequences. Padding becomes 0.
  std::vector<int64_t> lengths;
  Tensor hx,   ///< the first hidden state
      cx,      ///< the first cell state
      hy,      ///< the last hidden state
      cy;      ///< the last cell state
  Tensor dhy,  ///< hy's gradient, which is read
      dcy,     ///< cy's gradient, which is read
      dhx,     ///< hx's gradient, which is written
      dcx;     ///< cx's gradient, which is written
};

/// A recurrent network with its weights. All tensors are packed, of type T, on the handle's device.
template <class T>
class Rnn {
 public:
  /// The weights start as zeros.
  Rnn(const Handle& handle, const RnnOptions& options)
      : handle_(handle),
        options_(options),
        weights_(zeros(describe())),
        gradient_(zeros(weights_.size())) {}

  /// All the weights. They are in cuDNN's layout, so a model's can be copied in whole.
  Array<T>& weights() { return weights_; }
  /// The weights' gradient, in the same layout.
  Array<T>& gradient() { return gradient_; }
  /// A view of one matrix, by cuDNN's numbers. One that the network lacks has no data.
  Tensor matrix(Int pseudo_layer, int id) const { return part(pseudo_layer, id, false); }
  /// A view of one bias, likewise.
  Tensor bias(Int pseudo_layer, int id) const { return part(pseudo_layer, id, true); }
  /// The descriptor, for the calls of dnnshim/rnn.h.
  dnnshimRNNDescriptor_t descriptor() const { return rnn_; }

  /// Computes y without dropout, and keeps nothing for backward().
  void infer(const Tensor& x, const Tensor& y, const RnnExtras& extras = RnnExtras()) {
    run(DNNSHIM_FWD_MODE_INFERENCE, x, y, extras);
  }
  /// Computes y, and keeps what backward() needs.
  void forward(const Tensor& x, const Tensor& y, const RnnExtras& extras = RnnExtras()) {
    run(DNNSHIM_FWD_MODE_TRAINING, x, y, extras);
  }
  /// Computes dx and gradient(). Call it once after each forward(), with that call's tensors as it
  /// left them.
  void backward(const Tensor& x, const Tensor& y, const Tensor& dy, const Tensor& dx,
                const RnnExtras& e = RnnExtras(),
                dnnshimWgradMode_t mode = DNNSHIM_WGRAD_MODE_SET) {
    prepare(DNNSHIM_FWD_MODE_TRAINING, x, y, e);
    expect(dy, "dy", y.dims());
    expect(dx, "dx", x.dims());
    if (pending_ != lengths_ || pending_dims_ != x.dims())
      throw Error(DNNSHIM_STATUS_BAD_PARAM, "backward needs a forward with the same x and lengths");
    check(dnnshimRNNBackwardData_v8(
        handle_, rnn_, nullptr, y_, y.data(), dy.data(), x_, dx.data(), h_, e.hx.data(),
        e.dhy.data(), e.dhx.data(), c_, e.cx.data(), e.dcy.data(), e.dcx.data(), weight_bytes(),
        weights_.data(), workspace_.bytes, workspace_.get(), reserve_.bytes, reserve_.get()));
    pending_.clear();
    check(dnnshimRNNBackwardWeights_v8(
        handle_, rnn_, mode, nullptr, x_, x.data(), h_, e.hx.data(), y_, y.data(), weight_bytes(),
        gradient_.data(), workspace_.bytes, workspace_.get(), reserve_.bytes, reserve_.get()));
  }

 private:
  template <class Struct>
  struct Descriptor : detail::Owner<Struct> {
    Descriptor(dnnshimStatus_t (*create)(Struct**), dnnshimStatus_t (*destroy)(Struct*))
        : detail::Owner<Struct>(create, destroy) {}
  };

  // It only grows. Growing frees the old memory, which waits for the device.
  struct Space {
    void fit(const Handle& handle, size_t needed) {
      if (needed <= bytes) return;
      bytes = 0;
      memory.reset();
      memory.reset(new Array<float>(handle, (needed + sizeof(float) - 1) / sizeof(float)));
      bytes = needed;
    }
    void* get() const { return memory ? memory->data() : nullptr; }

    std::unique_ptr<Array<float>> memory;
    size_t bytes = 0;
  };

  static dnnshimDataType_t type() { return DataType<T>::value; }
  size_t weight_bytes() const { return weights_.size() * sizeof(T); }
  Array<T> zeros(size_t count) const { return Array<T>(handle_, count, std::vector<T>(count)); }

  // Returns the number of weights.
  size_t describe() {
    const RnnOptions& o = options_;
    size_t bytes = 0;
    if (o.dropout_ != 0) {
      check(dnnshimDropoutGetStatesSize(handle_, &bytes));
      states_.fit(handle_, bytes);
      check(dnnshimSetDropoutDescriptor(dropout_, handle_, o.dropout_, states_.get(), bytes,
                                        o.seed_));
    }
    check(dnnshimSetRNNDescriptor_v8(
        rnn_, DNNSHIM_RNN_ALGO_STANDARD, o.cell_, o.bias_,
        o.bidirectional_ ? DNNSHIM_BIDIRECTIONAL : DNNSHIM_UNIDIRECTIONAL, DNNSHIM_LINEAR_INPUT,
        type(), type(), o.tf32_ ? DNNSHIM_TENSOR_OP_MATH : DNNSHIM_DEFAULT_MATH, o.input_,
        o.hidden_, o.output_, o.layers_, dropout_, DNNSHIM_RNN_PADDED_IO_DISABLED));
    check(dnnshimGetRNNWeightSpaceSize(handle_, rnn_, &bytes));
    return bytes / sizeof(T);
  }

  Tensor part(Int pseudo_layer, int id, bool is_bias) const {
    const TensorDescriptor matrix, bias;
    void* at[2] = {};
    check(dnnshimGetRNNWeightParams(handle_, rnn_, pseudo_layer.value(), weight_bytes(),
                                    weights_.data(), id, matrix, &at[0], bias, &at[1]));
    if (at[is_bias] == nullptr) return Tensor();
    const Dims dims = (is_bias ? bias : matrix).tensor().dims();
    return Tensor(static_cast<T*>(at[is_bias]), is_bias ? Dims(dims[1]) : Dims{dims[1], dims[2]});
  }

  static void expect(const Tensor& tensor, const char* name, const Dims& dims) {
    const Dims strides = Tensor(nullptr, type(), dims).strides();
    bool fits = tensor.type() == type() && tensor.dims() == dims;
    for (int i = 0; i < dims.size(); ++i)
      fits = fits && (dims[i] == 1 || tensor.strides()[i] == strides[i]);
    if (fits) return;
    throw Error(DNNSHIM_STATUS_BAD_PARAM,
                std::string(name) +
                    " must be a packed tensor of the network's type, with extents " +
                    std::to_string(dims[0]) + "x" + std::to_string(dims[1]) + "x" +
                    std::to_string(dims[2]));
  }

  void prepare(dnnshimForwardMode_t mode, const Tensor& x, const Tensor& y, const RnnExtras& e) {
    const RnnOptions& o = options_;
    if (x.rank() != 3)
      throw Error(DNNSHIM_STATUS_BAD_PARAM, "x has rank " + std::to_string(x.rank()) + ", not 3");
    const Dims dims = x.dims();
    const int64_t steps = dims[o.batch_first_ ? 1 : 0], batch = dims[o.batch_first_ ? 0 : 1];
    const int64_t directions = o.bidirectional_ ? 2 : 1;
    const Dims h{o.layers_ * directions, batch, o.output_}, c{h[0], batch, o.hidden_};
    expect(x, "x", {dims[0], dims[1], o.input_});
    expect(y, "y", {dims[0], dims[1], o.output_ * directions});
    const std::pair<const Tensor*, const char*> states[] = {
        {&e.hx, "hx"}, {&e.hy, "hy"}, {&e.dhx, "dhx"}, {&e.dhy, "dhy"},
        {&e.cx, "cx"}, {&e.cy, "cy"}, {&e.dcx, "dcx"}, {&e.dcy, "dcy"}};
    for (int i = 0; i < 8; ++i) {
      if (states[i].first->data() != nullptr)
        expect(*states[i].first, states[i].second, i < 4 ? h : c);
    }
    lengths_ =
        e.lengths.empty() ? std::vector<int64_t>(static_cast<size_t>(batch), steps) : e.lengths;
    if (static_cast<int64_t>(lengths_.size()) != batch) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, std::to_string(lengths_.size()) +
                                                " lengths were given for a batch of " +
                                                std::to_string(batch));
    }

    const dnnshimRNNDataLayout_t layout = o.batch_first_
                                              ? DNNSHIM_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED
                                              : DNNSHIM_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED;
    check(dnnshimSetRNNDataDescriptor(x_, type(), layout, steps, batch, o.input_, lengths_.data(),
                                      nullptr));
    check(dnnshimSetRNNDataDescriptor(y_, type(), layout, steps, batch, y.dims()[2],
                                      lengths_.data(), nullptr));
    check(dnnshimSetTensorNdDescriptorEx(h_, DNNSHIM_TENSOR_NCHW, type(), 3, h.data()));
    check(dnnshimSetTensorNdDescriptorEx(c_, DNNSHIM_TENSOR_NCHW, type(), 3, c.data()));
    size_t workspace = 0;
    check(dnnshimGetRNNTempSpaceSizes(handle_, rnn_, mode, x_, &workspace, &reserve_needed_));
    workspace_.fit(handle_, workspace);
  }

  void run(dnnshimForwardMode_t mode, const Tensor& x, const Tensor& y, const RnnExtras& e) {
    const bool trains = mode == DNNSHIM_FWD_MODE_TRAINING;
    prepare(mode, x, y, e);
    if (trains) pending_.clear();
    reserve_.fit(handle_, reserve_needed_);
    check(dnnshimRNNForward(handle_, rnn_, mode, nullptr, x_, x.data(), y_, y.data(), h_,
                            e.hx.data(), e.hy.data(), c_, e.cx.data(), e.cy.data(), weight_bytes(),
                            weights_.data(), workspace_.bytes, workspace_.get(), reserve_.bytes,
                            reserve_.get()));
    if (!trains) return;
    pending_ = lengths_;
    pending_dims_ = x.dims();
  }

  Handle handle_;
  RnnOptions options_;
  Descriptor<dnnshimDropoutStruct> dropout_{dnnshimCreateDropoutDescriptor,
                                            dnnshimDestroyDropoutDescriptor};
  Descriptor<dnnshimRNNStruct> rnn_{dnnshimCreateRNNDescriptor, dnnshimDestroyRNNDescriptor};
  Descriptor<dnnshimRNNDataStruct> x_{dnnshimCreateRNNDataDescriptor,
                                      dnnshimDestroyRNNDataDescriptor};
  Descriptor<dnnshimRNNDataStruct> y_{dnnshimCreateRNNDataDescriptor,
                                      dnnshimDestroyRNNDataDescriptor};
  TensorDescriptor h_, c_;
  Space states_, workspace_, reserve_;
  size_t reserve_needed_ = 0;
  Array<T> weights_, gradient_;
  std::vector<int64_t> lengths_,
      pending_;  // the second are those of the forward pass in the reserve
  Dims pending_dims_;
};

}  // namespace dnnshim

#endif

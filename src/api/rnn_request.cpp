#include "api/rnn_request.h"

#include "core/checked.h"

namespace dnnshim::impl {
namespace {

// Of the axes from `first` on. Checked tensors cannot overflow it.
int64_t width_from(const dnnshimTensor_t& tensor, int first) {
  int64_t width = 1;
  for (int i = first; i < tensor.rank; ++i) width *= tensor.dims[i];
  return width;
}

bool is_packed(const dnnshimTensor_t& tensor) {
  int64_t stride = 1;
  for (int i = tensor.rank - 1; i >= 0; stride *= tensor.dims[i--]) {
    if (tensor.dims[i] > 1 && tensor.strides[i] != stride) return false;
  }
  return true;
}

bool is_same(const dnnshimTensor_t& a, dnnshimTensorDescriptor_t desc) {
  if (desc == nullptr || desc->tensor.type != a.type || desc->tensor.rank != a.rank) return false;
  for (int i = 0; i < a.rank; ++i) {
    if (desc->tensor.dims[i] != a.dims[i] || desc->tensor.strides[i] != a.strides[i]) return false;
  }
  return true;
}

// `name` gives the argument's name, and is called only to reject it.
template <class Name>
const dnnshimTensor_t& set_tensor(dnnshimTensorDescriptor_t desc, const Name& name) {
  if (desc == nullptr) reject(name(), " is null");
  if (desc->tensor.rank == 0) reject(name(), " has not been set");
  return desc->tensor;
}

// The width may be spread over any number of axes after the leading ones.
template <class Name>
void check_tensor(dnnshimTensorDescriptor_t desc, Type type, std::initializer_list<int64_t> leading,
                  int64_t width, const Name& name) {
  const dnnshimTensor_t& tensor = set_tensor(desc, name);
  const int count = static_cast<int>(leading.size());
  if (tensor.type != public_type(type))
    reject(name(), " has another type than the network's, ", name_of(type));
  if (tensor.rank < count || !std::equal(leading.begin(), leading.end(), tensor.dims) ||
      width_from(tensor, count) != width) {
    reject(name(), " is ", extents_text(tensor.dims, tensor.rank), ", and must be ",
           extents_text(leading.begin(), count), "x", width);
  }
  if (!is_packed(tensor))
    reject(name(), " has the strides ", extents_text(tensor.strides, tensor.rank),
           ", and must be packed");
}

Rounding rounding_of(const dnnshimRNNStruct& rnn) {
  if (rnn.math == DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION) return Rounding::half;
  const bool exact = rnn.math == DNNSHIM_FMA_MATH || rnn.math < rnn.conventions.tf32_from;
  return exact ? Rounding::none : Rounding::tf32;
}

}  // namespace

Network network_of(dnnshimRNNDescriptor_t desc, Type type, int64_t input) {
  Network network = rnn_of(desc).network;
  if (input < 1) reject("xDesc has an input size of ", input, "; it must be at least 1");
  network.type = type;
  network.input = input;
  network.rounding = rounding_of(*desc);
  validate(network);
  return network;
}

Network network_of(dnnshimRNNDescriptor_t desc, dnnshimTensorDescriptor_t x) {
  const dnnshimTensor_t& step = set_tensor(x, [] { return "xDesc"; });
  return network_of(desc, type_from(step.type), width_from(step, 1));
}

Network network_of(dnnshimRNNDescriptor_t desc) {
  const Network& network = rnn_of(desc).network;
  if (network.input == 0) reject("rnnDesc has no input size, which only the _v8 setter gives it");
  return network;
}

void check_weights(const Network& network, size_t bytes) {
  if (bytes < static_cast<size_t>(weight_bytes(network)))
    reject("weightSpaceSize is ", bytes, ", and the weights take ", weight_bytes(network),
           " bytes");
}

void check_weights(dnnshimRNNDescriptor_t desc, const Network& network, const char* name,
                   dnnshimFilterDescriptor_t filter) {
  if (!desc->conventions.reads_weight_descriptor) return;
  const dnnshimTensor_t& tensor = need(filter, name).tensor;
  if (tensor.rank == 0) reject(name, " has not been set");
  if (tensor.type != public_type(network.type))
    reject(name, " has another type than the network's, ", name_of(network.type));
  if (width_from(tensor, 0) < weight_count(network))
    reject(name, " has ", width_from(tensor, 0), " elements, and the weights have ",
           weight_count(network));
}

RnnRequest::RnnRequest(dnnshimRNNDescriptor_t desc, const char* name, const Steps& x)
    : desc_(desc), x_name_(name) {
  if (x.count < 1) reject("seqLength is ", x.count, "; it must be at least 1");
  need(x.descriptors, name);
  batches_.reserve(narrow(x.count));
  for (int64_t t = 0; t < x.count; ++t) {
    const auto step = [&] { return cat(name, "[", t, "]"); };
    const int64_t batch = set_tensor(x.descriptors[t], step).dims[0];
    if (batch < 1) reject(step(), " has a batch of ", batch, "; it must be at least 1");
    if (t > 0 && batch > batches_.back()) {
      reject(step(), " has a batch of ", batch, " after ", batches_.back(),
             "; batches must not grow, so sort the sequences with the longest first");
    }
    batches_.push_back(batch);
  }
  shape.network = network_of(desc, x.descriptors[0]);
  check_steps(name, x, shape.network.input);
  shape.sequences.steps = x.count;
  // The last step's sequences are the longest, and each step before it may add shorter ones.
  for (int64_t t = x.count - 1; t >= 0; --t) shape.sequences.lengths.resize(batches_[t], t + 1);
  take_dropout();
}

RnnRequest::RnnRequest(dnnshimRNNDescriptor_t desc, const char* name, dnnshimRNNDataDescriptor_t x)
    : desc_(desc), x_name_(name) {
  const dnnshimRNNDataStruct& given = sequences_of(x, name);
  shape.network = network_of(desc, given.type, given.width);
  shape.sequences = given.sequences;
  take_dropout();
}

void RnnRequest::take_dropout() {
  const bool drops = desc_->dropout && desc_->dropout->probability > 0 && shape.network.layers > 1;
  if (drops) shape.dropout = desc_->dropout;
}

void RnnRequest::hold_to_descriptor() const {
  const Network &set = desc_->network, &given = shape.network;
  if (set.input == 0 || (set.input == given.input && set.type == given.type)) return;
  reject(x_name_, " has vectors of ", given.input, " in ", name_of(given.type),
         ", and rnnDesc was set for ", set.input, " in ", name_of(set.type));
}

void RnnRequest::check_steps(const char* name, const Steps& steps, int64_t width) const {
  need(steps.descriptors, name);
  for (int64_t t = 0; t < steps.count; ++t) {
    // Most steps are like the one before, and there may be hundreds in a call of 100 µs.
    if (t > 0 && batches_[t] == batches_[t - 1] &&
        is_same(steps.descriptors[t - 1]->tensor, steps.descriptors[t]))
      continue;
    check_tensor(steps.descriptors[t], shape.network.type, {batches_[t]}, width,
                 [&] { return cat(name, "[", t, "]"); });
  }
}

void RnnRequest::like_y(const char* name, const Steps& y) const {
  check_steps(name, y, shape.network.y_width());
}

void RnnRequest::like_y(const char* name, dnnshimRNNDataDescriptor_t y) const {
  const dnnshimRNNDataStruct& given = sequences_of(y, name);
  const Network& n = shape.network;
  if (given.type != n.type || given.width != n.y_width()) {
    reject(name, " has vectors of ", given.width, " in ", name_of(given.type),
           ", and the network gives ", n.y_width(), " in ", name_of(n.type));
  }
  if (given.sequences.key() != shape.sequences.key())
    reject(name, " and ", x_name_, " differ in their layout or their lengths; give both the same");
}

void RnnRequest::check_state(const char* name, dnnshimTensorDescriptor_t desc,
                             int64_t width) const {
  check_tensor(desc, shape.network.type, {shape.network.pseudo_layers(), shape.sequences.batch()},
               width, [&] { return name; });
}

}  // namespace dnnshim::impl

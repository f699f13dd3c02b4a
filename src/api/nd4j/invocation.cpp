#include "api/nd4j/invocation.h"

#include <cmath>

#include "api/request.h"

namespace dnnshim::impl::nd4j {
namespace {

Array read_array(const dnnshimNd4jArray_t& given, std::string name, size_t place, bool is_whole) {
  Array array = read_shape_info(given.shapeInfo, std::move(name), is_whole);
  array.place.base = static_cast<int>(place);
  array.alignment = array.count() > 0 ? alignment_of(given.data) : kFullAlignment;
  return array;
}

}  // namespace

Invocation::Invocation(const Arguments& arguments, Context* context)
    : op(arguments.op), arguments_(arguments), context_(context), roles_(inputs_of(arguments)) {
  for (size_t i = 0; i < roles_.size(); ++i) {
    inputs.push_back(read_array(arguments.inputs.data[i], cat(roles_[i].name, " (input ", i, ")"),
                                i, roles_[i].is_whole));
  }
  if (op.kind != Kind::separable || !op.backward) return;
  std::rotate(inputs.begin() + 1, inputs.begin() + 2, inputs.end());
  std::rotate(roles_.begin() + 1, roles_.begin() + 2, roles_.end());
}

void Invocation::read_outputs(const std::vector<Array>& wanted) {
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Array given = read_array(arguments_.outputs.data[i], wanted[i].name, inputs.size() + i,
                                   wanted[i].is_whole);
    check_shape(given, wanted[i].dims);
    if (!has_distinct_elements(given)) {
      reject(given.name, " has strides ", extents_text(given.strides.data(), given.rank()),
             ", which on shape ", given.shape(), " interleave its axes or repeat an element");
    }
    outputs.push_back(given);
  }
}

int64_t Invocation::integer(size_t index, const std::string& name, int64_t least, int64_t most,
                            const char* meaning) const {
  const int64_t value = index < integer_count() ? integer(index) : 0;
  if (value < least || value > most) {
    reject(name, " (integer argument ", index, ") is ", value, "; it must be ",
           meaning != nullptr ? meaning : cat("from ", least, " to ", most));
  }
  return value;
}

void* Invocation::address(const Array& array) const {
  const auto place = static_cast<size_t>(array.place.base);
  return (place < inputs.size() ? arguments_.inputs.data[place]
                                : arguments_.outputs.data[place - inputs.size()])
      .data;
}

Shape Invocation::whole_numbers(const Array& array, int64_t least, int64_t most) const {
  constexpr int64_t kMostCells = 1 << 28;
  if (array.count() == 0) return {};
  const char* data = static_cast<char*>(address(array));
  if (data == nullptr) reject("the address of ", array.name, " is null");
  const int64_t element = size_of(array.type);
  const auto [begin, end] = span_of(array);
  if (std::max(array.count(), end - begin) > kMostCells)
    refuse(array.name, " of shape ", array.shape(), " spans more than ", kMostCells, " elements");
  check_alignment(array);

  std::vector<double> fetched;
  if (context_ != nullptr && context_->device().is_gpu()) {
    Device& device = context_->device();
    const DeviceScope scope(device);
    if (device.reaches(data)) {
      if (device.capturing(context_->stream()))
        refuse(array.name, " must be in the host's memory during a graph capture");
      fetched.resize(static_cast<size_t>(end - begin));
      device.download(fetched.data(), data + begin * element, (end - begin) * element,
                      context_->stream());
      data = reinterpret_cast<const char*>(fetched.data()) - begin * element;
    }
  }
  Shape values(static_cast<size_t>(array.count()));
  for (int64_t i = 0; i < array.count(); ++i) {
    int64_t offset = 0, rest = i;
    for (int axis = array.rank(); axis-- > 0; rest /= array.dims[axis])
      offset += rest % array.dims[axis] * array.strides[axis];
    const double value = is_integer(array.type)
                             ? static_cast<double>(load_integer(data, array.type, offset))
                             : load<double>(data, array.type, offset);
    if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)) ||
        value != std::floor(value))
      reject(array.name, " has the value ", value, " at ", i, "; it must be a whole number from ",
             least, " to ", most);
    values[i] = static_cast<int64_t>(value);
  }
  return values;
}

void Invocation::check_one_type() const {
  const Array& first = inputs[x().is_whole ? 1 : 0];
  for (const std::vector<Array>* arrays : {&inputs, &outputs}) {
    for (const Array& array : *arrays) {
      if (array.is_whole || array.type == first.type) continue;
      refuse(array.name, " has type ", name_of(array.type), ", but ", first.name, " has ",
             name_of(first.type), "; give all the arrays one type");
    }
  }
}

std::vector<Array> Invocation::outputs_for(Type type, Shape y) const {
  const Array forward = packed_array("y (output 0)", type, x().order, std::move(y));
  if (!op.backward) return {forward};
  if (dy().dims != forward.dims) {
    reject(dy().name, " has shape ", dy().shape(), "; it must have the forward output's, ",
           forward.shape());
  }
  std::vector<Array> gradients;
  for (size_t i = 0; i < operands(); ++i) {
    gradients.push_back(packed_array(cat("d", roles_[i].name, " (output ", i, ")"),
                                     op.kind == Kind::batchnorm ? type : dy().type, inputs[i].order,
                                     inputs[i].dims));
    gradients.back().long_scalar = inputs[i].long_scalar;
  }
  return gradients;
}

void check_shape(const Array& array, const Shape& wanted) {
  if (array.dims == wanted) return;
  reject(array.name, " has shape ", array.shape(), "; it must be ",
         wanted.empty() ? "[]" : extents_text(wanted.data(), static_cast<int>(wanted.size())));
}

void check_rank(const Array& array, int rank) {
  if (array.rank() != rank) {
    reject(array.name, " has rank ", array.rank(), " (shape ", array.shape(),
           "); it must have rank ", rank);
  }
}

}  // namespace dnnshim::impl::nd4j

#include "api/nd4j/invocation.h"

#include <cstring>

#include "api/request.h"

namespace dnnshim::impl::nd4j {
namespace {

constexpr NamedOp kOps[] = {
    {"conv2d", Kind::conv, 2, false},
    {"conv2d_bp", Kind::conv, 2, true},
    {"conv3dnew", Kind::conv, 3, false},
    {"conv3dnew_bp", Kind::conv, 3, true},
    {"depthwise_conv2d", Kind::depthwise, 2, false},
    {"depthwise_conv2d_bp", Kind::depthwise, 2, true},
    {"deconv2d", Kind::deconv, 2, false},
    {"deconv2d_bp", Kind::deconv, 2, true},
    {"avgpool2d", Kind::avgpool, 2, false},
    {"avgpool2d_bp", Kind::avgpool, 2, true},
    {"avgpool3dnew", Kind::avgpool, 3, false},
    {"avgpool3dnew_bp", Kind::avgpool, 3, true},
    {"maxpool2d", Kind::maxpool, 2, false},
    {"maxpool2d_bp", Kind::maxpool, 2, true},
    {"maxpool3dnew", Kind::maxpool, 3, false},
    {"maxpool3dnew_bp", Kind::maxpool, 3, true},
    {"batchnorm", Kind::batchnorm, 0, false},
    {"batchnorm_bp", Kind::batchnorm, 0, true},
};

struct Bounds {
  size_t least, most;
  const char* names;
};

Bounds input_bounds(const NamedOp& op) {
  if (op.kind == Kind::batchnorm) {
    return op.backward ? Bounds{4, 6, "x, mean, variance, [gamma], [beta], dy"}
                       : Bounds{3, 5, "x, mean, variance, [gamma], [beta]"};
  }
  if (op.pools()) return op.backward ? Bounds{2, 2, "x, dy"} : Bounds{1, 1, "x"};
  return op.backward ? Bounds{3, 4, "x, w, [b], dy"} : Bounds{2, 3, "x, w, [b]"};
}

Bounds integer_bounds(const NamedOp& op) {
  if (op.kind == Kind::batchnorm) {
    return {2, 2 + DNNSHIM_ND4J_MAX_RANK, "applyScale, applyOffset, [axes...]"};
  }
  if (op.spatial == 3) {
    return op.pools()
               ? Bounds{14, 15, "kD,kH,kW, sD,sH,sW, pD,pH,pW, dD,dH,dW, mode, divisor, [format]"}
               : Bounds{13, 15,
                        "kD,kH,kW, sD,sH,sW, pD,pH,pW, dD,dH,dW, mode, [format], [wFormat]"};
  }
  if (!op.pools()) return {9, 11, "kH,kW, sH,sW, pH,pW, dH,dW, mode, [format], [wFormat]"};
  return op.kind == Kind::maxpool && !op.backward
             ? Bounds{9, 11, "kH,kW, sH,sW, pH,pW, dH,dW, mode, [divisor], [format]"}
             : Bounds{10, 11, "kH,kW, sH,sW, pH,pW, dH,dW, mode, divisor, [format]"};
}

template <class T>
void check_count(const List<T>& list, const char* what, const Bounds& bounds) {
  if (list.size < bounds.least || list.size > bounds.most) {
    const std::string wanted = bounds.most == 0 ? "none"
                               : bounds.least == bounds.most
                                   ? cat(bounds.least)
                                   : cat(bounds.least, " to ", bounds.most);
    reject(list.size, " ", what, list.size == 1 ? " was" : "s were", " given, but it takes ",
           wanted, *bounds.names != '\0' ? ": " : "", bounds.names);
  }
  if (list.size > 0 && list.data == nullptr) reject("the list of ", what, "s is null");
}

std::vector<std::string> input_names(const Arguments& arguments) {
  const NamedOp& op = arguments.op;
  std::vector<std::string> names{"x"};
  if (op.kind == Kind::batchnorm) {
    names.insert(names.end(), {"mean", "variance"});
    if (arguments.integers.data[0] != 0) names.emplace_back("gamma");
    if (arguments.integers.data[1] != 0) names.emplace_back("beta");
  } else if (!op.pools()) {
    names.emplace_back("w");
    if (arguments.inputs.size == input_bounds(op).most) names.emplace_back("b");
  }
  if (op.backward) names.emplace_back("dy");
  return names;
}

Array read_array(const dnnshimNd4jArray_t& given, std::string name, size_t place) {
  Array array = read_shape_info(given.shapeInfo, std::move(name));
  array.place.base = static_cast<int>(place);
  array.alignment = array.count() > 0 ? alignment_of(given.data) : kFullAlignment;
  return array;
}

}  // namespace

const NamedOp* op_at(size_t index) { return index < std::size(kOps) ? &kOps[index] : nullptr; }

const NamedOp& op_of(const char* name) {
  if (name == nullptr) reject("the op's name is null");
  for (const NamedOp& op : kOps) {
    if (std::strcmp(op.name, name) == 0) return op;
  }
  std::vector<std::string> names;
  for (const NamedOp& op : kOps) {
    if (!op.backward) names.emplace_back(op.name);
  }
  refuse("the op ", quote(name), " is unknown; use ", alternatives(names),
         ", or one of them with _bp");
}

void check_counts(const Arguments& arguments, bool with_outputs) {
  const NamedOp& op = arguments.op;
  check_count(arguments.inputs, "input", input_bounds(op));
  check_count(arguments.integers, "integer argument", integer_bounds(op));
  check_count(arguments.reals, "real argument",
              op.kind == Kind::batchnorm ? Bounds{1, 1, "epsilon"} : Bounds{0, 0, ""});
  if (!with_outputs) return;
  const size_t gradients = arguments.inputs.size - 1;
  check_count(arguments.outputs, "output",
              op.backward ? Bounds{gradients, gradients, "a gradient for each input but dy"}
                          : Bounds{1, 1, "y"});
}

Invocation::Invocation(const Arguments& arguments)
    : op(arguments.op), arguments_(arguments), names_(input_names(arguments)) {
  if (op.kind == Kind::batchnorm) {
    const int64_t scale = integer(0, "applyScale", 0, 1);
    const int64_t offset = integer(1, "applyOffset", 0, 1);
    if (names_.size() != arguments.inputs.size) {
      reject(arguments.inputs.size, " inputs were given, but with applyScale ", scale,
             " and applyOffset ", offset, " it takes ", names_.size(), ": ", join(names_, ", "));
    }
  }
  for (size_t i = 0; i < names_.size(); ++i) {
    inputs.push_back(read_array(arguments.inputs.data[i], cat(names_[i], " (input ", i, ")"), i));
  }
}

void Invocation::read_outputs(const std::vector<Array>& wanted) {
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Array given = read_array(arguments_.outputs.data[i], wanted[i].name, inputs.size() + i);
    if (given.dims != wanted[i].dims) {
      reject(given.name, " has shape ", given.shape(), "; it must be ", wanted[i].shape());
    }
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

std::vector<Array> Invocation::outputs_for(Type type, Shape y) const {
  const Array forward = packed_array("y (output 0)", type, x().order, std::move(y));
  if (!op.backward) return {forward};
  if (dy().dims != forward.dims) {
    reject(dy().name, " has shape ", dy().shape(), "; it must have the forward output's, ",
           forward.shape());
  }
  std::vector<Array> gradients;
  for (size_t i = 0; i < operands(); ++i) {
    gradients.push_back(packed_array(cat("d", names_[i], " (output ", i, ")"),
                                     op.kind == Kind::batchnorm ? type : dy().type, inputs[i].order,
                                     inputs[i].dims));
    gradients.back().long_scalar = inputs[i].long_scalar;
  }
  return gradients;
}

void check_rank(const Array& array, int rank) {
  if (array.rank() != rank) {
    reject(array.name, " has rank ", array.rank(), " (shape ", array.shape(),
           "); it must have rank ", rank);
  }
}

}  // namespace dnnshim::impl::nd4j

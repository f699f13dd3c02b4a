#include "api/nd4j/named_op.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"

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
    {"conv1d", Kind::conv, 1, false},
    {"conv1d_bp", Kind::conv, 1, true},
    {"deconv3d", Kind::deconv, 3, false},
    {"deconv3d_bp", Kind::deconv, 3, true},
    {"sconv2d", Kind::separable, 2, false},
    {"sconv2d_bp", Kind::separable, 2, true},
    {"pointwise_conv2d", Kind::pointwise, 2, false},
    {"deconv2d_tf", Kind::conv_input, 2, false},
    {"conv2d_input_bp", Kind::conv_input, 2, false},
    {"biasadd", Kind::bias, 0, false},
    {"biasadd_bp", Kind::bias, 0, true},
    {"softmax", Kind::softmax, 0, false},
    {"softmax_bp", Kind::softmax, 0, true},
    {"log_softmax", Kind::log_softmax, 0, false},
    {"log_softmax_bp", Kind::log_softmax, 0, true},
    {"lrn", Kind::lrn, 0, false},
    {"lrn_bp", Kind::lrn, 0, true},
    {"lstmLayer", Kind::lstm, 0, false},
    {"lstmLayer_bp", Kind::lstm, 0, true},
    {"ctc_loss", Kind::ctc, 0, false},
    {"ctc_loss_grad", Kind::ctc, 0, true},
};

struct Bounds {
  size_t least = 0, most = 0;
  const char* names = "";
};

Bounds input_bounds(const NamedOp& op) {
  const auto either = [&](Bounds forward, const char* backward) {
    return op.backward ? Bounds{forward.least + 1, forward.most + 1, backward} : forward;
  };
  switch (op.kind) {
    case Kind::conv:
    case Kind::depthwise:
    case Kind::deconv:
    case Kind::pointwise: return either({2, 3, "x, w, [b]"}, "x, w, [b], dy");
    case Kind::separable: return either({2, 4, "x, w, [wPoint], [b]"}, "x, dy, w, [wPoint], [b]");
    case Kind::conv_input: return {3, 3, "the extents of dx, w, dy"};
    case Kind::batchnorm:
      return either({3, 5, "x, mean, variance, [gamma], [beta]"},
                    "x, mean, variance, [gamma], [beta], dy");
    case Kind::bias: return either({2, 2, "x, b"}, "x, b, dy");
    case Kind::lstm:
      return op.backward
                 ? Bounds{4, 11, "x, Wx, Wr, [b], [seqLen], [hI], [cI], [Wp], [dh], [dhL], [dcL]"}
                 : Bounds{3, 8, "x, Wx, Wr, [b], [seqLen], [hI], [cI], [Wp]"};
    case Kind::ctc: return {4, 4, "labels, logits, labelLengths, logitLengths"};
    default: return either({1, 1, "x"}, "x, dy");
  }
}

Bounds window_bounds(const NamedOp& op) {
  if (op.spatial == 1) return {5, 7, "kW, sW, pW, dW, mode, [format], [wFormat]"};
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

struct Scalars {
  Bounds integers, reals = {}, booleans = {};
};

Scalars scalar_bounds(const NamedOp& op) {
  switch (op.kind) {
    case Kind::pointwise: return {{0, 2, "[format], [wFormat]"}};
    case Kind::batchnorm:
      return {{2, 2 + DNNSHIM_ND4J_MAX_RANK, "applyScale, applyOffset, [axes...]"},
              {1, 1, "epsilon"}};
    case Kind::bias: return {{}, {}, {0, 1, "[isNCHW]"}};
    case Kind::softmax:
    case Kind::log_softmax: return {{0, 1, "[axis]"}};
    case Kind::lrn: return {{1, 1, "depth"}, {3, 3, "bias, alpha, beta"}};
    case Kind::lstm:
      return {{5, 5, "dataFormat, directionMode, gateAct, cellAct, outAct"},
              {1, 7, "cellClip, [the activations' constants]"},
              {8, 8,
               "hasBiases, hasSeqLen, hasInitH, hasInitC, hasPH, retFullSeq, retLastH, retLastC"}};
    case Kind::ctc: return {{1, 1, "blankIndex"}};
    default: return {window_bounds(op)};
  }
}

Bounds output_bounds(const Arguments& arguments) {
  const NamedOp& op = arguments.op;
  const auto exactly = [](size_t count, const char* names) { return Bounds{count, count, names}; };
  if (op.kind == Kind::lstm) {
    const unsigned char* const flags = arguments.booleans.data;
    const auto set = [&](int first, int last) {
      return static_cast<size_t>(std::count_if(flags + first, flags + last + 1,
                                               [](unsigned char flag) { return flag != 0; }));
    };
    return op.backward
               ? exactly(3 + set(kHasB, kHasPeepholes), "a gradient for each input of lstmLayer")
               : exactly(set(kGivesAll, kGivesC), "[h], [hL], [cL]");
  }
  if (op.kind == Kind::ctc) return exactly(1, op.backward ? "the gradient" : "the losses");
  return op.backward ? exactly(arguments.inputs.size - 1, "a gradient for each input but dy")
                     : exactly(1, "y");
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

std::vector<Input> checked(std::vector<Input> inputs, const Arguments& arguments,
                           const std::string& cause) {
  if (inputs.size() == arguments.inputs.size) return inputs;
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const Input& input : inputs) names.push_back(input.name);
  reject(arguments.inputs.size, " inputs were given, but with ", cause, " it takes ", names.size(),
         ": ", join(names, ", "));
}

std::vector<Input> batchnorm_inputs(const Arguments& arguments) {
  const int64_t* const applies = arguments.integers.data;
  std::vector<Input> inputs{{"x"}, {"mean"}, {"variance"}};
  for (const int i : {0, 1}) {
    if (applies[i] != 0 && applies[i] != 1)
      reject(i == 0 ? "applyScale" : "applyOffset", " (integer argument ", i, ") is ", applies[i],
             "; it must be from 0 to 1");
    if (applies[i] == 1) inputs.push_back({i == 0 ? "gamma" : "beta"});
  }
  if (arguments.op.backward) inputs.push_back({"dy"});
  return checked(inputs, arguments,
                 cat("applyScale ", applies[0], " and applyOffset ", applies[1]));
}

std::vector<Input> lstm_inputs(const Arguments& arguments) {
  constexpr const char* kOptional[] = {"b", "seqLen", "hI", "cI", "Wp", "dh", "dhL", "dcL"};
  std::vector<Input> inputs{{"x"}, {"Wx"}, {"Wr"}};
  for (int flag = 0; flag <= (arguments.op.backward ? kGivesC : kHasPeepholes); ++flag) {
    if (arguments.booleans.data[flag] != 0)
      inputs.push_back({kOptional[flag], flag == kHasLengths});
  }
  return checked(inputs, arguments, "these boolean arguments");
}

// A lone optional input is told by its rank.
std::vector<Input> separable_inputs(const Arguments& arguments) {
  std::vector<Input> inputs{{"x"}};
  if (arguments.op.backward) inputs.push_back({"dy"});
  inputs.push_back({"w"});
  const size_t optional = arguments.inputs.size - inputs.size();
  const int64_t* const last = arguments.inputs.end()[-1].shapeInfo;
  if (optional == 2 || (optional == 1 && last != nullptr && last[0] == 4))
    inputs.push_back({"wPoint"});
  if (inputs.size() < arguments.inputs.size) inputs.push_back({"b"});
  return inputs;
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
         ", or the gradient of one, such as conv2d_bp");
}

void check_counts(const Arguments& arguments, bool with_outputs) {
  const Scalars bounds = scalar_bounds(arguments.op);
  check_count(arguments.inputs, "input", input_bounds(arguments.op));
  check_count(arguments.integers, "integer argument", bounds.integers);
  check_count(arguments.reals, "real argument", bounds.reals);
  check_count(arguments.booleans, "boolean argument", bounds.booleans);
  if (with_outputs) check_count(arguments.outputs, "output", output_bounds(arguments));
}

std::vector<Input> inputs_of(const Arguments& arguments) {
  const NamedOp& op = arguments.op;
  switch (op.kind) {
    case Kind::batchnorm: return batchnorm_inputs(arguments);
    case Kind::lstm: return lstm_inputs(arguments);
    case Kind::separable: return separable_inputs(arguments);
    case Kind::conv_input: return {{"the extents of dx", true}, {"w"}, {"dy"}};
    case Kind::ctc:
      return {{"labels", true}, {"logits"}, {"labelLengths", true}, {"logitLengths", true}};
    default: break;
  }
  std::vector<Input> inputs{{"x"}, {op.kind == Kind::bias ? "b" : "w"}, {"b"}};
  inputs.resize(arguments.inputs.size);
  if (op.backward) inputs.back() = {"dy"};
  return inputs;
}

}  // namespace dnnshim::impl::nd4j

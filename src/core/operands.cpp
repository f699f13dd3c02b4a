#include "core/operands.h"

#include "core/error.h"

namespace dnnshim::impl {
namespace {

using O = Operand;

constexpr Role kInput{O::x, kX, Need::required};
constexpr Role kFilter{O::w, kW, Need::required};
constexpr Role kOutput{O::y, kY, Need::required};
constexpr Role kOutputGradient{O::dy, kY, Need::required};
constexpr Role kInputGradient{O::dx, kDx, Need::required};
constexpr Role kGain{O::scale, kScale, Need::usual};
constexpr Role kOffset{O::shift, kShift, Need::usual};

constexpr Role kConv[] = {kInput, kFilter, {O::b, kBias, Need::extra}, kOutput};
constexpr Role kConvDx[] = {kOutputGradient, kFilter, {O::dx, kX, Need::required}};
constexpr Role kConvDw[] = {kInput, kOutputGradient, {O::dw, kW, Need::required}};
constexpr Role kUnary[] = {kInput, kOutput};
constexpr Role kUnaryDx[] = {kInput, kOutputGradient, kInputGradient};
constexpr Role kAverageDx[] = {{O::x, kX, Need::ignored}, kOutputGradient, kInputGradient};
constexpr Role kInfer[] = {
    kInput, kGain, kOffset, {O::mean, kMean, Need::required}, {O::var, kVar, Need::required},
    kOutput};
constexpr Role kTrain[] = {kInput,
                           kGain,
                           kOffset,
                           kOutput,
                           {O::mean, kMean, Need::usual},
                           {O::var, kVar, Need::usual},
                           {O::invstd, kInvStd, Need::extra},
                           {O::running_mean, kRunningMean, Need::extra},
                           {O::running_var, kRunningVar, Need::extra}};
constexpr Role kBackward[] = {kInput,
                              kOutputGradient,
                              kGain,
                              {O::mean, kMean, Need::extra},
                              {O::invstd, kInvStd, Need::extra},
                              kInputGradient,
                              {O::dscale, kDScale, Need::usual},
                              {O::dshift, kDShift, Need::usual}};
constexpr Role kAddBias[] = {kInput, {O::b, kBias, Need::required}, kOutput};
constexpr Role kBiasDb[] = {kOutputGradient, {O::db, kBias, Need::required}};
constexpr Role kFill[] = {kOutput};

struct Signature {
  Op op;
  Pass pass;
  Roles roles;
};

template <size_t N>
constexpr Roles all(const Role (&roles)[N]) {
  return {roles, roles + N};
}

constexpr Signature kSignatures[] = {
    {Op::conv, Pass::fwd, all(kConv)},          {Op::conv, Pass::dx, all(kConvDx)},
    {Op::conv, Pass::dw, all(kConvDw)},         {Op::deconv, Pass::fwd, all(kConv)},
    {Op::deconv, Pass::dx, all(kConvDx)},       {Op::deconv, Pass::dw, all(kConvDw)},
    {Op::avgpool, Pass::fwd, all(kUnary)},      {Op::avgpool, Pass::dx, all(kAverageDx)},
    {Op::maxpool, Pass::fwd, all(kUnary)},      {Op::maxpool, Pass::dx, all(kUnaryDx)},
    {Op::batchnorm, Pass::infer, all(kInfer)},  {Op::batchnorm, Pass::train, all(kTrain)},
    {Op::batchnorm, Pass::bwd, all(kBackward)}, {Op::bias, Pass::fwd, all(kAddBias)},
    {Op::bias, Pass::db, all(kBiasDb)},         {Op::relu, Pass::fwd, all(kUnary)},
    {Op::relu, Pass::dx, all(kUnaryDx)},        {Op::copy, Pass::fwd, all(kUnary)},
    {Op::fill, Pass::fwd, all(kFill)},          {Op::fold, Pass::fwd, all(kUnary)},
    {Op::fold, Pass::dx, all(kAverageDx)},
};

}  // namespace

const char* name_of(Operand operand) {
  const char* const names[kOperandCount] = {
      "x",     "w",    "b",   "y",      "dx",           "dw",          "db",     "dy",    "scale",
      "shift", "mean", "var", "invstd", "running_mean", "running_var", "dscale", "dshift"};
  return names[static_cast<int>(operand)];
}

std::vector<Pass> passes_of(Op op) {
  std::vector<Pass> passes;
  for (const Signature& signature : kSignatures) {
    if (signature.op == op) passes.push_back(signature.pass);
  }
  return passes;
}

Roles roles_of(Op op, Pass pass) {
  for (const Signature& signature : kSignatures) {
    if (signature.op == op && signature.pass == pass) return signature.roles;
  }
  std::vector<std::string> names;
  for (const Pass known : passes_of(op)) names.emplace_back(name_of(known));
  reject(name_of(op), " has no pass ", name_of(pass), "; use ", alternatives(names));
}

const char* operand_name(const Problem& problem, int slot) {
  for (const Role& role : roles_of(problem)) {
    if (role.slot == slot) return name_of(role.operand);
  }
  return "tensor";
}

}  // namespace dnnshim::impl

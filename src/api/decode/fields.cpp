#include "api/decode/fields.h"

namespace dnnshim::impl {
namespace {

constexpr std::pair<uint64_t, const char*> kFlags[] = {
    {DNNSHIM_FLAG_PAD_SAME, "PAD_SAME"}, {DNNSHIM_FLAG_FLIP, "FLIP"},
    {DNNSHIM_FLAG_RELU, "RELU"},         {DNNSHIM_FLAG_TF32, "TF32"},
    {DNNSHIM_FLAG_CEIL, "CEIL"},         {DNNSHIM_FLAG_COUNT_PAD, "COUNT_PAD"},
    {DNNSHIM_FLAG_SKIP_NAN, "SKIP_NAN"}, {DNNSHIM_FLAG_PER_ACTIVATION, "PER_ACTIVATION"},
    {DNNSHIM_FLAG_FROZEN, "FROZEN"},     {DNNSHIM_FLAG_ALIGN_CORNERS, "ALIGN_CORNERS"},
};

bool has_window(const dnnshimOp_t& op) {
  for (int i = 0; i < kMaxSpatial; ++i) {
    if (op.stride[i] != 1 || op.dilation[i] != 1 ||
        (op.window[i] | op.padBefore[i] | op.padAfter[i] | op.outputPad[i]) != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool Fields::flag(uint64_t bit) {
  flags_ &= ~bit;
  return (op_.flags & bit) != 0;
}

const void* Fields::take_params(size_t size) {
  took_params_ = true;
  const void* const params = given_params();
  if (params == nullptr) return nullptr;
  if (const size_t given = *static_cast<const size_t*>(params); given != size) {
    reject("op.params has the size ", given, ", where that of ", name_of(request_.problem.op),
           " has ", size, "; set its first member to its sizeof");
  }
  return params;
}

void Fields::reject_untaken() const {
  const Problem& p = request_.problem;
  const char* const op = name_of(p.op);
  if (flags_ != 0) {
    for (const auto& [bit, name] : kFlags) {
      if ((flags_ & bit) != 0) reject("the flag DNNSHIM_FLAG_", name, " does not apply to ", op);
    }
    reject("op.flags has the unknown bits ", flags_);
  }
  if (!took_params_ && given_params() != nullptr) {
    reject("op.params is set, but ", op, " has none; leave it null");
  }
  if (!took_groups_ && op_.groups != 1) {
    reject("groups is ", op_.groups, ", but ", op, " has none; leave it at 1");
  }
  if (!took_window_ && has_window(op_)) {
    reject(op, " has no window, stride, dilation or pad; leave them unset");
  }
  if (with_output_ && !took_param_scaling_ && (op_.paramAlpha != 1 || op_.paramBeta != 0)) {
    reject("paramAlpha and paramBeta are for batch norm's dscale and dshift; ", op,
           " pass=", name_of(p.pass), " takes alpha and beta");
  }
}

}  // namespace dnnshim::impl

#include "api/decode/fields.h"

namespace dnnshim::impl::decode {
namespace {

void call_all_reduce(const AllReduce& own, void* doubles, int64_t count, void* stream) {
  const auto sum = reinterpret_cast<decltype(dnnshimAllReduce_t::sum)>(own.function);
  const dnnshimStatus_t status =
      sum(own.user, doubles, DNNSHIM_DATA_DOUBLE, static_cast<size_t>(count),
          static_cast<dnnshimStream_t>(stream));
  if (status == DNNSHIM_STATUS_SUCCESS) return;
  fail(Status::execution_failed, "the all-reduce gave ", dnnshimGetErrorString(status),
       ", and nothing was written", sum == dnnshimNcclSum ? cat(": ", last_failure()) : "");
}

}  // namespace

void batchnorm(Fields& fields, Problem& p) {
  fields.tensors_by_channel();
  batchnorm_of(p).per_activation = fields.flag(DNNSHIM_FLAG_PER_ACTIVATION);
  check_eps(p.eps = fields.epsilon());
  if (p.has(kRunningMean) || p.has(kRunningVar)) p.momentum = fields.momentum();
  if (p.pass == Pass::bwd) {
    p.param_scaling = fields.param_scaling();
    batchnorm_of(p).frozen = fields.flag(DNNSHIM_FLAG_FROZEN);
  }
  const auto* const params = fields.params<dnnshimBatchNormParams_t>();
  if (params == nullptr || params->allReduce.sum == nullptr || p.pass == Pass::infer) return;
  batchnorm_of(p).across = true;
  p.own.all_reduce = {call_all_reduce, reinterpret_cast<void (*)()>(params->allReduce.sum),
                      params->allReduce.user};
}

}  // namespace dnnshim::impl::decode

#include "core/problem.h"

#include <algorithm>
#include <cstring>

namespace dnnshim::impl {
namespace {

std::array<uint64_t, 4> options(const Problem& p) {
  auto flags = static_cast<uint64_t>(p.pass);
  for (const bool flag : {p.relu, p.tf32, p.policy.deterministic, p.policy.half_sums, p.policy.tune,
                          p.policy.quick, p.policy.compile, eps_class(p.eps) == 0}) {
    flags = flags << 1 | (flag ? 1 : 0);
  }
  for (const Scaling& scaling : {p.scaling, p.param_scaling}) {
    for (const double factor : {scaling.alpha, scaling.beta}) {
      flags = flags << 2 | (factor == 0 ? 0 : factor == 1 ? 1 : 2);
    }
  }
  return {flags, p.op->hash, static_cast<uint64_t>(p.policy.workspace_limit),
          static_cast<uint64_t>(p.policy.split)};
}

// For problems of one op.
bool same_parameters(const Problem& a, const Problem& b) {
  return std::visit(
      [&](const auto& own) {
        return own.key() == std::get<std::decay_t<decltype(own)>>(b.params).key();
      },
      a.params);
}

struct Hash {
  template <class T, size_t N>
  void mix(const std::array<T, N>& values) {
    for (const T one : values) mix(one);
  }
  void mix(double one) {
    uint64_t bits = 0;
    std::memcpy(&bits, &one, sizeof bits);
    mix(bits);
  }
  template <class T>
  void mix(T one) {
    value = ((value << 23 | value >> 41) ^ static_cast<uint64_t>(one)) * 0x9e3779b97f4a7c15u;
  }
  uint64_t value = 0;
};

}  // namespace

bool Problem::reads(int slot) const {
  return has(slot) && (!writes(slot) || role(slot).use == Use::updated ||
                       (scaling_of(slot).beta != 0 && !has_residual()));
}

Scaling Problem::scaling_of(int slot) const {
  if (slot == result_slot()) return scaling;
  return has(slot) && role(slot).use == Use::param_gradient ? param_scaling : Scaling();
}

int64_t Problem::workspace_limit() const {
  if (policy.workspace_limit != kDefaultWorkspace) return policy.workspace_limit;
  int64_t bytes = 0;
  for (const Layout& tensor : tensors) bytes += tensor.bytes();
  return std::max(bytes / 10, int64_t{1} << 30);
}

const char* operand_name(const Problem& problem, int slot) {
  const Role* const role = problem.signature().by_slot[slot];
  return role != nullptr ? name_of(role->operand) : "tensor";
}

bool operator==(const Problem& a, const Problem& b) {
  return a.op == b.op && options(a) == options(b) && same_parameters(a, b) &&
         a.tensors == b.tensors;
}

size_t ProblemHash::operator()(const Problem& problem) const {
  Hash hash;
  hash.mix(options(problem));
  const auto mix_all = [&](const auto&... members) { (hash.mix(members), ...); };
  std::visit([&](const auto& own) { std::apply(mix_all, own.key()); }, problem.params);
  for (const Layout& tensor : problem.tensors) {
    if (!tensor.present()) continue;
    mix_all(tensor.type, tensor.alignment, tensor.dims, tensor.strides);
  }
  return hash.value;
}

}  // namespace dnnshim::impl

#include "api/request.h"

#include "api/decode/fields.h"
#include "core/validate.h"

namespace dnnshim::impl {
namespace {

static_assert(DNNSHIM_PASS_DB == static_cast<int>(Pass::db));
static_assert(DNNSHIM_SEED == static_cast<int>(Operand::seed));
static_assert(DNNSHIM_ACTIVATION_GELU == static_cast<int>(Nonlinearity::gelu));
static_assert(DNNSHIM_OP_TENSOR_NOT == static_cast<int>(Arithmetic::complement));
static_assert(DNNSHIM_REDUCE_TENSOR_MUL_NO_ZEROS == static_cast<int>(Reducer::prod_nonzero));

struct PublicOp {
  dnnshimOpKind_t kind;
  Op op;
  void (*decode)(Fields&, Problem&);
};

#define DNNSHIM_ROW(name, KIND) {DNNSHIM_OP_##KIND, Op::name, decode::name},
constexpr PublicOp kOps[] = {DNNSHIM_PUBLIC_OPS(DNNSHIM_ROW)};
#undef DNNSHIM_ROW

const PublicOp& kind_of(const dnnshimOp_t& op) {
  if (op.size < offsetof(dnnshimOp_t, params)) {
    reject("op.size is ", op.size, ", where this release has ", sizeof op,
           "; start the op with dnnshimInitOp");
  }
  const auto* const found = std::find_if(std::begin(kOps), std::end(kOps),
                                         [&](const PublicOp& row) { return row.kind == op.kind; });
  if (found == std::end(kOps)) {
    reject("op.kind is ", static_cast<int>(op.kind), ", which is not a DNNSHIM_OP_ value");
  }
  if (static_cast<unsigned>(op.pass) > DNNSHIM_PASS_DB) {
    reject("op.pass is ", static_cast<int>(op.pass), ", which is not a DNNSHIM_PASS_ value");
  }
  return *found;
}

Request read(const dnnshimOp_t& op, bool with_output) {
  const PublicOp& kind = kind_of(op);
  Request request{Problem(kind.op, static_cast<Pass>(op.pass))};
  Fields fields(op, request, with_output);
  request.problem.relu = fields.flag(DNNSHIM_FLAG_RELU);
  kind.decode(fields, request.problem);
  fields.reject_untaken();
  return request;
}

}  // namespace

Request translate(const dnnshimOp_t& op, const Policy& policy) {
  Request request = read(op, true);
  Problem& p = request.problem;
  p.policy = policy;
  request.must_repeat = policy.deterministic;
  p.scaling = {op.alpha, op.beta};

  Layout wanted;
  for (const Role& role : roles_of(p)) {
    if (role.kind != Kind::per_channel || !p.has(role.slot)) continue;
    if (!wanted.present()) {
      check_input(p);
      wanted = per_channel_layout(p, role);
    }
    p[role.slot] = as_per_channel(p[role.slot], wanted, name_of(role.operand));
  }
  return request;
}

void forward_dims(const dnnshimOp_t& op, int64_t* dims) {
  const bool keeps_shape = kind_of(op).op->keeps_shape();
  const dnnshimTensor_t& x = need(op.tensors[DNNSHIM_X], "x");
  need(dims, "the place for the extents");
  if (keeps_shape) {
    check_tensor(x);
    std::copy_n(x.dims, x.rank, dims);
    return;
  }
  if (op.pass != DNNSHIM_PASS_FORWARD) {
    reject("the pass is ", name_of(static_cast<Pass>(op.pass)), "; ask with the forward pass");
  }
  if (x.rank > kMaxRank) reject("x has rank ", x.rank, "; this query takes at most ", kMaxRank);
  const Problem p = read(op, false).problem;
  const Layout y = packed(p.type(), x.rank, output_dims(p), Format::channels_first, "y");
  std::copy_n(y.dims.begin(), y.rank, dims);
}

}  // namespace dnnshim::impl

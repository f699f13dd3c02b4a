#include "core/validate.h"

#include "core/checked.h"

namespace dnnshim::impl {
namespace {

Type usual_type(const Problem& p, const Role& role) {
  return role.typing == Typing::wide ? wide_type(p.type()) : p.type();
}

void check_activation(const Problem& p) {
  if (p.relu && p.signature().fusion == Fusion::none) {
    reject("act=relu was asked of ", name_of(p.op), " pass=", name_of(p.pass),
           "; it follows the forward passes of conv, deconv, batchnorm and bias");
  }
}

void check_tensor(const Problem& p, const Role& role, const Layout& wanted) {
  const Layout& tensor = p[role.slot];
  const char* const name = name_of(role.operand);
  if (tensor.rank != wanted.rank || tensor.dims != wanted.dims) {
    reject(name, " has shape ", shape_text(tensor), ", but this ", name_of(p.op), " needs ",
           shape_text(wanted));
  }
  const Type type = usual_type(p, role);
  const bool widened = role.typing == Typing::same_or_wide && tensor.type == wide_type(type);
  if (is_integer(tensor.type) != (role.typing == Typing::integer)) {
    reject(name, " has type ", name_of(tensor.type), ", but must have ",
           is_integer(tensor.type) ? "a floating type" : "the type i32 or i64");
  }
  if (tensor.type != type && role.typing != Typing::any && !is_integer(tensor.type) && !widened) {
    reject(name, " has type ", name_of(tensor.type), ", but ", name_of(p.op), " on ",
           name_of(p.type()), " data needs ", name_of(type));
  }
  if (tensor.alignment < size_of(tensor.type)) {
    reject(name, " is aligned to ", tensor.alignment, " bytes; ", name_of(tensor.type), " needs ",
           size_of(tensor.type));
  }
  if (p.writes(role.slot) && may_overlap_itself(tensor)) {
    reject(name, " is an output, but strides ", extents_text(tensor.strides.data(), tensor.rank),
           " on shape ", shape_text(tensor), " interleave its axes or repeat an element");
  }
}

}  // namespace

void check_input(const Problem& p) {
  const Layout& x = p.input();
  if (x.rank < p.op->least_rank) {
    reject("x has rank ", x.rank, "; ", name_of(p.op), " takes rank ", p.op->least_rank, " to ",
           kMaxRank, " (N, C, then spatial axes)");
  }
  check_size(x, "x");
  p.op->check_parameters(p);
}

Extents output_dims(const Problem& p) {
  check_input(p);
  return p.op->output_dims(p);
}

Layout per_channel_layout(const Problem& p, const Role& role) {
  return packed(usual_type(p, role), p[kY].rank, p.op->per_channel_dims(p), Format::channels_first);
}

void validate(const Problem& p) {
  check_activation(p);
  for (const Role& role : roles_of(p)) {
    if (p.has(role.slot)) {
      check_size(p[role.slot], name_of(role.operand));
    } else if (role.need == Need::required) {
      reject(name_of(role.operand), " is missing; ", name_of(p.op), " pass=", name_of(p.pass),
             " needs it");
    }
  }
  Layout output = p.input();
  output.dims = output_dims(p);
  for (const Role& role : roles_of(p)) {
    if (role.kind == Kind::per_channel || !p.has(role.slot)) continue;
    check_tensor(p, role,
                 role.has_own_extents()                ? p[role.slot]
                 : role.slot == kX || role.slot == kDx ? p.input()
                                                       : output);
  }
  for (const Role& role : roles_of(p)) {
    if (p.is_per_channel(role.slot)) check_tensor(p, role, per_channel_layout(p, role));
  }
  p.op->check_tensors(p);
}

}  // namespace dnnshim::impl

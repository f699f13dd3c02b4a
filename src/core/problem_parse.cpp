#include <algorithm>

#include "core/checked.h"
#include "core/line_reader.h"
#include "core/problem_line.h"
#include "core/validate.h"

namespace dnnshim::impl {
namespace {

Op read_op(const std::string& word) {
  std::vector<std::string> names;
  for (const Op op : kPublicOps) names.emplace_back(name_of(op));
  return kPublicOps[choose("op", word, names)];
}

Pass read_pass(LineReader& line, Op op) {
  std::vector<std::string> names;
  for (const Signature& signature : op->signatures) names.emplace_back(name_of(signature.pass));
  return op->signatures.first[line.choice("pass", names)].pass;
}

bool has_activation(Op op) {
  return std::any_of(op->signatures.begin(), op->signatures.end(),
                     [](const Signature& signature) { return signature.fusion == Fusion::relu; });
}

void read_policy(LineReader& line, Policy& policy) {
  if (const auto text = line.take("workspace")) {
    policy.workspace_limit = whole("workspace", *text);
    if (policy.workspace_limit < 0 || policy.workspace_limit > kMaxBytes) {
      reject("workspace is ", *text, "; it must be from 0 to ", kMaxBytes, " bytes");
    }
  }
  policy.split = line.integer("split", policy.split);
  if (policy.split < 1) reject("split is ", policy.split, "; it must be at least 1");
  policy.deterministic = line.flag("deterministic");
  policy.half_sums = line.flag("halfsums");
  policy.tune = line.flag("tune");
  policy.quick = line.flag("quick");
  policy.compile = line.flag("compile");
}

void read_placement(LineReader& line, const Role& role, Layout& tensor) {
  const std::string name = name_of(role.operand);
  if (role.typing == Typing::any || role.typing == Typing::same_or_wide)
    tensor.type = line.type(name + ".type", tensor.type);
  if (role.typing == Typing::integer)
    tensor.type = line.choice(name + ".type", {"i64", "i32"}) == 0 ? Type::i64 : Type::i32;
  line.axes(name + ".strides", tensor.rank, tensor.strides.data());
  tensor.alignment = 2 << line.choice(name + ".align", {"2", "4", "8", "16"}, 3);
}

void read_tensors(LineReader& line, Problem& p) {
  // Unless the op's keys have given them.
  if (!p.has(kY)) p[kY] = packed(p.type(), p[kX].rank, output_dims(p), line.format, "y");
  if (!p.has(kZ)) p[kZ] = p[kY];
  if (!p.has(kDz)) p[kDz] = p[kY];
  p[kDx] = p[kX];
  for (const Role& role : roles_of(p)) {
    if (role.kind == Kind::per_channel && line.present[role.slot])
      p[role.slot] = per_channel_layout(p, role);
  }
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!line.present[slot]) p[slot] = Layout();
  }
  for (const Role& role : roles_of(p)) {
    if (p.has(role.slot)) read_placement(line, role, p[role.slot]);
  }
}

}  // namespace

Problem parse_problem(std::string_view text) {
  const std::vector<std::string> words = split(clean_line(text), ' ');
  const Op op = read_op(words[0]);
  LineReader line(words);
  Problem p(op, read_pass(line, op));
  for (const Role& role : roles_of(p)) {
    line.present[role.slot] = role.need == Need::required || role.need == Need::usual;
  }
  const Type type = line.type("type", Type::f32);
  line.format = static_cast<Format>(line.choice("layout", {"nchw", "nhwc"}));
  p[kX] = line.shape("x", "1x3x8x8", type);
  p.scaling = {line.real("alpha", 1), line.real("beta", 0)};
  op->read_keys(line, p);
  if (has_activation(op)) p.relu = line.choice("act", {"none", "relu"}) == 1;
  read_policy(line, p.policy);
  read_tensors(line, p);
  line.reject_unknown(op);
  check_scalars(p);
  validate(p);
  return p;
}

}  // namespace dnnshim::impl

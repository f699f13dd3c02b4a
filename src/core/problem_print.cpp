#include "core/line_writer.h"
#include "core/problem_line.h"

namespace dnnshim::impl {
namespace {

Format line_format(const Problem& p) {
  for (const Slot slot : {kX, kY, kDx, kW}) {
    if (p.has(slot) && p.role(slot).kind != Kind::grid &&
        nearest_format(p[slot]) == Format::channels_last) {
      return Format::channels_last;
    }
  }
  return Format::channels_first;
}

}  // namespace

std::string problem_line(const Problem& p) {
  LineWriter line{name_of(p.op)};
  line.add("x", shape_text(p.input()));
  p.op->write_keys(p, line);
  line.add_if(p.relu, "act=relu");
  line.add("alpha", cat(p.scaling.alpha), "1");
  line.add("beta", cat(p.scaling.beta), "0");
  line.add("type", name_of(p.type()), "f32");
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot) || p.role(slot).typing == Typing::wide) continue;
    line.add(cat(operand_name(p, slot), ".type"), name_of(p[slot].type),
             name_of(is_integer(p[slot].type) ? Type::i64 : p.type()));
  }
  const Format format = line_format(p);
  line.add_if(format == Format::channels_last, "layout=nhwc");
  line.add("pass", name_of(p.pass));
  for (const Role& role : roles_of(p)) {
    if (!p.has(role.slot)) continue;
    const Layout& tensor = p[role.slot];
    const char* const name = name_of(role.operand);
    if (!is_packed(tensor, p.format_of(role.slot, format))) {
      line.add(cat(name, ".strides"), extents_text(tensor.strides.data(), tensor.rank));
    }
    line.add(cat(name, ".align"), cat(tensor.alignment), cat(kFullAlignment));
  }
  line.add("workspace", cat(p.policy.workspace_limit), cat(kDefaultWorkspace));
  line.add("split", cat(p.policy.split), cat(Policy().split));
  line.add_if(p.policy.deterministic, "deterministic=1");
  line.add_if(p.policy.half_sums, "halfsums=1");
  line.add_if(p.policy.tune, "tune=1");
  line.add_if(p.policy.quick, "quick=1");
  line.add_if(p.policy.compile, "compile=1");
  return line.text;
}

}  // namespace dnnshim::impl

#include <list>

#include "core/problem_line.h"
#include "tool/commands.h"
#include "tool/files.h"
#include "tool/harness.h"
#include "tool/npy.h"
#include "tool/operands.h"

namespace dnnshim::tool {
namespace {

using Paths = std::array<std::string, kSlotCount>;

bool ends_with_npy(const std::string& word) {
  return word.size() >= 4 && lower_case(word.substr(word.size() - 4)) == ".npy";
}

// x, w and z name both a shape and a file, and the shape comes first.
bool names_file(const std::string& word, const std::string& line) {
  if (ends_with_npy(word)) return true;
  const std::string name = lower_case(word.substr(0, word.find('=')));
  if (name == "x" || name == "w" || name == "z")
    return contains(lower_case(line), cat(" ", name, "="));
  for (int operand = 0; operand < kOperandCount; ++operand) {
    if (name == name_of(static_cast<Operand>(operand))) return true;
  }
  return false;
}

void bind_file(const Problem& p, const std::string& word, Paths& paths) {
  const size_t equals = word.find('=');
  if (equals == std::string::npos || equals + 1 == word.size()) {
    reject(quote(word), " is not of the form NAME=FILE.npy");
  }
  const std::string name = lower_case(word.substr(0, equals));
  std::vector<std::string> names;
  for (const Role& role : roles_of(p)) {
    if (p.has(role.slot)) names.emplace_back(name_of(role.operand));
    if (name != name_of(role.operand)) continue;
    if (role.need == Need::ignored) return;
    if (!p.has(role.slot)) continue;
    if (!paths[role.slot].empty()) reject(name, " is given two files");
    paths[role.slot] = word.substr(equals + 1);
    return;
  }
  const Role* const bias = p.signature().by_slot[kBias];
  reject("this problem has no tensor ", quote(name), "; it takes ", join(names, ", "),
         name == "b" && bias != nullptr && bias->need == Need::extra
             ? ", and b once the line has bias=1"
             : "");
}

// Per-channel tensors leave out the batch axis, and the spatial ones unless they vary over them.
std::vector<int64_t> file_shape(const Problem& p, int slot) {
  const Layout& tensor = p[slot];
  if (!p.is_per_channel(slot)) return {tensor.dims.begin(), tensor.dims.begin() + tensor.rank};
  return {tensor.dims.begin() + 1, tensor.dims.begin() + harness_of(p.op).per_channel_rank(p)};
}

bool shape_fits(const Problem& p, int slot, std::vector<int64_t> given) {
  std::vector<int64_t> wanted = file_shape(p, slot);
  if (!p.is_per_channel(slot)) return given == wanted;
  for (auto* shape : {&given, &wanted}) {
    shape->erase(std::remove(shape->begin(), shape->end(), 1), shape->end());
  }
  return given == wanted || given == std::vector{p[slot].count()};
}

// In memory order.
std::vector<double> read_tensor(const Problem& p, int slot, const std::string& path) {
  InputFile file(path);
  const NumpyArray array = read_npy([&](size_t count) { return file.read(count); }, quote(path));
  if (!shape_fits(p, slot, array.shape)) {
    const auto text = [](const std::vector<int64_t>& shape) {
      return shape.empty() ? "()" : extents_text(shape.data(), static_cast<int>(shape.size()));
    };
    reject(quote(path), " has shape ", text(array.shape), ", but ", operand_name(p, slot),
           " needs ", text(file_shape(p, slot)), " (N, C, then spatial axes, whatever the layout)");
  }
  std::vector<double> values(p[slot].span());
  const Placement place(p[slot]);
  size_t next = 0;
  each_cell(extents_of(p[slot]),
            [&](const Cell& cell) { values[place(cell)] = array.values[next++]; });
  return values;
}

std::string tensor_bytes(const Problem& p, int slot, const Operands& operands) {
  const std::vector<double> values = operands.read(slot, 0, p[slot].span());
  const Placement place(p[slot]);
  NumpyArray array{file_shape(p, slot), {}};
  each_cell(extents_of(p[slot]),
            [&](const Cell& cell) { array.values.push_back(values[place(cell)]); });
  return npy_bytes(array, p[slot].type);
}

}  // namespace

int run(Arguments& arguments) {
  const std::vector<std::string>& words = arguments.rest();
  if (words.empty()) reject("run needs a problem line and its files, such as x=x.npy y=y.npy");
  // A line that was not quoted arrives in several words.
  std::string line = clean_line(words[0]);
  std::vector<std::string> bindings;
  for (size_t i = 1; i < words.size(); ++i) {
    if (names_file(words[i], line)) {
      bindings.push_back(words[i]);
    } else {
      line += cat(" ", words[i]);
    }
  }
  const Problem p = parse_problem(line);
  const auto context = arguments.open_context();
  check_memory(p, context->device());

  Paths paths;
  for (const std::string& binding : bindings) bind_file(p, binding, paths);
  for (const Role& role : roles_of(p)) {
    const bool needed = p.reads(role.slot) || role.slot == p.result_slot();
    if (!p.has(role.slot) || !needed || !paths[role.slot].empty()) continue;
    const char* const name = name_of(role.operand);
    reject("the file for ", name, " is missing; add ", name, "=", name, ".npy");
  }

  Operands operands(*context, p);
  std::list<OutputFile> outputs;
  std::vector<int> slots;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (p.reads(slot)) operands.write(slot, read_tensor(p, slot, paths[slot]));
    if (!p.writes(slot) || paths[slot].empty()) continue;
    outputs.emplace_back(paths[slot]);
    slots.push_back(slot);
  }
  context->run({p, operands.pointers()});
  auto slot = slots.begin();
  for (OutputFile& output : outputs) output.write(tensor_bytes(p, *slot++, operands));
  for (OutputFile& output : outputs) output.commit();
  return 0;
}

}  // namespace dnnshim::tool

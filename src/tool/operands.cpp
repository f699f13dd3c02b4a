#include "tool/operands.h"

#include <algorithm>

#include "core/problem_line.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

constexpr int64_t kGuard = 256;
constexpr unsigned char kPoison = 0xff;

int64_t span_bytes(const Layout& layout) { return layout.span() * size_of(layout.type); }

}  // namespace

void check_memory(const Problem& problem, Device& device) {
  double bytes = 0;
  for (const Layout& tensor : problem.tensors) bytes += static_cast<double>(span_bytes(tensor));
  constexpr double kAlwaysFits = 1 << 20;
  if (bytes < kAlwaysFits) return;
  const DeviceScope scope(device);
  const auto free = static_cast<double>(device.free_memory());
  if (bytes > free) {
    reject("'", problem_line(problem), "' needs ", bytes_text(bytes), " of memory, and the ",
           device.name(), " has ", bytes_text(free));
  }
}

Operands::Operands(Context& context, const Problem& problem)
    : context_(context), device_(context.device()), problem_(problem), scope_(device_) {
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!problem.has(slot)) continue;
    const Layout& tensor = problem[slot];
    Memory& memory = memory_[slot];
    memory = Memory(device_, span_bytes(tensor) + 3 * kGuard);
    device_.set_bytes(memory.data(), kPoison, memory.size(), context.stream());
    // The first element, which need not be the lowest, gets the alignment asked for and no more.
    const int64_t below = -tensor.span_begin() * size_of(tensor.type);
    const int64_t padding = (kFullAlignment - below % kFullAlignment) % kFullAlignment;
    pointers_[slot] = memory.data() + kGuard + below + padding + tensor.alignment % kFullAlignment;
  }
}

char* Operands::lowest(int slot) const {
  const Layout& tensor = problem_[slot];
  return static_cast<char*>(pointers_[slot]) + tensor.span_begin() * size_of(tensor.type);
}

void Operands::write(int slot, const std::vector<double>& values) {
  const Type type = problem_[slot].type;
  const auto count = static_cast<int64_t>(values.size());
  if (count == 0) return;
  std::vector<char> bytes(count * size_of(type));
  for (int64_t i = 0; i < count; ++i) store(bytes.data(), type, i, values[i]);
  device_.upload(lowest(slot), bytes.data(), bytes.size(), context_.stream());
  const int64_t total = span_bytes(problem_[slot]);
  for (int64_t done = count * size_of(type); done < total; done *= 2) {
    device_.copy(lowest(slot) + done, lowest(slot), std::min(done, total - done),
                 context_.stream());
  }
}

void Operands::write(const Inputs& inputs) {
  for (int slot = 0; slot < kSlotCount; ++slot) write(slot, inputs[slot].values);
}

void Operands::poison(int slot) {
  device_.set_bytes(lowest(slot), kPoison, span_bytes(problem_[slot]), context_.stream());
}

std::vector<double> Operands::read(int slot, int64_t first, int64_t count) const {
  const Type type = problem_[slot].type;
  std::vector<char> bytes(count * size_of(type));
  std::vector<double> values(count);
  if (count == 0) return values;
  device_.download(bytes.data(), lowest(slot) + first * size_of(type), bytes.size(),
                   context_.stream());
  for (int64_t i = 0; i < count; ++i) values[i] = load<double>(bytes.data(), type, i);
  return values;
}

bool Operands::guards_intact(int slot) const {
  std::array<unsigned char, 2 * kGuard> guards{};
  device_.download(guards.data(), lowest(slot) - kGuard, kGuard, context_.stream());
  device_.download(&guards[kGuard], lowest(slot) + span_bytes(problem_[slot]), kGuard,
                   context_.stream());
  return std::all_of(guards.begin(), guards.end(),
                     [](unsigned char byte) { return byte == kPoison; });
}

}  // namespace dnnshim::tool

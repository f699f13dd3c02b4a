#include "ops/verify/pattern.h"

#include <algorithm>

#include "core/random.h"

namespace dnnshim::impl {
namespace {

constexpr int64_t kPeriods[] = {1009, 1013, 1019, 1021, 1031, 1033, 1039, 1049,
                                1051, 1061, 1063, 1069, 1087, 1091, 1093, 1097};
static_assert(std::size(kPeriods) == kSlotCount);

}  // namespace

Pattern::Pattern(const Problem& p, int slot)
    : layout_(p[slot]), period_(kPeriods[slot]), elements_(period_ * size_of(layout_.type)) {
  Random random(slot);
  const bool positive = p.op->must_be_positive(p, slot);
  for (int64_t i = 0; i < period_; ++i) {
    store(elements_.data(), layout_.type, i,
          positive ? 0.5 + random.unit() : 2 * random.unit() - 1);
  }
}

double Pattern::at(int64_t offset) const {
  return load<double>(elements_.data(), layout_.type, place_of(offset));
}

std::vector<char> Pattern::stretch(int64_t first, int64_t count) const {
  const int64_t size = size_of(layout_.type);
  std::vector<char> bytes;
  bytes.reserve(count * size);
  for (int64_t place = place_of(first); count > 0; place = 0) {
    const int64_t taken = std::min(period_ - place, count);
    const auto from = elements_.begin() + place * size;
    bytes.insert(bytes.end(), from, from + taken * size);
    count -= taken;
  }
  return bytes;
}

void Pattern::write(Device& device, void* tensor, Stream stream) const {
  // 16 periods keep the copies aligned.
  const std::vector<char> seed =
      stretch(layout_.span_begin(), std::min(16 * period_, layout_.span()));
  char* const start = static_cast<char*>(tensor) + layout_.span_begin() * size_of(layout_.type);
  const size_t bytes = layout_.span() * size_of(layout_.type);
  device.upload(start, seed.data(), seed.size(), stream);
  for (size_t done = seed.size(); done < bytes; done *= 2) {
    device.copy(start + done, start, std::min(done, bytes - done), stream);
  }
}

Pattern::Replica Pattern::replica() const {
  Layout small = layout_;
  for (int64_t& stride : small.strides) stride %= period_;
  Replica replica{stretch(small.span_begin(), small.span()), nullptr, small.strides};
  replica.data = replica.memory.data() - small.span_begin() * size_of(small.type);
  return replica;
}

}  // namespace dnnshim::impl

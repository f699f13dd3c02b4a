// Depthwise convolution with several filters for each channel, whose number is the multiplier.
#include "core/defs/window.h"
#include "engines/tuned/depthwise.h"

namespace dnnshim::impl::tuned {
namespace {

// The tensors that have an axis for the filters.
constexpr std::pair<Slot, int> kFilterAxes[] = {{kY, 1}, {kW, 0}, {kBias, 1}};

int64_t step_bytes(const Layout& t, int axis) { return t.strides[axis] * size_of(t.type); }

// The problem for any one of each channel's filters.
Problem for_one_filter(Problem p) {
  const int64_t multiplier = multiplier_of(p);
  for (const auto& [slot, axis] : kFilterAxes) {
    Layout& t = p[slot];
    if (!t.present()) continue;
    t.alignment = alignment_after(t.alignment, step_bytes(t, axis));
    t.dims[axis] /= multiplier;
    t.strides[axis] *= multiplier;
  }
  return p;
}

StepPtr for_each_filter(const Problem& p, const StepPtr& one) {
  const int64_t multiplier = multiplier_of(p);
  return make_step(
      "cuda (tuned depthwise, multiplier)", one->workspace(),
      [=](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        for (int64_t filter = 0; filter < multiplier; ++filter) {
          Pointers own = data;
          for (const auto& [slot, axis] : kFilterAxes) {
            if (p.has(slot))
              own[slot] = static_cast<char*>(data[slot]) + filter * step_bytes(p[slot], axis);
          }
          one->run(own, scalars, workspace, stream);
        }
      });
}

// Deferred candidates stay so, since listing them all would make a new shape dearer.
std::vector<Candidate> repeated(const Problem& p, std::vector<Candidate> all) {
  for (Candidate& candidate : all) {
    if (candidate.more) {
      candidate.more = [p, list = candidate.more] { return repeated(p, list()); };
    } else {
      candidate.build = [p, one = candidate.build] { return for_each_filter(p, one()); };
    }
  }
  return all;
}

}  // namespace

int64_t multiplier_of(const Problem& p) {
  constexpr int64_t kMost = 16;
  const int64_t groups = conv_of(p).groups, multiplier = p[kY].dims[1] / groups;
  return groups > 1 && groups == p[kX].dims[1] && multiplier <= kMost ? multiplier : 0;
}

std::vector<Candidate> multiplier_candidates(const Problem& p, Gpu& gpu) {
  return repeated(p, conv_candidates(for_one_filter(p), gpu));
}

}  // namespace dnnshim::impl::tuned

// What the planners of the depthwise kernels share.
#pragma once

#include <optional>

#include "core/checked.h"
#include "engines/tuned/depthwise_args.h"
#include "engines/tuned/filter_sum.h"

namespace dnnshim::impl::tuned {

// A convolution with one filter for each channel, as a source, a filter and a result.
struct Depthwise {
  Problem problem;
  Slot source, result;
  bool sums;  // it is a filter gradient
  FilterAxis axes[3];
  DepthwiseArgs args;  // without addresses and scalars
  int64_t first_tap;   // in bytes from the filter's address
  bool channels_last;
  const char* kind = "depthwise";

  void bind(DepthwiseArgs& bound, const Pointers& data, const Scalars& scalars,
            char* workspace) const;
};

// Empty if it is another convolution, or too large for 32-bit offsets within a sample.
std::optional<Depthwise> as_depthwise(const Problem& problem);

// A 2D convolution whose source's channels can stand in for depth: a dense one with few channels in
// its result, or the data gradient of a multiplier. Empty for any other.
std::optional<Depthwise> as_thin(const Problem& problem);

// The filters for each channel of a depthwise convolution. 0 for another, or if they are many.
int64_t multiplier_of(const Problem& problem);
// For a multiplier above 1, but not the data gradient: the usual kernels, once for each filter.
std::vector<Candidate> multiplier_candidates(const Problem& problem, Gpu& gpu);

// `unbound` has its DepthwiseArgs in `all`.
template <class Args>
Candidate depthwise_candidate(const Depthwise& d, const char* way, std::string name,
                              const std::string& kernel, const Launch& shape, const Args& unbound,
                              int64_t parts, Gpu& gpu) {
  return {std::move(name), [=, &gpu] {
            const Launch launch = gpu.prepare(Family::any_depthwise, kernel, shape);
            const FilterSum sum = d.sums ? FilterSum(d.problem, parts, gpu) : FilterSum();
            return make_step(cat("cuda (tuned ", d.kind, ", ", way, ")"), sum.workspace(),
                             [=, &gpu](const Pointers& data, const Scalars& scalars,
                                       char* workspace, Stream stream) {
                               Args args = unbound;
                               d.bind(args.all, data, scalars, workspace);
                               gpu.launch(launch, &args, stream);
                               sum.run(data, scalars, workspace, stream);
                             });
          }};
}

// Best first, and empty if the kernel cannot take it.
std::vector<Candidate> band_candidates(const Depthwise& depthwise, Gpu& gpu);
std::vector<Candidate> tiled_candidates(const Depthwise& depthwise, Gpu& gpu);
std::vector<Candidate> direct_candidates(const Depthwise& depthwise, Gpu& gpu);

}  // namespace dnnshim::impl::tuned

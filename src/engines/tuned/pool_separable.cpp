// Cuts pooling with any window into boxes.
#include <cmath>
#include <optional>
#include <utility>

#include "core/checked.h"
#include "engines/tuned/pool_separable_args.h"
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tiling.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

struct Division {
  int lanes;
  int threads;
  int shared_bytes;  // the most
};

// A tile of the result, and how many cells of channels go with it.
struct Shape {
  Axes length;
  int64_t groups;
};

class SeparablePlan {
 public:
  SeparablePlan(const Problem& p, const Division& division, Gpu& gpu)
      : p_(p),
        division_(division),
        gpu_(gpu),
        back_(p.pass == Pass::dx),
        has_winners_(back_ && p.op == Op::maxpool),
        channels_last_(p[kY].dims[1] > 1 && nearest_format(p.input()) == Format::channels_last),
        groups_(ceil_div(p[kY].dims[1], division.lanes)) {
    for (int i = 0; i < kMaxSpatial; ++i) {
      const Windows& axis = args_.axes[i] = windows_along(p, i);
      args_.pooled[i] = axis.size > 1 || axis.stride.value > 1 || axis.pad_before != 0 ||
                        axis.input != axis.output;
      extents_[i] = back_ ? axis.input : axis.output;
    }
    find_shape();
  }

  // Infinite if no tile fits.
  double cost() const { return cost_; }

  std::optional<Candidate> candidate() const {
    if (!shape_ || blocks(*shape_) > INT32_MAX) return {};
    SeparableArgs a = args_;
    if (p_.has(kX)) a.x = operand_of(p_[kX]);
    if (back_) a.dx = operand_of(p_[kDx]);
    a.y = operand_of(p_[kY]);
    a.channels = narrow(p_[kY].dims[1]);
    a.channel_tiles = Divisor::of(ceil_div(groups_, shape_->groups));
    a.outer = narrow(channels_last_ ? 1 : shape_->groups);
    a.inner = narrow(channels_last_ ? shape_->groups : 1);
    a.type = p_.type();
    a.skip_nan = pool_of(p_).skip_nan;
    const Needs needs = needs_of(shape_->length);
    const auto bytes = [&](double for_group) {
      return narrow(round_up(static_cast<int64_t>(for_group) * shape_->groups, 16));
    };
    a.second_buffer = bytes(needs.buffers[0]);
    int total = a.second_buffer + bytes(needs.buffers[1]);
    for (int i = 0; i < kMaxSpatial; ++i) {
      a.length[i] = narrow(shape_->length[i]);
      a.tiles[i] = Divisor::of(ceil_div(extents_[i], a.length[i]));
      a.winners[i] = std::exchange(total, total + bytes(needs.winners[i]));
    }
    const Launch launch{nullptr, static_cast<int64_t>(blocks(*shape_)), division_.threads, total};
    const std::string kernel =
        cat("separable_", p_.op == Op::maxpool ? "maximum" : "average", back_ ? "_dx_" : "_",
            name_of(wide_type(p_.type())), "_", division_.lanes);
    return Candidate(cat("separable ", shape_->groups * division_.lanes, "x",
                         extents_text(shape_->length.data(), kMaxSpatial), " by ", launch.threads,
                         "x", division_.lanes),
                     [a, launch, kernel, op = p_.op, &gpu = gpu_] {
                       return make_step(
                           cat("cuda (tuned ", name_of(op), ", separable)"), 0,
                           [a, ready = gpu.prepare(Family::any_pool, kernel, launch), &gpu](
                               const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                             SeparableArgs bound = a;
                             bound.x.data = data[kX];
                             bound.y.data = data[kY];
                             bound.dx.data = data[kDx];
                             bound.alpha = scalars.scaling.alpha;
                             bound.beta = scalars.scaling.beta;
                             gpu.launch(ready, &bound, stream);
                           });
                     });
  }

 private:
  // For one cell of channels: the most bytes that any block needs, and roughly its instructions.
  struct Needs {
    double buffers[2] = {}, winners[3] = {};
    double work = 0, rows = 0;
    double bytes() const { return buffers[0] + buffers[1] + winners[0] + winners[1] + winners[2]; }
  };

  Needs needs_of(const Axes& length) const {
    double cells[3], windows[3];
    for (int i = 0; i < kMaxSpatial; ++i) {
      const Windows& axis = args_.axes[i];
      const int64_t stride = axis.stride.value;
      const int64_t count =
          back_ ? std::min<int64_t>((length[i] + axis.size - 2) / stride + 1, axis.output)
                : length[i];
      const int64_t read = !back_         ? (count - 1) * stride + axis.size
                           : has_winners_ ? length[i] + 2 * (int64_t{axis.size} - 1)
                                          : length[i];
      windows[i] = static_cast<double>(count);
      cells[i] = static_cast<double>(std::min<int64_t>(read, axis.input));
    }
    const auto lanes = static_cast<double>(division_.lanes);
    const double cell_bytes = lanes * static_cast<double>(size_of(wide_type(p_.type())));
    Needs needs;
    double box = cells[0] * cells[1] * cells[2];
    needs.buffers[0] = box * cell_bytes;
    needs.work = box * (25 + 5 * lanes);
    needs.rows = cells[0] * cells[1];
    int turn = 0;
    for (int i = kMaxSpatial - 1; i >= 0; --i) {
      if (!args_.pooled[i]) continue;
      box = box * windows[i] / cells[i];
      double& buffer = needs.buffers[++turn % 2];
      buffer = std::max(buffer, box * cell_bytes);
      if (has_winners_) needs.winners[i] = box * lanes;
      needs.work += box * (30 + args_.axes[i].size * (2 + lanes)) * (has_winners_ ? 3 : 1);
    }
    return needs;
  }

  double blocks(const Shape& s) const {
    auto all = static_cast<double>(p_[kY].dims[0] * ceil_div(groups_, s.groups));
    for (int i = 0; i < kMaxSpatial; ++i)
      all *= static_cast<double>(ceil_div(extents_[i], s.length[i]));
    return all;
  }

  void find_shape() {
    const double room = division_.shared_bytes - 5 * 16;
    const auto element = static_cast<double>(size_of(p_.type()));
    each_tile(extents_, [&](const Axes& length) {
      const Needs needs = needs_of(length);
      const auto fitting = std::min(groups_, static_cast<int64_t>(room / needs.bytes()));
      if (fitting == 0) return false;
      for (const int64_t most : {fitting, ceil_div(fitting, 3)}) {
        const Shape s{length, ceil_div(groups_, ceil_div(groups_, most))};
        // Each stretch of memory costs about a sector more than it holds.
        const auto channels = static_cast<double>(s.groups * division_.lanes);
        const double stretches = channels_last_
                                     ? needs.buffers[0] / division_.lanes / std::max(element, 4.0)
                                     : needs.rows * channels;
        const double block = needs.work * static_cast<double>(s.groups) + 200 * stretches +
                             400.0 * division_.threads;
        const double cost = block * (blocks(s) / gpu_.multiprocessors() + 1);
        if (cost < cost_) std::tie(shape_, cost_) = std::pair(s, cost);
      }
      return true;
    });
  }

  const Problem& p_;
  Division division_;
  Gpu& gpu_;
  bool back_, has_winners_, channels_last_;
  int64_t groups_;
  Axes extents_{};
  SeparableArgs args_{};
  std::optional<Shape> shape_;
  double cost_ = HUGE_VAL;
};

}  // namespace

std::vector<Candidate> separable_candidates(const Problem& p, Gpu& gpu) {
  const Axes& size = window_of(p).size;
  const bool has_winners = p.op == Op::maxpool && p.pass == Pass::dx;
  if (!has_narrow_windows(p) ||
      (has_winners && *std::max_element(size.begin(), size.end()) > kNoWinner)) {
    return {};
  }
  const int lanes = narrow(16 / size_of(wide_type(p.type())));
  const SeparablePlan wide(p, {lanes, 256, kMostShared}, gpu);
  const SeparablePlan single(p, {1, 256, kMostShared}, gpu);
  const auto list = [](std::initializer_list<SeparablePlan> plans) {
    std::vector<Candidate> all;
    for (const SeparablePlan& plan : plans) {
      if (std::optional<Candidate> candidate = plan.candidate())
        all.push_back(std::move(*candidate));
    }
    return all;
  };
  std::vector<Candidate> all =
      single.cost() < wide.cost() ? list({single, wide}) : list({wide, single});
  all.push_back(deferred([=, &gpu] {
    return list({{p, {lanes, 256, 28 << 10}, gpu}, {p, {lanes, 128, 20 << 10}, gpu}});
  }));
  return all;
}

}  // namespace dnnshim::impl::tuned

#include "tool/reference.h"

#include <cmath>

#include "core/shapes.h"
#include "tool/parallel.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

struct Sum {
  double total = 0, squares = 0, terms = 0;

  void add(double term) {
    total += term;
    squares += term * term;
    terms += 1;
  }
  Expected done() const { return {total, std::sqrt(squares) + std::abs(total), std::sqrt(terms)}; }
};

Expected exactly(double value) { return {value, std::abs(value)}; }

}  // namespace

Reference::Reference(const Problem& p, const Inputs& inputs)
    : p_(p),
      in_(inputs),
      input_slot_(p.op == Op::deconv ? kY : p.input_slot()),
      output_slot_(p.op == Op::deconv ? kX : kY),
      input_(extents_of(p[input_slot_])),
      output_(extents_of(p[output_slot_])),
      window_{1, 1, p.window[0], p.window[1], p.window[2]} {
  if (p.op != Op::batchnorm) return;
  const Layout layout = per_channel_layout(p);
  channel_index_ = Placement(layout);
  std::vector<Cell> cells;
  each_cell(extents_of(layout), [&](const Cell& cell) { cells.push_back(cell); });
  channels_.resize(cells.size());
  parallel_for(cells.size(), p[kX].count(), [&](size_t i) { channels_[i] = channel(cells[i]); });
}

// Sets the spatial indices of the cell that a tap of an output reads. False in the padding.
bool Reference::input_of(const Cell& output, const Cell& tap, Cell& input) const {
  for (int a = 2; a < kMaxRank; ++a) {
    input[a] = output[a] * p_.stride[a - 2] + tap[a] * p_.dilation[a - 2] - p_.pad_before[a - 2];
    if (input[a] < 0 || input[a] >= input_[a]) return false;
  }
  return true;
}

// The other way round. False if no output reads this cell with this tap.
bool Reference::output_of(const Cell& input, const Cell& tap, Cell& output) const {
  for (int a = 2; a < kMaxRank; ++a) {
    const int64_t start = input[a] - tap[a] * p_.dilation[a - 2] + p_.pad_before[a - 2];
    output[a] = start / p_.stride[a - 2];
    if (start < 0 || start % p_.stride[a - 2] != 0 || output[a] >= output_[a]) return false;
  }
  return true;
}

// tap[1] is the channel within the group. Flipping twice undoes it, so this also maps back.
Cell Reference::weight(int64_t filter, const Cell& tap) const {
  Cell cell = tap;
  cell[0] = filter;
  for (int a = 2; a < kMaxRank && p_.flip; ++a) cell[a] = window_[a] - 1 - tap[a];
  return cell;
}

Expected Reference::convolution(const Cell& at) const {
  const Input &x = in_[input_slot_], &w = in_[kW], &y = in_[output_slot_];
  const int64_t inputs = input_[1] / p_.groups, filters = output_[1] / p_.groups;
  Sum sum;
  if (p_.result_slot() == output_slot_) {
    each_cell({1, inputs, window_[2], window_[3], window_[4]}, [&](const Cell& tap) {
      Cell i{at[0], at[1] / filters * inputs + tap[1]};
      if (input_of(at, tap, i)) sum.add(x(i) * w(weight(at[1], tap)));
    });
  } else if (p_.result_slot() == input_slot_) {
    each_cell({filters, 1, window_[2], window_[3], window_[4]}, [&](Cell tap) {
      Cell o{at[0], at[1] / inputs * filters + tap[0]};
      tap[1] = at[1] % inputs;
      if (output_of(at, tap, o)) sum.add(y(o) * w(weight(o[1], tap)));
    });
  } else {
    const Cell tap = weight(at[0], at);
    const int64_t channel = at[0] / filters * inputs + at[1];
    each_cell({output_[0], 1, output_[2], output_[3], output_[4]}, [&](Cell o) {
      Cell i{o[0], channel};
      o[1] = at[0];
      if (input_of(o, tap, i)) sum.add(x(i) * y(o));
    });
  }
  return sum.done();
}

double Reference::divisor(const Cell& output) const {
  double cells = 0;
  each_cell(window_, [&](const Cell& tap) {
    bool counted = true;
    for (int a = 2; a < kMaxRank; ++a) {
      const int64_t from_pad = output[a] * p_.stride[a - 2] + tap[a] * p_.dilation[a - 2];
      counted = counted && from_pad < p_.pad_before[a - 2] + input_[a] + p_.pad_after[a - 2];
    }
    Cell i{};
    if (p_.count_pad ? counted : input_of(output, tap, i)) cells += 1;
  });
  return cells;
}

// The first maximum of a window; -1 for the sample if the window is all padding.
Cell Reference::winner(const Cell& output) const {
  Cell best{-1};
  each_cell(window_, [&](const Cell& tap) {
    Cell i = output;
    if (input_of(output, tap, i) && (best[0] < 0 || in_[kX](i) > in_[kX](best))) best = i;
  });
  return best;
}

Expected Reference::pooling(const Cell& at) const {
  if (p_.op == Op::maxpool && p_.pass == Pass::fwd) {
    return exactly(winner(at)[0] < 0 ? -HUGE_VAL : in_[kX](winner(at)));
  }
  Sum sum;
  const double cells = p_.pass == Pass::fwd ? divisor(at) : 0;
  each_cell(window_, [&](const Cell& tap) {
    Cell other = at;
    if (p_.pass == Pass::fwd) {
      if (input_of(at, tap, other)) sum.add(in_[kX](other) / cells);
    } else if (output_of(at, tap, other)) {
      if (p_.op == Op::avgpool) sum.add(in_[kY](other) / divisor(other));
      if (p_.op == Op::maxpool && winner(other) == at) sum.add(in_[kY](other));
    }
  });
  return sum.done();
}

Reference::Channel Reference::channel(const Cell& at) const {
  const Input &x = in_[kX], &dy = in_[kY];
  if (p_.pass == Pass::infer) {
    return {1, in_[kMean](at), 0, 1 / std::sqrt(in_[kVar](at) + p_.eps), 1, {}, {}};
  }
  Cell members = input_;
  for (int a = 1; a < (p_.per_activation ? kMaxRank : 2); ++a) members[a] = 1;
  const auto each_member = [&](const auto& visit) {
    each_cell(members, [&](const Cell& m) {
      visit(Cell{m[0], at[1], at[2] + m[2], at[3] + m[3], at[4] + m[4]});
    });
  };
  Channel c{
      static_cast<double>(members[0] * members[2] * members[3] * members[4]), 0, 0, 0, 1, {}, {}};
  if (c.count == 0) return c;
  double total = 0, squares = 0;
  each_member([&](const Cell& i) { total += x(i); });
  c.mean = total / c.count;
  each_member([&](const Cell& i) { squares += (x(i) - c.mean) * (x(i) - c.mean); });
  c.variance = squares / c.count;
  c.invstd = 1 / std::sqrt(c.variance + p_.eps);
  // Data far from zero for its spread magnifies every rounding error.
  c.growth = std::sqrt(std::min(c.count, 1e6)) * (1 + c.mean * c.mean * c.invstd * c.invstd);
  if (p_.pass == Pass::train) return c;

  const double given = in_[kMean].at_or(at, c.mean);
  if (!p_.batch_centre) c.mean = given;
  c.invstd = in_[kInvStd].at_or(at, c.invstd);
  Sum dshift, dscale;
  each_member([&](const Cell& i) {
    dshift.add(dy(i));
    dscale.add(dy(i) * (x(i) - given) * c.invstd);
  });
  c.dshift = dshift.done();
  c.dscale = {dscale.total, dscale.done().size + c.dshift.size, c.growth};
  return c;
}

Expected Reference::batchnorm(int slot, const Cell& at) const {
  const Channel& c = channels_[channel_index_(at)];
  const auto statistic = [&](double value, double size) { return Expected{value, size, c.growth}; };
  const auto running = [&](double value, double size) {
    const double old = in_[slot](at);
    if (c.count == 0) return exactly(old);
    return statistic((1 - p_.momentum) * old + p_.momentum * value, std::abs(old) + size);
  };
  const double unbiased = c.count > 1 ? c.variance * c.count / (c.count - 1) : c.variance;
  switch (slot) {
    case kMean: return statistic(c.mean, std::abs(c.mean) + std::sqrt(c.variance));
    case kVar: return statistic(c.variance, c.variance + p_.eps);
    case kInvStd: return statistic(c.invstd, c.invstd);
    case kRunningMean: return running(c.mean, std::abs(c.mean) + std::sqrt(c.variance));
    case kRunningVar: return running(unbiased, unbiased + p_.eps);
    case kDShift: return c.dshift;
    case kDScale: return c.dscale;
    default: break;
  }
  const double scale = in_[kScale].at_or(at, 1), shift = in_[kShift].at_or(at, 0);
  const double normal = (in_[kX](at) - c.mean) * c.invstd;
  const double spread = std::abs(normal) + 1;
  if (slot == kY)
    return statistic(scale * normal + shift, std::abs(scale) * spread + std::abs(shift));
  const double dy = in_[kY](at);
  return statistic(scale * c.invstd * (dy - (c.dshift.value + normal * c.dscale.value) / c.count),
                   std::abs(scale) * c.invstd * (std::abs(dy) + spread * c.dscale.size / c.count));
}

Expected Reference::result(int slot, const Cell& at) const {
  if (p_.is_conv()) return convolution(at);
  if (p_.is_pool()) return pooling(at);
  if (p_.op == Op::batchnorm) return batchnorm(slot, at);
  if (p_.op == Op::copy) return exactly(in_[kX](at));
  if (p_.op == Op::relu)
    return exactly(in_[kX](at) > 0 ? in_[p_.pass == Pass::dx ? kY : kX](at) : 0);
  Sum sum;
  if (p_.pass == Pass::fwd) {
    sum.add(in_[kX](at));
    sum.add(in_[kBias](at));
  } else {
    each_cell({output_[0], 1, output_[2], output_[3], output_[4]}, [&](const Cell& i) {
      sum.add(in_[kY]({i[0], at[1], i[2], i[3], i[4]}));
    });
  }
  return sum.done();
}

Expected Reference::operator()(int slot, const Cell& at) const {
  Expected out = result(slot, at);
  const bool is_result = slot == p_.result_slot();
  if (!is_result && slot != kDScale && slot != kDShift) return out;
  const Scaling scaling = is_result ? p_.scaling : p_.param_scaling;
  const double kept = scaling.beta == 0 ? 0 : scaling.beta * in_[slot](at);
  const double bias = p_.is_conv() ? in_[kBias].at_or(at, 0) : 0;
  out.value = scaling.alpha * out.value + kept + bias;
  out.size = std::abs(scaling.alpha) * out.size + std::abs(kept) + std::abs(bias);
  if (p_.relu && out.value < 0) out.value = 0;
  return out;
}

}  // namespace dnnshim::tool

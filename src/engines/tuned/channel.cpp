// Plans the per-channel kernels: sums, their conclusion, and a map.
#include <cmath>
#include <numeric>
#include <optional>

#include "core/checked.h"
#include "engines/plain/bind.h"
#include "engines/tuned/channel_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

// Leaves room for sums of two indices in 32 bits.
constexpr int64_t kLongest = 1 << 27;
// The most steps that a thread adds up in float.
constexpr int64_t kMostSteps = 64;

Layout shaped(Layout layout, int64_t outer, int64_t channels, int64_t inner) {
  layout.dims = {outer, channels, 1, 1, inner};
  layout.strides = {outer > 1 ? channels * inner : 0, inner, 0, 0, inner > 1 ? 1 : 0};
  return layout;
}

// The problem as outer x channels x inner, if its tensors are packed alike.
std::optional<Problem> flattened(const Problem& p, Format format) {
  const Layout& data = p.input();
  const int64_t cells = data.count() / data.dims[0] / data.dims[1];
  int64_t channels = p.per_activation ? data.dims[1] * cells : data.dims[1];
  int64_t inner = format == Format::channels_first && !p.per_activation ? cells : 1;
  if (p.op == Op::relu) channels = inner = 1;
  const int64_t outer = data.count() / channels / inner;
  if (channels > kLongest / 64 || inner > kLongest || data.count() > kLongest << 12) return {};
  Problem flat = p;
  flat.per_activation = false;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot)) continue;
    const bool is_data = slot < kBias;
    if (!is_packed(p[slot], format) || (is_data && p[slot].alignment < kVectorBytes)) return {};
    flat[slot] =
        is_data ? shaped(p[slot], outer, channels, inner) : shaped(p[slot], 1, channels, 1);
  }
  return flat;
}

class ChannelStep : public Step {
 public:
  ChannelStep(const Problem& p, Gpu& gpu, int64_t waves)
      : gpu_(gpu), pass_(p.pass), type_(p.type()), lanes_(kVectorBytes / size_of(type_)) {
    const Layout& data = p.input();
    ChannelArgs args{};
    args.count = data.count();
    args.vectors = args.count / lanes_;
    args.channels = Divisor::of(data.dims[1]);
    args.inner = Divisor::of(data.dims[4]);
    args.alpha = static_cast<float>(p.scaling.alpha);
    args.beta = static_cast<float>(p.scaling.beta);
    args.eps = static_cast<float>(p.eps);
    args.floor = p.relu || p.op == Op::relu ? 0 : -INFINITY;
    planes_ = data.dims[4] >= lanes_;
    const int64_t sample = data.dims[1] * data.dims[4];
    folds_ = planes_ ? 1 : lanes_ / std::gcd(sample, lanes_);
    if (!planes_) args.period = static_cast<int>(sample * folds_ / lanes_);
    sum_args_ = map_args_ = args;

    const int sums = p.pass == Pass::db      ? 1
                     : p.pass == Pass::train ? 2
                     : p.pass == Pass::bwd   ? 4
                                             : 0;
    if (sums > 0) plan_sums(p, sums, waves);
    if (p.pass != Pass::db) plan_map(waves);
    name_ = cat("cuda (tuned ", name_of(p.op), planes_ ? ", planes)" : ", columns)");
  }

  void run(const Pointers& data, char* workspace, Stream stream) override {
    const auto bound = [&](ChannelArgs args) {
      args.x = data[pass_ == Pass::db ? kY : kX];
      args.dy = data[kY];
      args.out = data[pass_ == Pass::bwd ? kDx : kY];
      args.bias = data[kBias];
      args.var = static_cast<const float*>(data[kVar]);
      args.mean = static_cast<const float*>(data[kMean]);
      args.scale = static_cast<const float*>(data[kScale]);
      args.shift = static_cast<const float*>(data[kShift]);
      if (sum_.kernel == nullptr) return args;
      args.stored = reinterpret_cast<Coefficients*>(workspace);
      args.partials = reinterpret_cast<double*>(workspace + stored_bytes_);
      return args;
    };
    if (sum_.kernel != nullptr) {
      const ChannelArgs args = bound(sum_args_);
      gpu_.launch(sum_, &args, stream);
      conclusion_args_.plain = bind(conclusion_args_.plain, data);
      conclusion_args_.stored = args.stored;
      conclusion_args_.partials = args.partials;
      gpu_.launch(conclusion_, &conclusion_args_, stream);
    }
    if (map_.kernel == nullptr) return;
    const ChannelArgs args = bound(map_args_);
    gpu_.launch(map_, &args, stream);
  }

  int64_t workspace() const override { return stored_bytes_ + partial_bytes_; }
  void describe(Summary& summary) const override { Summary::add(summary.engines, name_); }

 private:
  void* find(const std::string& job) const {
    return gpu_.kernel(Family::channel,
                       cat(job, planes_ ? "_planes_" : "_columns_", name_of(type_)));
  }

  // Shapes a block, and returns how many steps one block would take to go down the columns.
  static int64_t shape_columns(ChannelArgs& args, int widest) {
    args.tiles = Divisor::of(ceil_div(args.period, widest));
    args.width = Divisor::of(ceil_div(args.period, args.tiles.value));
    args.height = kBlockThreads / args.width.value;
    const int64_t rows = ceil_div(args.vectors, args.period);
    return std::max<int64_t>(ceil_div(rows, int64_t{args.height} * kVectorsAtOnce), 1);
  }

  void plan_map(int64_t waves) {
    ChannelArgs& args = map_args_;
    int64_t blocks = ceil_div(args.vectors, int64_t{kVectorsAtOnce} * kBlockThreads);
    if (!planes_) {
      const int64_t steps = shape_columns(args, kWidestMap);
      const int64_t wanted = 4 * waves * gpu_.multiprocessors();
      args.steps = static_cast<int>(std::clamp<int64_t>(steps * args.tiles.value / wanted, 1, 4));
      blocks = args.tiles.value * ceil_div(steps, args.steps);
    }
    map_ = {find(pass_ == Pass::bwd ? "gradient_map" : "map"), std::max<int64_t>(blocks, 1),
            kBlockThreads};
  }

  void plan_sums(const Problem& p, int sums, int64_t waves) {
    ChannelArgs& args = sum_args_;
    const int64_t channels = args.channels.value;
    const int64_t inner = args.inner.value;
    int64_t wanted = waves * gpu_.multiprocessors();
    int64_t groups = channels;
    int64_t steps = 0;
    int threads = kBlockThreads;
    if (planes_) {
      // Many short blocks in the order of memory, which leaves the tensor's end in the cache.
      wanted *= 8;
      const int64_t straddle = lanes_ - std::gcd(inner, lanes_);
      args.plane_slots = Divisor::of(ceil_div(inner + straddle, lanes_));
      const int64_t slots = p.input().dims[0] * args.plane_slots.value;
      if (slots > kLongest * 8) refuse("a channel has too many elements for the tuned kernel");
      args.slots = static_cast<int>(slots);
      while (threads > 32 && slots < int64_t{2} * threads * kVectorsAtOnce) threads /= 2;
      steps = ceil_div(slots, int64_t{threads} * kVectorsAtOnce);
    } else {
      steps = shape_columns(args, kWidestSum);
      groups = args.tiles.value;
    }
    const int64_t parts =
        std::clamp(wanted / groups, ceil_div(steps, kMostSteps), ceil_div(steps, 2));
    args.steps = static_cast<int>(ceil_div(steps, parts));
    args.parts = static_cast<int>(planes_ ? ceil_div(steps, args.steps) : parts);
    sum_ = {find(cat("sum", sums)), groups * args.parts, threads};

    constexpr int kWarps = 2;
    conclusion_ = {gpu_.kernel(Family::channel, cat("conclude", sums)), ceil_div(channels, kWarps),
                   32 * kWarps};
    conclusion_args_.plain = kernel_args(p);
    conclusion_args_.tail = args.vectors * lanes_;
    conclusion_args_.folds = static_cast<int>(folds_);
    conclusion_args_.entries = narrow(args.parts * (planes_ ? 1 : inner));
    stored_bytes_ = channels * static_cast<int64_t>(sizeof(Coefficients));
    partial_bytes_ =
        folds_ * channels * conclusion_args_.entries * sums * static_cast<int64_t>(sizeof(double));
  }

  Gpu& gpu_;
  Pass pass_;
  Type type_;
  int64_t lanes_;
  bool planes_ = false;
  int64_t folds_ = 1;
  std::string name_;
  Launch sum_, conclusion_, map_;
  ChannelArgs sum_args_{}, map_args_{};
  ConclusionArgs conclusion_args_{};
  int64_t stored_bytes_ = 0;
  int64_t partial_bytes_ = 0;
};

// An average over whole, large planes is a bias gradient with a channel for each plane.
std::vector<Candidate> plane_averages(const Problem& p, Gpu& gpu) {
  constexpr int64_t kLeastCells = 256;
  const Layout& x = p[kX];
  const Axes plane{x.dims[2], x.dims[3], x.dims[4]};
  const int64_t planes = x.dims[0] * x.dims[1];
  const int64_t cells = x.count() / planes;
  if (p.window != plane || p.pad_before != Axes{} || p.dilation != Axes{1, 1, 1} ||
      p[kY].count() != planes || cells < kLeastCells || !is_packed(x, Format::channels_first) ||
      !is_packed(p[kY], Format::channels_first)) {
    return {};
  }
  Problem sums;
  sums.op = p.op;
  sums.pass = Pass::db;
  sums[kY] = shaped(x, 1, planes, cells);
  sums[kBias] = shaped(p[kY], 1, planes, 1);
  sums.scaling = {p.scaling.alpha / static_cast<double>(cells), p.scaling.beta};
  if (!flattened(sums, Format::channels_first)) return {};
  return {{"sums", [sums, &gpu] {
             const auto step = std::make_shared<ChannelStep>(sums, gpu, 4);
             return make_step("cuda (tuned avgpool, sums)", step->workspace(),
                              [step](const Pointers& data, char* workspace, Stream stream) {
                                Pointers renamed{};
                                renamed[kY] = data[kX];
                                renamed[kBias] = data[kY];
                                step->run(renamed, workspace, stream);
                              });
           }}};
}

}  // namespace

std::vector<Candidate> channel_candidates(const Problem& p, Gpu& gpu) {
  if (p.op == Op::avgpool && p.pass == Pass::fwd) return plane_averages(p, gpu);
  const bool only_relu = p.op == Op::relu && p.pass == Pass::fwd && p.scaling.is_default();
  if (p.op != Op::batchnorm && p.op != Op::bias && !only_relu) return {};
  std::optional<Problem> flat = flattened(p, Format::channels_last);
  if (!flat) flat = flattened(p, Format::channels_first);
  if (!flat) return {};
  std::vector<Candidate> candidates;
  for (const int waves : {4, 2, 8}) {
    candidates.emplace_back(cat(waves, " waves"), [flat = *flat, waves, &gpu] {
      return std::make_shared<ChannelStep>(flat, gpu, waves);
    });
  }
  return candidates;
}

}  // namespace dnnshim::impl::tuned

// Plans the per-channel kernels: sums, their conclusion, and a map.
#include "engines/tuned/channel.h"

#include <cmath>
#include <numeric>

#include "core/checked.h"
#include "engines/plain/bind.h"

namespace dnnshim::impl::tuned {
namespace {

// Leaves room for sums of two indices in 32 bits.
constexpr int64_t kLongest = 1 << 27;
// The most steps that a thread adds up in float.
constexpr int64_t kMostSteps = 64;
constexpr int64_t kPastCache = 32 << 20;

Layout shaped(Layout layout, int64_t outer, int64_t channels, int64_t inner) {
  layout.dims = {outer, channels, 1, 1, inner};
  layout.strides = {outer > 1 ? channels * inner : 0, inner, 0, 0, inner > 1 ? 1 : 0};
  return layout;
}

// The problem as outer x channels x inner, if its tensors are packed alike.
std::optional<Problem> flattened(const Problem& p, Format format) {
  const Layout& data = p.input();
  const int64_t cells = data.count() / data.dims[0] / data.dims[1];
  const bool per_activation = p.op == Op::batchnorm && batchnorm_of(p).per_activation;
  int64_t channels = per_activation ? data.dims[1] * cells : data.dims[1];
  int64_t inner = format == Format::channels_first && !per_activation ? cells : 1;
  if (p.op == Op::relu) channels = inner = 1;
  const int64_t outer = data.count() / channels / inner;
  if (channels > kLongest / 64 || inner > kLongest || data.count() > kLongest << 12) return {};
  Problem flat = p;
  if (per_activation) batchnorm_of(flat).per_activation = false;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot)) continue;
    const bool is_data = !p.is_per_channel(slot);
    if (!is_packed(p[slot], format) || (is_data && p[slot].alignment < kVectorBytes)) return {};
    flat[slot] =
        is_data ? shaped(p[slot], outer, channels, inner) : shaped(p[slot], 1, channels, 1);
  }
  return flat;
}

bool has_planes(const Layout& data) { return data.dims[4] >= kVectorBytes / size_of(data.type); }

// A gradient may be told all that the sums would say.
bool needs_sums(const Problem& p) {
  return p.pass != Pass::bwd || p.has(kDScale) || p.has(kDShift) ||
         !(p.has(kZ) || batchnorm_of(p).frozen);
}

struct Division {
  int waves;                    // blocks for each multiprocessor, or 0 for one block to a channel
  int threads = kBlockThreads;  // the most
};

class ChannelStep : public Step {
 public:
  ChannelStep(const Problem& p, Gpu& gpu, const Division& division)
      : gpu_(gpu), pass_(p.pass), type_(p.type()), lanes_(kVectorBytes / size_of(type_)) {
    const Layout& data = p.input();
    ChannelArgs& args = map_args_ = channel_args(p);
    args.fleeting = division.waves == 0 && data.bytes() > kPastCache;
    planes_ = has_planes(data);
    const int64_t sample = data.dims[1] * data.dims[4];
    folds_ = planes_ ? 1 : lanes_ / std::gcd(sample, lanes_);
    if (!planes_) args.period = static_cast<int>(sample * folds_ / lanes_);

    const bool whole = division.waves == 0;
    if (sums_of(p) > 0) plan_sums(p, division);
    const bool sums_only = p.pass == Pass::db || (sums_of(p) > 0 && p.leaves_result());
    if (!sums_only && !whole) plan_map(sums_of(p) > 0 ? 8 : division.waves);
    name_ = cat("cuda (tuned ", name_of(p.op),
                whole     ? ", whole)"
                : planes_ ? ", planes)"
                          : ", columns)");
  }

  void run(const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) override {
    const auto bind_channel = [&](ChannelArgs& args) {
      bind_data(args, pass_, data, scalars);
      if (stored_bytes_ == 0) return;
      args.stored = reinterpret_cast<Coefficients*>(workspace);
      args.partials = reinterpret_cast<double*>(workspace + stored_bytes_);
    };
    if (conclusion_.kernel != nullptr) {
      bind_channel(sum_args_.channel);
      sum_args_.reduction = bind(sum_args_.reduction, data, scalars);
      if (sum_.kernel != nullptr) gpu_.launch(sum_, &sum_args_.channel, stream);
      gpu_.launch(conclusion_, &sum_args_, stream);
    }
    if (map_.kernel == nullptr) return;
    bind_channel(map_args_);
    gpu_.launch(map_, &map_args_, stream);
  }

  int64_t workspace() const override { return stored_bytes_ + partial_bytes_; }
  void describe(Summary& summary) const override { Summary::add(summary.engines, name_); }

 private:
  Launch prepare(const std::string& job, int64_t blocks, int threads) const {
    return gpu_.prepare(Family::channel,
                        cat(job, planes_ ? "_planes_" : "_columns_", name_of(type_)),
                        {nullptr, blocks, threads});
  }

  // Shapes a block, and returns how many steps one block would take to go down the columns.
  static int64_t shape_columns(ChannelArgs& args, int widest) {
    args.tiles = Divisor::of(ceil_div(args.period, widest));
    args.width = Divisor::of(ceil_div(args.period, args.tiles.value));
    args.height = kBlockThreads / args.width.value;
    const int64_t rows = ceil_div(args.vectors, args.period);
    return std::max<int64_t>(ceil_div(rows, int64_t{args.height} * kVectorsAtOnce), 1);
  }

  // Sizes a block, and returns how many steps one block would take over a channel's planes.
  int64_t shape_planes(ChannelArgs& args, int64_t samples, int& threads) const {
    const int64_t straddle = lanes_ - std::gcd<int64_t>(args.inner.value, lanes_);
    args.plane_slots = Divisor::of(ceil_div(args.inner.value + straddle, lanes_));
    const int64_t slots = samples * args.plane_slots.value;
    if (slots > kLongest * 8) refuse("a channel has too many elements for the tuned kernel");
    args.slots = static_cast<int>(slots);
    while (threads > 32 && slots < int64_t{threads} * kVectorsAtOnce) threads /= 2;
    return ceil_div(slots, int64_t{threads} * kVectorsAtOnce);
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
    map_ = prepare(pass_ == Pass::bwd ? "gradient_map" : "map", std::max<int64_t>(blocks, 1),
                   kBlockThreads);
  }

  void plan_sums(const Problem& p, const Division& division) {
    ChannelArgs& args = sum_args_.channel = map_args_;
    sum_args_.reduction = kernel_args(p);
    const int sums = sums_of(p);
    const int64_t channels = args.channels.value;
    int threads = division.threads;
    const int64_t steps =
        planes_ ? shape_planes(args, p.input().dims[0], threads) : shape_columns(args, kWidestSum);
    if (division.waves == 0) {
      args.steps = narrow(steps);
      conclusion_ = prepare(cat("whole", sums), channels, threads);
      return;
    }
    // Planes take many short blocks in the order of memory, which leaves its end in the cache.
    const int64_t wanted = int64_t{division.waves} * gpu_.multiprocessors() * (planes_ ? 8 : 1);
    const int64_t groups = planes_ ? channels : args.tiles.value;
    const int64_t parts =
        std::clamp(wanted / groups, ceil_div(steps, kMostSteps), ceil_div(steps, 2));
    args.steps = static_cast<int>(ceil_div(steps, parts));
    args.parts = static_cast<int>(planes_ ? ceil_div(steps, args.steps) : parts);
    if (needs_sums(p)) {
      sum_ = prepare(cat("sum", sums), groups * args.parts, threads);
      args.entries = narrow(args.parts * (planes_ ? 1 : folds_ * args.inner.value));
    }

    sum_args_.tail = args.vectors * lanes_;
    const int64_t adders = round_up(ceil_div(std::max(args.entries, 1), kVectorsAtOnce), 32);
    conclusion_ = gpu_.prepare(
        Family::channel, cat("conclude", sums),
        {nullptr, channels, static_cast<int>(std::min<int64_t>(adders, kBlockThreads))});
    stored_bytes_ = channels * static_cast<int64_t>(sizeof(Coefficients));
    partial_bytes_ = channels * args.entries * sums * static_cast<int64_t>(sizeof(double));
  }

  Gpu& gpu_;
  Pass pass_;
  Type type_;
  int64_t lanes_;
  bool planes_ = false;
  int64_t folds_ = 1;
  std::string name_;
  Launch sum_, conclusion_, map_;
  ConclusionArgs sum_args_{};
  ChannelArgs map_args_{};
  int64_t stored_bytes_ = 0;
  int64_t partial_bytes_ = 0;
};

// For a flattened problem, best first.
std::vector<Division> divisions(const Problem& p, const Gpu& gpu) {
  const int sums = sums_of(p);
  const Layout& data = p.input();
  const int64_t lanes = kVectorBytes / size_of(data.type);
  const bool planes = has_planes(data);
  // A map over planes has only one shape.
  if (sums == 0 && planes) return {{8}};
  if (sums == 0) return {{8}, {2}};
  std::vector<Division> all{{sums == 4 ? 2 : 4}, {sums == 4 ? 4 : 2}, {8}};
  const int64_t bytes = data.bytes() / data.dims[1];
  constexpr int64_t kMostBytes = kMostSteps * kVectorsAtOnce * kVectorBytes * kBlockThreads;
  if (!planes || data.count() % lanes != 0 || bytes > kMostBytes) return all;
  // One launch wins while the channels at work fit the cache, if they keep the GPU busy.
  const Rule& rule = gpu.rule();
  const int64_t channels = data.dims[1];
  const bool ragged = data.dims[4] % lanes != 0 && data.dims[4] < 8 * lanes;
  const int64_t most = 2 * channels >= gpu.multiprocessors()   ? rule.whole_channel_bytes
                       : 3 * channels >= gpu.multiprocessors() ? rule.whole_channel_bytes_if_half
                                                               : rule.whole_channel_bytes_if_few;
  const bool wins = bytes <= most && (!ragged || data.bytes() <= rule.whole_ragged_bytes);
  // Several small blocks on a multiprocessor hide each other's waits.
  const bool shares = channels > gpu.multiprocessors() &&
                      ceil_div(bytes, sums == 4 ? 2 : 1) <= rule.small_block_bytes;
  all.insert(wins ? all.begin() : all.end(), {{0, shares ? kBlockThreads : kMostChannelThreads},
                                              {0, shares ? kMostChannelThreads : kBlockThreads}});
  return all;
}

}  // namespace

ChannelArgs channel_args(const Problem& p) {
  const Layout& data = p.input();
  ChannelArgs args{};
  args.count = data.count();
  args.vectors = data.bytes() / kVectorBytes;
  args.channels = Divisor::of(data.dims[1]);
  args.inner = Divisor::of(data.dims[4]);
  args.floor = p.relu || p.op == Op::relu ? 0 : -INFINITY;
  return args;
}

void bind_data(ChannelArgs& args, Pass pass, const Pointers& data, const Scalars& scalars) {
  args.alpha = static_cast<float>(scalars.scaling.alpha);
  args.beta = static_cast<float>(scalars.scaling.beta);
  args.eps = static_cast<float>(scalars.eps);
  args.x = data[pass == Pass::db ? kY : kX];
  args.dy = data[kY];
  args.out = data[pass == Pass::bwd ? kDx : kY];
  args.bias = data[kBias];
  args.var = static_cast<const float*>(data[kVar]);
  args.mean = static_cast<const float*>(data[kMean]);
  args.scale = static_cast<const float*>(data[kScale]);
  args.shift = static_cast<const float*>(data[kShift]);
}

std::vector<Candidate> channel_candidates(const Problem& p, Gpu& gpu) {
  std::optional<Problem> flat = flattened(p, Format::channels_last);
  if (!flat) flat = flattened(p, Format::channels_first);
  if (!flat) return {};
  std::vector<Candidate> candidates;
  for (const Division& division : divisions(*flat, gpu)) {
    candidates.emplace_back(
        division.waves > 0 ? cat(division.waves, " waves") : cat("whole by ", division.threads),
        [flat = *flat, division, &gpu] {
          return std::make_shared<ChannelStep>(flat, gpu, division);
        });
  }
  const Candidate spare = candidates[0];
  if (auto resident = resident_candidate(*flat, gpu, spare)) {
    const bool wins = flat->input().bytes() * (sums_of(p) / 2) <= gpu.rule().resident_bytes;
    candidates.insert(wins ? candidates.begin() : candidates.end(), std::move(*resident));
  }
  add_strip_candidates(*flat, gpu, candidates);
  return candidates;
}

}  // namespace dnnshim::impl::tuned

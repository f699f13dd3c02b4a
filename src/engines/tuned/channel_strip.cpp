// Plans batch norm with a block for each strip of channels.
#include "core/checked.h"
#include "engines/plain/bind.h"
#include "engines/tuned/channel.h"

namespace dnnshim::impl::tuned {
namespace {

// The most rows that a thread adds up in float.
constexpr int64_t kMostRows = 128;
constexpr int kWidestStrip = 64;  // in vectors

StripArgs strip_args(const Problem& p) {
  StripArgs args{};
  args.all = {channel_args(p), kernel_args(p), 0};
  // Away from the corners of an image, which are often unlike the rest.
  const int64_t parts_in_101[] = {19, 47, 83};
  for (int i = 0; i < 3; ++i)
    args.pivot_rows[i] = narrow(p.input().dims[0] * parts_in_101[i] / 101);
  return args;
}

StepPtr strip_step(const Problem& p, const char* way, StripArgs args, const Launch& shape,
                   Gpu& gpu) {
  const Launch launch =
      gpu.prepare(Family::channel, cat(way, sums_of(p), "_", name_of(p.type())), shape);
  return make_step(cat("cuda (tuned batchnorm, ", way, ")"), 0,
                   [args, launch, pass = p.pass, &gpu](const Pointers& data, const Scalars& scalars,
                                                       char*, Stream stream) mutable {
                     bind_data(args.all.channel, pass, data, scalars);
                     args.all.reduction = bind(args.all.reduction, data, scalars);
                     gpu.launch(launch, &args, stream);
                   });
}

StepPtr build_strips(const Problem& p, int width, Gpu& gpu) {
  const Layout& data = p.input();
  const int sums = sums_of(p);
  const int lanes = narrow(kVectorBytes / size_of(data.type));
  StripArgs args = strip_args(p);
  ChannelArgs& a = args.all.channel;
  a.period = narrow(data.dims[1] / lanes);
  a.width = Divisor::of(width);
  a.height = kBlockThreads / width;
  args.teams = Teams::of(width, lanes * sums, kBlockThreads, false);
  args.totals_at = narrow(round_up(Teams::shared_bytes(lanes * sums, kBlockThreads), 16));
  args.pivots_at = args.totals_at + width * sums * 2 * kVectorBytes;
  return strip_step(
      p, "strips", args,
      {nullptr, ceil_div(a.period, width), kBlockThreads, args.pivots_at + width * lanes * 4}, gpu);
}

std::vector<Candidate> strips(const Problem& p, Gpu& gpu) {
  const Layout& data = p.input();
  const int64_t lanes = kVectorBytes / size_of(data.type);
  if (data.dims[1] % lanes != 0) return {};
  // The widest that leaves the GPU blocks enough, and a thread no more than eight rounds of loads.
  const auto rows = [&](int width) { return ceil_div(data.dims[0], kBlockThreads / width); };
  int best = kWidestStrip;
  while (best > 1 && (data.dims[1] / lanes < int64_t{best} * gpu.multiprocessors() * 3 / 8 ||
                      (best > 8 && rows(best) > int64_t{8} * kVectorsAtOnce))) {
    best /= 2;
  }
  std::vector<Candidate> all;
  for (const int width : {best, best * 2, best / 2}) {
    if (width < 1 || width > kWidestStrip || rows(width) > kMostRows) continue;
    all.emplace_back(cat("strips of ", width),
                     [p, width, &gpu] { return build_strips(p, width, gpu); });
  }
  return all;
}

}  // namespace

void add_strip_candidates(const Problem& p, Gpu& gpu, std::vector<Candidate>& all) {
  const int64_t rows = p.input().dims[0], channels = p.input().dims[1];
  if (sums_of(p) < 2 || p.input().dims[4] != 1) return;
  // The other kernels have a block for each channel's statistics.
  const bool wide = channels >= int64_t{64} * gpu.multiprocessors();
  const std::vector<Candidate> blocks = strips(p, gpu);
  all.insert(wide || rows <= gpu.rule().strip_rows ? all.begin() : all.end(), blocks.begin(),
             blocks.end());
  if (rows > 2 * kMostRows) return;
  all.emplace(rows <= gpu.rule().thread_rows || (wide && blocks.empty()) ? all.begin() : all.end(),
              "threads", [p, channels, &gpu] {
                return strip_step(p, "threads", strip_args(p),
                                  {nullptr, ceil_div(channels, kBlockThreads), kBlockThreads}, gpu);
              });
}

}  // namespace dnnshim::impl::tuned

// Plans batch norm with a block for each strip of channels.
#include "core/checked.h"
#include "engines/plain/bind.h"
#include "engines/tuned/channel.h"

namespace dnnshim::impl::tuned {
namespace {

// The most rows that a thread adds up in float.
constexpr int64_t kMostRows = 128;
constexpr int kWidestStrip = 64;  // in vectors

StepPtr build_strips(const Problem& p, int width, Gpu& gpu) {
  const Layout& data = p.input();
  const int sums = sums_of(p);
  const int lanes = narrow(kVectorBytes / size_of(data.type));
  StripArgs args{};
  args.all = {channel_args(p), kernel_args(p), 0};
  ChannelArgs& a = args.all.channel;
  a.period = narrow(data.dims[1] / lanes);
  a.width = Divisor::of(width);
  a.height = kBlockThreads / width;
  args.teams = Teams::of(width, lanes * sums, kBlockThreads, false);
  // Away from the corners of an image, which are often unlike the rest.
  const int64_t parts_in_101[] = {19, 47, 83};
  for (int i = 0; i < 3; ++i) args.pivot_rows[i] = narrow(data.dims[0] * parts_in_101[i] / 101);
  args.totals_at = narrow(round_up(Teams::shared_bytes(lanes * sums, kBlockThreads), 16));
  args.pivots_at = args.totals_at + width * sums * 2 * kVectorBytes;
  const Launch launch = gpu.prepare(
      Family::channel, cat("strips", sums, "_", name_of(data.type)),
      {nullptr, ceil_div(a.period, width), kBlockThreads, args.pivots_at + width * lanes * 4});
  return make_step(
      "cuda (tuned batchnorm, strips)", 0,
      [args, launch, pass = p.pass, &gpu](const Pointers& tensors, const Scalars& scalars, char*,
                                          Stream stream) mutable {
        bind_data(args.all.channel, pass, tensors, scalars);
        args.all.reduction = bind(args.all.reduction, tensors, scalars);
        gpu.launch(launch, &args, stream);
      });
}

}  // namespace

std::vector<Candidate> strip_candidates(const Problem& p, Gpu& gpu) {
  const Layout& data = p.input();
  const int64_t lanes = kVectorBytes / size_of(data.type);
  if (sums_of(p) < 2 || data.dims[4] != 1 || data.dims[1] % lanes != 0) return {};
  // The widest that gives each multiprocessor a block, and a thread no more than two rounds of
  // loads.
  const auto rows = [&](int width) { return ceil_div(data.dims[0], kBlockThreads / width); };
  int best = kWidestStrip;
  while (best > 1 && (data.dims[1] / lanes < int64_t{best} * gpu.multiprocessors() * 3 / 4 ||
                      (best > 8 && rows(best) > int64_t{2} * kVectorsAtOnce))) {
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

}  // namespace dnnshim::impl::tuned

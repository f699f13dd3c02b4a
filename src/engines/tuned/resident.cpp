// Plans batch norm in one launch.
#include "core/checked.h"
#include "engines/plain/bind.h"
#include "engines/tuned/channel.h"

namespace dnnshim::impl::tuned {
namespace {

// The most steps that a thread adds up in float.
constexpr int64_t kMostSteps = 256;

class ResidentStep : public Step {
 public:
  ResidentStep(const Problem& p, Gpu& gpu, const ConclusionArgs& args, const Launch& launch,
               StepPtr spare)
      : gpu_(gpu),
        pass_(p.pass),
        sums_(sums_of(p)),
        args_(args),
        launch_(
            gpu.prepare(Family::channel, cat("resident", sums_, "_", name_of(p.type())), launch)),
        spare_(std::move(spare)) {}

  void run(const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) override {
    bind_data(args_.channel, pass_, data, scalars);
    args_.channel.partials = reinterpret_cast<double*>(workspace);
    args_.reduction = bind(args_.reduction, data, scalars);
    fits_ = fits_ && gpu_.launch_cooperative(launch_, &args_, stream);
    if (!fits_) spare_->run(data, scalars, workspace, stream);
  }

  int64_t workspace() const override {
    const int64_t partials = launch_.blocks * kResidentChannels * sums_;
    return std::max(spare_->workspace(), partials * static_cast<int64_t>(sizeof(double)));
  }
  void describe(Summary& summary) const override {
    if (!fits_) return spare_->describe(summary);
    Summary::add(summary.engines, "cuda (tuned batchnorm, resident)");
  }

 private:
  Gpu& gpu_;
  Pass pass_;
  int sums_;
  ConclusionArgs args_;
  Launch launch_;
  // For a process that has only a share of the GPU, which it learns when a launch is refused.
  StepPtr spare_;
  bool fits_ = true;
};

}  // namespace

std::optional<Candidate> resident_candidate(const Problem& p, Gpu& gpu, const Candidate& spare) {
  const Layout& data = p.input();
  const int sums = sums_of(p);
  const int64_t lanes = kVectorBytes / size_of(data.type);
  if (sums < 2 || p.leaves_result() || data.dims[4] != 1 || data.dims[1] % lanes != 0) return {};
  const Room room = gpu.room();
  const int tensors = sums / 2;
  const int step_bytes = tensors * kResidentThreads * kVectorBytes;
  const int64_t slots = (room.shared_bytes - scratch_bytes(sums)) / step_bytes;
  const int64_t tiles = ceil_div(data.dims[1], int64_t{kResidentChannels});
  if (slots < ring_steps(tensors) || tiles > room.blocks) return {};
  const int64_t bands = ceil_div(data.dims[0], kResidentThreads * lanes / kResidentChannels);
  const int64_t parts = std::min(bands, room.blocks / tiles);
  const int64_t steps = ceil_div(bands, parts);
  if (steps > kMostSteps) return {};

  ConclusionArgs args{channel_args(p), kernel_args(p), 0};
  args.channel.period = narrow(data.dims[1] / lanes);
  args.channel.tiles = Divisor::of(tiles);
  args.channel.parts = narrow(parts);
  args.channel.steps = narrow(steps);
  args.channel.kept = narrow(steps <= slots ? steps : slots - ring_steps(tensors));
  Launch launch{nullptr, tiles * parts, kResidentThreads,
                scratch_bytes(sums) + narrow(std::min(steps, slots)) * step_bytes};
  launch.cooperative = true;
  return Candidate("resident", [=, &gpu] {
    return std::make_shared<ResidentStep>(p, gpu, args, launch, spare.build());
  });
}

}  // namespace dnnshim::impl::tuned

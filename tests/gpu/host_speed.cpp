// What the layers add to a launch on the host. A benchmark, not a test.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "core/problem_line.h"
#include "dnnshim/ops.h"
#include "engines/cuda/tuned_gpu.h"
#include "ops/context.h"

namespace {

using namespace dnnshim::impl;

void check(dnnshimStatus_t status) {
  if (status != DNNSHIM_STATUS_SUCCESS) throw std::runtime_error(dnnshimGetLastError());
}

// Keeps a step's launches, so that they can be made again with nothing round them.
class Recorder : public TunedGpu {
 public:
  using TunedGpu::TunedGpu;
  void launch(const Launch& launch, const void* arguments, Stream /*stream*/) override {
    launches_.emplace_back(launch, arguments);
  }
  void replay() {
    for (const auto& [launch, arguments] : launches_) TunedGpu::launch(launch, arguments, nullptr);
  }

 private:
  std::vector<std::pair<Launch, const void*>> launches_;
};

// Medians of interleaved batches, which are too short to fill the launch queue.
std::vector<double> host_times(dnnshimHandle_t handle,
                               const std::vector<std::function<void()>>& calls) {
  constexpr int kRounds = 101;
  constexpr int kBatch = 50;
  std::vector<std::vector<double>> samples(calls.size());
  for (size_t i = 0; i < kRounds * calls.size(); ++i) {
    check(dnnshimSynchronize(handle));
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < kBatch; ++call) calls[i % calls.size()]();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    samples[i % calls.size()].push_back(time.count() / kBatch);
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[kRounds / 2]);
  }
  return medians;
}

void measure(dnnshimHandle_t handle, Context& context, const char* line,
             std::initializer_list<std::pair<dnnshimOperand_t, Slot>> operands) {
  const DeviceScope scope(context.device());
  const Problem p = parse_problem(line);
  dnnshimOp_t op;
  dnnshimInitOp(&op,
                static_cast<dnnshimOpKind_t>(
                    std::find(std::begin(kPublicOps), std::end(kPublicOps), p.op) - kPublicOps),
                static_cast<dnnshimPass_t>(p.pass));
  std::vector<Memory> memory;
  dnnshimTensor_t tensors[kSlotCount];
  Pointers data{};
  for (const auto& [operand, slot] : operands) {
    const Layout& layout = p[slot];
    data[slot] = memory.emplace_back(context.device(), layout.bytes()).data();
    context.device().set_bytes(data[slot], 0x2d, layout.bytes(), nullptr);
    check(dnnshimInitTensor(&tensors[slot], data[slot],
                            layout.type == Type::f16 ? DNNSHIM_DATA_HALF : DNNSHIM_DATA_FLOAT,
                            DNNSHIM_TENSOR_NHWC, layout.rank, layout.dims.data()));
    op.tensors[operand] = &tensors[slot];
  }
  dnnshimPlan_t plan = nullptr;
  check(dnnshimCreatePlan(handle, &op, &plan));
  const Memory workspace(context.device(), 64 << 20);

  // A convolution's step is one call of cuDNN.
  Recorder recorder(static_cast<CudaDevice&>(context.device()));
  const PlanPtr inner = context.prepare(p);
  const StepPtr own =
      p.op == Op::conv ? nullptr : tuned::candidates(normalise(p), recorder).at(0).build();
  if (own != nullptr) own->run(data, p, workspace.data(), nullptr);
  const std::vector<double> times =
      host_times(handle, {[&] {
                            own != nullptr ? recorder.replay()
                                           : inner->step().run(data, p, workspace.data(), nullptr);
                          },
                          [&] { check(dnnshimRunPlan(plan, workspace.data(), workspace.size())); },
                          [&] { check(dnnshimRun(handle, &op)); }});
  std::printf("%9.2f %+9.2f %+9.2f  %s\n", times[0], times[1] - times[0], times[2] - times[0],
              line);
  check(dnnshimSynchronize(handle));
  check(dnnshimDestroyPlan(plan));
}

}  // namespace

int main() try {
  dnnshimHandle_t handle = nullptr;
  check(dnnshimCreateOnDevice(&handle, "cuda"));
  Settings settings = Settings::from_environment();
  settings.device.kind = DeviceChoice::cuda;
  const auto context = Context::open(settings);
  std::printf("%s; microseconds on the host\n   launch      plan  one call\n",
              context->device().name().c_str());
  measure(handle, *context, "conv x=1x64x8x8 w=64x64x3x3 type=f16 layout=nhwc",
          {{DNNSHIM_X, kX}, {DNNSHIM_W, kW}, {DNNSHIM_Y, kY}});
  measure(handle, *context, "bias x=1x64x8x8 type=f16 layout=nhwc",
          {{DNNSHIM_X, kX}, {DNNSHIM_B, kBias}, {DNNSHIM_Y, kY}});
  measure(handle, *context, "batchnorm x=2x64x8x8 type=f16 layout=nhwc pass=train",
          {{DNNSHIM_X, kX},
           {DNNSHIM_SCALE, kScale},
           {DNNSHIM_SHIFT, kShift},
           {DNNSHIM_Y, kY},
           {DNNSHIM_MEAN, kMean},
           {DNNSHIM_VAR, kVar}});
  check(dnnshimDestroy(handle));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

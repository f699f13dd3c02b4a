// dnnshim-rnn-speed: times a two-layer LSTM of 512 through dialect 8's old calls, beside the _v8
// calls of the real library on the same buffers. A benchmark, not a test.
#include <algorithm>
#include <cstdio>

#include "dropin/layer.h"
#include "ops/context.h"
#include "runtime/cudnn_rnn.h"

namespace {

using namespace dnnshim::impl;
using dnnshim::test::cudnn_check;

constexpr int kWidth = 512, kLayers = 2, kRounds = 41;

struct Case {
  int steps, batch;
  Type type;
};

// Descriptors are left for the end of the process.
struct OldProgram {
  OldProgram(const Case& c, int weights) {
    const auto type = static_cast<cudnnDataType_t>(native_type(c.type));
    const auto tensor = [&](int first, int second, int third) {
      const int dims[] = {first, second, third}, strides[] = {second * third, third, 1};
      cudnnTensorDescriptor_t made = nullptr;
      cudnn_check(cudnnCreateTensorDescriptor(&made));
      cudnn_check(cudnnSetTensorNdDescriptor(made, type, 3, dims, strides));
      return made;
    };
    for (int t = 0; t < c.steps; ++t) steps.push_back(tensor(c.batch, kWidth, 1));
    state = tensor(kLayers, c.batch, kWidth);
    cudnn_check(cudnnCreateFilterDescriptor(&filter));
    cudnn_check(cudnnSetFilter4dDescriptor(filter, type, CUDNN_TENSOR_NCHW, weights, 1, 1, 1));
    cudnn_check(cudnnCreateRNNDescriptor(&rnn));
    cudnn_check(cudnnSetRNNDescriptor_v6(handle, rnn, kWidth, kLayers, nullptr, CUDNN_LINEAR_INPUT,
                                         CUDNN_UNIDIRECTIONAL, CUDNN_LSTM, CUDNN_RNN_ALGO_STANDARD,
                                         CUDNN_DATA_FLOAT));
    cudnn_check(cudnnGetRNNWorkspaceSize(handle, rnn, c.steps, steps.data(), &sizes.workspace));
    cudnn_check(cudnnGetRNNTrainingReserveSize(handle, rnn, c.steps, steps.data(), &sizes.reserve));
  }

  void run(RnnPass pass, const RnnData& d) const {
    const int count = static_cast<int>(steps.size());
    const cudnnTensorDescriptor_t* const rows = steps.data();
    if (pass == RnnPass::infer) {
      cudnn_check(cudnnRNNForwardInference(handle, rnn, count, rows, d.x, state, d.hx, state, d.cx,
                                           filter, d.w, rows, d.y, state, d.hy, state, d.cy,
                                           d.workspace, sizes.workspace));
    } else if (pass == RnnPass::train) {
      cudnn_check(cudnnRNNForwardTraining(handle, rnn, count, rows, d.x, state, d.hx, state, d.cx,
                                          filter, d.w, rows, d.y, state, d.hy, state, d.cy,
                                          d.workspace, sizes.workspace, d.reserve, sizes.reserve));
    } else if (pass == RnnPass::data) {
      cudnn_check(cudnnRNNBackwardData(handle, rnn, count, rows, d.y, rows, d.dy, state, d.dhy,
                                       state, d.dcy, filter, d.w, state, d.hx, state, d.cx, rows,
                                       d.dx, state, d.dhx, state, d.dcx, d.workspace,
                                       sizes.workspace, d.reserve, sizes.reserve));
    } else {
      cudnn_check(cudnnRNNBackwardWeights(handle, rnn, count, rows, d.x, state, d.hx, rows, d.y,
                                          d.workspace, sizes.workspace, filter, d.dw, d.reserve,
                                          sizes.reserve));
    }
  }

  dnnshim::test::DropInHandle handle;
  cudnnRNNDescriptor_t rnn = nullptr;
  std::vector<cudnnTensorDescriptor_t> steps;
  cudnnTensorDescriptor_t state = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  RnnSpaces sizes;
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void compare(Context& context, const Case& c) {
  Device& device = context.device();
  const DeviceScope scope(device);
  RnnShape shape;
  Network& n = shape.network;
  n.cell = RnnCell::lstm;
  n.type = c.type;
  n.rounding = Rounding::tf32;
  n.input = n.hidden = n.output = kWidth;
  n.layers = kLayers;
  shape.sequences = {SequenceLayout::packed, c.steps, std::vector<int64_t>(c.batch, c.steps)};
  const OldProgram old(c, static_cast<int>(weight_count(n)));
  // Its descriptors are made once, and a run is one call of the real library.
  CudnnHandle& cudnn = *context.backend().cudnn();
  const NativeRnn direct(cudnn, shape, nullptr, 0);
  void* const native = cudnn.on(nullptr);

  std::vector<Memory> memory;
  const auto buffer = [&](size_t bytes) {
    void* const data = memory.emplace_back(device, bytes).data();
    device.set_bytes(data, 0x11, bytes, nullptr);
    return data;
  };
  const size_t most = std::max(weight_bytes(n), size_of(c.type) * c.steps * c.batch * kWidth);
  RnnData d;
  for (const void** input : {&d.x, &d.hx, &d.cx, &d.w, &d.dy, &d.dhy, &d.dcy})
    *input = buffer(most);
  for (void** output : {&d.y, &d.hy, &d.cy, &d.dx, &d.dhx, &d.dcx, &d.dw}) *output = buffer(most);
  auto* const lengths = static_cast<int32_t*>(buffer(c.batch * sizeof(int32_t)));
  device.set_words(lengths, c.steps, c.batch, nullptr);
  d.device_lengths = lengths;
  d.sizes = old.sizes;
  d.workspace = buffer(d.sizes.workspace);
  d.reserve = buffer(d.sizes.reserve);

  constexpr RnnPass kPasses[] = {RnnPass::infer, RnnPass::train, RnnPass::data, RnnPass::weights};
  constexpr const char* kNames[] = {"inference", "training", "data", "weights"};
  std::vector<double> times[2][4];
  for (int turn = 0; turn < 2 * kRounds; ++turn) {
    for (int i = 0; i < 4; ++i) {
      times[turn % 2][i].push_back(host_microseconds([&] {
        turn % 2 == 0 ? direct.run(native, kPasses[i], d) : old.run(kPasses[i], d);
        device.synchronize(nullptr);
      }));
    }
  }
  for (int i = 0; i < 4; ++i) {
    const double theirs = median(times[0][i]), ours = median(times[1][i]);
    std::printf("%d,%d,%s,%s,%.1f,%.1f,%.3f,%.1f\n", c.steps, c.batch, name_of(c.type), kNames[i],
                theirs, ours, ours / theirs, ours - theirs);
  }
}

}  // namespace

int main() {
  try {
    const std::shared_ptr<Context> context = Context::open(Settings::from_environment());
    if (context->backend().cudnn() == nullptr || !context->backend().cudnn()->cudnn.RNNForward)
      refuse("this needs a GPU with cuDNN 8 or later");
    std::printf("# %s\nsteps,batch,type,pass,v8_us,old_us,ratio,more_us\n",
                context->backend().place().c_str());
    for (const Type type : {Type::f32, Type::f16}) {
      compare(*context, {100, 64, type});
      compare(*context, {1, 1, type});
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dnnshim-rnn-speed: %s\n", error.what());
    return 2;
  }
}

// dnnshim-drop-in-speed [--new-shapes] FILE: times convolutions through dialect 9 beside the same
// calls on the real library, each with the algorithm that its own query gives. A benchmark, not a
// test.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "core/checked.h"
#include "core/problem_line.h"
#include "core/validate.h"
#include "dropin/timing_results.h"
#include "runtime/system.h"
#include "tool/operands.h"
#include "tool/problem_list.h"
#include "tool/race.h"

namespace {

using namespace dnnshim::impl;
using namespace dnnshim::tool;

using Ints = std::array<int, kMaxRank>;

template <class Values>
Ints ints(const Values& values) {
  Ints out{};
  for (size_t i = 0; i < values.size(); ++i) out[i] = narrow(values[i]);
  return out;
}

// Descriptors are left for the end of the process.
class Library {
 public:
  explicit Library(const std::string& path) {
    std::string error;
    library_ = system::open_library(path, error);
    if (library_ == nullptr) reject(error);
    bound("Create", &handle_)();
  }

  std::function<void()> convolution(const Problem& p, const Pointers& data, const Memory& space,
                                    bool timed) const {
    const bool exact = p.type() == Type::f32 && !p.tf32;
    const int math = exact ? dnn::FMA_MATH : dnn::TENSOR_OP_MATH;
    void* const conv = create("Convolution");
    bound("SetConvolutionNdDescriptor", conv, p.spatial(), ints(conv_of(p).pad_before).data(),
          ints(conv_of(p).stride).data(), ints(conv_of(p).dilation).data(), dnn::CROSS_CORRELATION,
          native_type(wide_type(p.type())))();
    bound("SetConvolutionGroupCount", conv, narrow(conv_of(p).groups))();
    bound("SetConvolutionMathType", conv, math)();

    const std::string pass = p.pass == Pass::fwd  ? "Forward"
                             : p.pass == Pass::dx ? "BackwardData"
                                                  : "BackwardFilter";
    const Slot first = p.pass == Pass::dx ? kW : kX;
    const Slot second = p.pass == Pass::fwd ? kW : kY;
    const Slot result = p.result_slot();
    void* const a = describe(p, first);
    void* const b = describe(p, second);
    void* const out = describe(p, result);

    constexpr int kRoom = 16;
    dnnshim::dropin::TimingResult found[kRoom];
    int count = 0;
    if (timed) {
      bound(cat("FindConvolution", pass, "AlgorithmEx"), handle_, a, data[first], b, data[second],
            conv, out, data[result], kRoom, &count, found, space.data(), space.size())();
    } else {
      bound(cat("GetConvolution", pass, "Algorithm_v7"), handle_, a, b, conv, out, kRoom, &count,
            found)();
    }
    const auto* const best = std::find_if(found, found + count, [&](const auto& entry) {
      return entry.status == 0 && entry.memory <= space.size() && (!exact || entry.math == math);
    });
    if (best == found + count) refuse("no algorithm was offered");

    static const float one = 1;
    static const float zero = 0;
    if (!p.has(kBias)) {
      return bound("Convolution" + pass, handle_, &one, a, data[first], b, data[second], conv,
                   best->algorithm, space.data(), space.size(), &zero, out, data[result]);
    }
    void* const relu = create("Activation");
    bound("SetActivationDescriptor", relu, dnn::ACTIVATION_RELU, dnn::NOT_PROPAGATE_NAN, 0.0)();
    return bound("ConvolutionBiasActivationForward", handle_, &one, a, data[kX], b, data[kW], conv,
                 best->algorithm, space.data(), space.size(), &zero, out, data[kY],
                 describe(p, kBias), data[kBias], relu, out, data[kY]);
  }

 private:
  template <class... Arguments>
  std::function<void()> bound(const std::string& name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(
        system::find_symbol(library_, cat("cudnn", name).c_str()));
    if (function == nullptr) refuse("cudnn", name, " is missing");
    return [=] {
      if (const int status = function(arguments...)) refuse("cudnn", name, " answered ", status);
    };
  }

  void* create(const char* kind) const {
    void* descriptor = nullptr;
    bound(cat("Create", kind, "Descriptor"), &descriptor)();
    return descriptor;
  }

  void* describe(const Problem& p, Slot slot) const {
    void* const descriptor = create(slot == kW ? "Filter" : "Tensor");
    const int type = native_type(p.type());
    const int format =
        nearest_format(p[kY]) == Format::channels_last ? dnn::TENSOR_NHWC : dnn::TENSOR_NCHW;
    bound(slot == kW ? "SetFilterNdDescriptor" : "SetTensorNdDescriptorEx", descriptor,
          slot == kW ? type : format, slot == kW ? format : type, p[slot].rank,
          ints(p[slot].dims).data())();
    return descriptor;
  }

  void* library_;
  void* handle_ = nullptr;
};

struct Sides {
  Context& context;
  Library real, ours;
  Memory space;
};

void compare_calls(const Sides& s, const std::vector<Listed>& list) {
  double logs[2] = {};
  double least[2] = {HUGE_VAL, HUGE_VAL};
  std::puts("heuristic  Find  (the real library's time over ours)");
  for (const Listed& listed : list) {
    const Problem& p = listed.problem;
    Operands operands(s.context, p);
    operands.write(make_inputs(p, Values::real));
    for (const int timed : {0, 1}) {
      const std::vector<double> times =
          race(s.context, {s.real.convolution(p, operands.pointers(), s.space, timed == 1),
                           s.ours.convolution(p, operands.pointers(), s.space, timed == 1)});
      logs[timed] += std::log(times[0] / times[1]) / static_cast<double>(list.size());
      least[timed] = std::min(least[timed], times[0] / times[1]);
      std::printf("%7.3f", times[0] / times[1]);
    }
    std::printf("  %s\n", listed.text.c_str());
  }
  std::printf("%7.3f%7.3f  geometric mean\n", std::exp(logs[0]), std::exp(logs[1]));
  std::printf("%7.3f%7.3f  lowest\n", least[0], least[1]);
}

Problem taller(Problem p, int rows) {
  const Format format = nearest_format(p[kY]);
  Extents dims = p[kX].dims;
  dims[2] += rows * conv_of(p).stride[0];
  p[kX] = packed(p.type(), p[kX].rank, dims, format);
  p[kY] = packed(p.type(), p[kX].rank, output_dims(p), format);
  return p;
}

// Milliseconds from the query to the end of the first call, on the real library and on ours. No
// shape comes twice, since both sides end in one cuDNN, and the first ones only load kernels.
std::array<double, 2> new_shape(const Sides& s, const Problem& p, bool timed) {
  constexpr int kWarm = 4, kShapes = kWarm + 10;
  std::vector<double> times[2];
  for (int i = 0; i < kShapes; ++i) {
    const int side = (i + 1) / 2 % 2;
    const Problem shape = taller(p, timed ? i : kShapes + i);
    const Operands operands(s.context, shape);
    s.context.device().synchronize(s.context.stream());
    const double time = host_microseconds([&] {
      (side == 0 ? s.real : s.ours).convolution(shape, operands.pointers(), s.space, timed)();
      s.context.device().synchronize(s.context.stream());
    });
    if (i >= kWarm) times[side].push_back(time / 1000);
  }
  for (std::vector<double>& all : times) std::sort(all.begin(), all.end());
  return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
}

void compare_new_shapes(const Sides& s, const std::vector<Listed>& list) {
  double logs = 0, most_more = -HUGE_VAL, most_times = 0;
  std::puts("   heuristic, ms         Find, ms\n   real    ours     real    ours");
  for (const Listed& listed : list) {
    const auto advised = new_shape(s, listed.problem, false);
    const auto found = new_shape(s, listed.problem, true);
    std::printf("%7.2f %7.2f  %7.2f %7.2f  %s\n", advised[0], advised[1], found[0], found[1],
                listed.text.c_str());
    most_more = std::max(most_more, advised[1] - advised[0]);
    most_times = std::max(most_times, found[1] / found[0]);
    logs += std::log(found[1] / found[0]) / static_cast<double>(list.size());
  }
  std::printf(
      "by heuristics, at most %.2f ms more; Find takes %.2f of the time, and at most %.2f\n",
      most_more, std::exp(logs), most_times);
}

void compare(const std::vector<Listed>& list, bool new_shapes) {
  for (const Listed& listed : list) {
    const Problem& p = listed.problem;
    if (p.op != Op::conv || p.type() == Type::f64 || p.relu != p.has(kBias)) {
      reject(quote(listed.text),
             " is not a float or half convolution, plain or with bias and ReLU");
    }
  }
  const auto context = Context::open(Settings::from_environment());
  if (context->backend().cudnn() == nullptr) refuse("this needs a GPU and cuDNN");
  const DeviceScope scope(context->device());
  const Sides sides{*context, Library(context->backend().cudnn()->cudnn.path()),
                    Library(system::own_folders().back() + "/../dnnshim/cudnn-9/lib64/libcudnn.so"),
                    Memory(context->device(), 1 << 30)};
  (new_shapes ? compare_new_shapes : compare_calls)(sides, list);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const bool new_shapes = argc > 1 && std::string_view(argv[1]) == "--new-shapes";
    if (argc != (new_shapes ? 3 : 2))
      reject("give one file of convolutions, perhaps after --new-shapes");
    compare(read_problems({argv[argc - 1]}), new_shapes);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dnnshim-drop-in-speed: %s\n", error.what());
    return 2;
  }
}

// A convolution on oneDNN, cut into pieces of samples and of channels for our threads. A piece
// changes format, is convolved and changes back while it is in one core's cache.
#include <cmath>
#include <tuple>

#include "core/checked.h"
#include "core/defs/window.h"
#include "engines/cpu/onednn.h"
#include "engines/cpu/planes.h"
#include "engines/plain/bind.h"

namespace dnnshim::impl::host {
namespace {

using Object = OneDnn::Object;
using Sizes = std::vector<int64_t>;
constexpr Slot kSlots[] = {kX, kW, kY};
constexpr double kProductsPerCycle = 12;

// oneDNN counts much in int, and its kernels are not tried on outlandish windows.
Format check_suits(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  constexpr int64_t kMostStep = 1024;
  if (conv.flip) refuse("oneDNN does not flip filters");
  for (int i = 0; i < kMaxSpatial; ++i) {
    if (conv.pad_before[i] < 0 || conv.pad_before[i] >= conv.reach(i) ||
        overhang(p, i) >= conv.reach(i) || overhang(p, i) <= -conv.stride[i] ||
        std::max(conv.stride[i], conv.reach(i)) > kMostStep) {
      refuse("oneDNN is not given such a window or padding");
    }
  }
  const int64_t sample = std::max(p[kX].bytes(), p[kY].bytes()) / p[kY].dims[0];
  if (std::max({sample, p[kW].bytes(), p[kY].dims[0]}) > INT32_MAX / 16)
    refuse("oneDNN is not given such sizes");
  if (is_packed(p[kW], Format::channels_first) || is_packed(p[kW], Format::channels_last)) {
    for (const Format format : {Format::channels_first, Format::channels_last}) {
      if (is_packed(p[kX], format) && is_packed(p[kY], format)) return format;
    }
  }
  refuse("oneDNN is given only packed tensors");
}

class OneDnnConv : public Step {
 public:
  OneDnnConv(Cpu& cpu, const OneDnn& library, const Problem& p)
      : cpu_(cpu), dnnl_(library), p_(p), args_(kernel_args(p)), result_(p.result_slot()) {
    const Format format = check_suits(p);
    const Format filters = is_packed(p[kW], format)           ? format
                           : format == Format::channels_first ? Format::channels_last
                                                              : Format::channels_first;
    // Axes of extent 1 get back the strides by which oneDNN knows a format.
    for (const Slot slot : kSlots) p_[slot] = packed_like(p[slot], slot == kW ? filters : format);
    planes_ = Planes(p[result_], result_ == kW ? filters : format);
    adds_bias_ =
        p.has(kBias) && p.pass == Pass::fwd && p.scaling.is_default() && p[kBias].strides[1] == 1;
    cut();
    const OneDnn::Alone alone(dnnl_);
    build(format);
  }

  void run(const Pointers& data, const Scalars& scalars, char* workspace,
           Stream /*stream*/) override {
    Pointers at = data;
    if (staged_) at[result_] = workspace;
    char* const filters = workspace + staged_bytes_;
    const int count = static_cast<int>(workers_.size());
    if (result_ != kW && tensors_[kW].reorder != nullptr) {
      cpu_.threads.run(slices_, count, [&](int64_t slice, int index) {
        const OneDnn::Alone alone(dnnl_);
        convert(workers_[index], kW, address(at, kW, 0, slice),
                filters + slice * tensors_[kW].bytes);
      });
    }
    for (Worker& worker : workers_) worker.holds = -1;
    cpu_.threads.run(chunks_ * slices_, count, [&](int64_t task, int index) {
      const OneDnn::Alone alone(dnnl_);
      convolve(workers_[index], at, task / slices_, task % slices_, filters,
               filters + filter_bytes_ + index * worker_bytes_);
    });
    if (staged_ || p_.relu || (p_.has(kBias) && !adds_bias_))
      finish(bind(args_, data, scalars), static_cast<const float*>(at[result_]));
  }

  int64_t workspace() const override {
    return staged_bytes_ + filter_bytes_ + static_cast<int64_t>(workers_.size()) * worker_bytes_;
  }
  void describe(Summary& summary) const override {
    Summary::add(summary.engines, cat("cpu (", dnnl_.name(), ")"));
  }

 private:
  const ConvParams& conv() const { return conv_of(p_); }

  // One piece of x, w or y.
  struct Tensor {
    Object ours;         // its description as it lies in the caller's tensor
    const void* theirs;  // and as the kernel wants it
    Object reorder;      // null if the two agree
    int64_t bytes = 0, offset = 0;
    int64_t chunk_step = 0, slice_step = 0;
    int role = 0;
  };
  struct Worker {
    Object stream, bias, scratchpad;
    Object ours[3], theirs[3];
    int64_t holds = -1;  // the chunk whose whole input it has converted
  };

  // The filters' gradient slices the channels of y, and the other passes those of their result.
  Slot sliced() const { return result_ == kX ? kX : kY; }
  Slot whole() const { return result_ == kX ? kY : kX; }

  double products() const {
    const int64_t positions = p_[kY].count() / p_[kY].dims[1];
    return static_cast<double>(positions) * static_cast<double>(p_[kW].count());
  }

  // A rough count of the cycles from start to end.
  double cost(int64_t chunks, int64_t slices, int threads) const {
    constexpr double kCachedCells = 1 << 18, kCyclesPerTask = 4000;
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const double filters = real(p_[kW].count()), data = real(p_[kX].count() + p_[kY].count());
    const double sharing = real(std::min<int64_t>(slices, threads)), tasks = real(chunks * slices);
    // Each thread that has a slice of a chunk converts all of its input.
    const double converting = real(p_[whole()].count()) * (conv().groups > 1 ? 1 : sharing);
    const double misses = data / 4 * std::log2(std::max(data / real(chunks) / kCachedCells, 1.0));
    // Each chunk reads the filters, or writes a gradient of them that is read again.
    const double per_chunk = filters * (result_ != kW ? 0.25 : chunks > 1 ? 3 : 1);
    const double work = products() / kProductsPerCycle + converting + misses +
                        real(chunks) * per_chunk + kCyclesPerTask * tasks;
    return work / tasks * std::ceil(tasks / threads) + (result_ == kW ? 0 : filters / sharing);
  }

  // The pieces are equal, so that one kernel serves them all.
  void cut() {
    constexpr int64_t kMostSamples = 1 << 16, kBlock = 16;
    const int64_t batch = p_[kY].dims[0], sample = (p_[kX].count() + p_[kY].count()) / batch;
    const int64_t most_samples = std::min({batch, kMostSamples, INT32_MAX / 8 / sample});
    const int threads = cpu_.threads.workers_for(products() / kProductsPerCycle);
    double best = HUGE_VAL;
    for (int64_t samples = 1; samples <= most_samples; ++samples) {
      for (int64_t slices = 1; batch % samples == 0 && slices <= int64_t{2} * threads; ++slices) {
        const bool uneven =
            conv().groups > 1 && (conv().groups % slices != 0 || conv().groups == slices);
        if (slices > 1 && (uneven || p_[sliced()].dims[1] % (kBlock * slices) != 0)) continue;
        const double cycles = cost(batch / samples, slices, threads);
        if (cycles < best)
          std::tie(best, chunks_, slices_) = std::tuple(cycles, batch / samples, slices);
      }
    }
    workers_.resize(std::min<int64_t>(threads, chunks_ * slices_));
  }

  Object describe_piece(Slot slot, bool any_format) {
    Extents dims = p_[slot].dims;
    const Extents& strides = p_[slot].strides;
    Tensor& tensor = tensors_[slot];
    const int64_t groups = conv().groups > 1 ? conv().groups / slices_ : 1;
    if (slot != kW) {
      dims[0] /= chunks_;
      tensor.chunk_step = dims[0] * strides[0];
    } else if (result_ == kW) {
      tensor.chunk_step = p_[kW].count();
    }
    if (slot != whole() || conv().groups > 1) {
      const int axis = slot == kW && (sliced() == kY || conv().groups > 1) ? 0 : 1;
      dims[axis] /= slices_;
      tensor.slice_step = dims[axis] * strides[axis];
    }
    Sizes extents(dims.begin(), dims.end()), steps(strides.begin(), strides.end());
    if (!is_3d(p_)) {
      extents.erase(extents.begin() + 2);
      steps.erase(steps.begin() + 2);
    }
    if (slot == kW && groups > 1) {
      extents[0] /= groups;
      steps.insert(steps.begin(), extents[0] * steps[0]);
      extents.insert(extents.begin(), groups);
    }
    return dnnl_.describe(extents, any_format ? Sizes() : steps);
  }

  bool choose(bool any_format) {
    const Object x = describe_piece(kX, any_format), w = describe_piece(kW, true),
                 y = describe_piece(kY, any_format);
    if (adds_bias_) bias_ = dnnl_.describe({p_[kY].dims[1] / slices_}, {1});
    OneDnn::Convolution c{x.get(), w.get(), bias_.get(), y.get(), {}, {}, {}, {}};
    for (int i = is_3d(p_) ? 0 : 1, axis = 0; i < kMaxSpatial; ++i, ++axis) {
      c.stride[axis] = conv().stride[i];
      c.gaps[axis] = conv().dilation[i] - 1;
      c.pad_before[axis] = conv().pad_before[i];
      c.pad_after[axis] = std::max<int64_t>(overhang(p_, i), 0);
    }
    choice_ = dnnl_.choose(p_.pass, c);
    return !dnnl_.is_fallback(choice_);
  }

  void build(Format format) {
    // Unasked, oneDNN puts channels in blocks, which a 1 x 1 window has too little work to pay for.
    const bool in_place = format == Format::channels_last && slices_ == 1 &&
                          conv().size == Axes{1, 1, 1} &&
                          (result_ != kW || p_[kW].count() <= 1 << 15);
    if (!(in_place && choose(false)) && !choose(true))
      refuse(dnnl_.name(), " has no fast kernel for it");
    convolution_ = dnnl_.primitive(choice_);
    const auto size = [&](const void* description) {
      return round_up(static_cast<int64_t>(dnnl_.memory_desc_get_size(description)),
                      kMemoryAlignment);
    };
    const void* const scratchpad = dnnl_.argument(choice_, dnnl::kScratchpad);
    worker_bytes_ = size(scratchpad);
    const int roles[] = {dnnl::kSource, dnnl::kWeights, dnnl::kDestination};
    for (const Slot slot : kSlots) {
      Tensor& t = tensors_[slot];
      const bool gradient = p_.pass != Pass::fwd && (slot == kY || slot == result_);
      t.role = roles[slot] + (gradient ? dnnl::kGradient : 0);
      t.ours = describe_piece(slot, false);
      t.theirs = dnnl_.argument(choice_, t.role);
      if (dnnl_.memory_desc_equal(t.ours.get(), t.theirs) != 0) continue;
      t.reorder = dnnl_.primitive(slot == result_ ? dnnl_.choose_reorder(t.theirs, t.ours.get())
                                                  : dnnl_.choose_reorder(t.ours.get(), t.theirs));
      t.bytes = size(t.theirs);
      if (slot == kW && result_ != kW) {
        filter_bytes_ = slices_ * t.bytes;
      } else {
        t.offset = std::exchange(worker_bytes_, worker_bytes_ + t.bytes);
      }
    }
    staged_ = !p_.scaling.is_default() || (result_ == kW && chunks_ > 1);
    if (staged_)
      staged_bytes_ =
          round_up(p_[result_].bytes() * (result_ == kW ? chunks_ : 1), kMemoryAlignment);
    for (Worker& worker : workers_) {
      worker.stream = dnnl_.stream();
      worker.scratchpad = dnnl_.memory(scratchpad);
      if (adds_bias_) worker.bias = dnnl_.memory(bias_.get());
      for (const Slot slot : kSlots) {
        worker.ours[slot] = dnnl_.memory(tensors_[slot].ours.get());
        worker.theirs[slot] = dnnl_.memory(tensors_[slot].theirs);
      }
    }
  }

  void* address(const Pointers& data, Slot slot, int64_t chunk, int64_t slice) const {
    const Tensor& t = tensors_[slot];
    return static_cast<float*>(data[slot]) + chunk * t.chunk_step + slice * t.slice_step;
  }

  dnnl::Argument pass(int role, const Object& memory, void* data) const {
    dnnl_.check(dnnl_.memory_set_data_handle(memory.get(), data), "take an address");
    return {role, memory.get()};
  }

  // In the direction in which the tensor flows.
  void convert(Worker& worker, Slot slot, void* ours, void* theirs) const {
    const bool out = slot == result_;
    const dnnl::Argument arguments[] = {
        pass(out ? dnnl::kDestination : dnnl::kSource, worker.ours[slot], ours),
        pass(out ? dnnl::kSource : dnnl::kDestination, worker.theirs[slot], theirs)};
    dnnl_.check(
        dnnl_.primitive_execute(tensors_[slot].reorder.get(), worker.stream.get(), 2, arguments),
        "change a format");
  }

  void convolve(Worker& worker, const Pointers& data, int64_t chunk, int64_t slice, char* filters,
                char* space) const {
    dnnl::Argument arguments[5];
    int count = 0;
    for (const Slot slot : kSlots) {
      const Tensor& t = tensors_[slot];
      void* at = address(data, slot, chunk, slice);
      if (t.reorder != nullptr && slot == kW && result_ != kW) {
        at = filters + slice * t.bytes;
      } else if (t.reorder != nullptr) {
        const bool held = t.slice_step == 0 && worker.holds == chunk;
        if (slot != result_ && !held) convert(worker, slot, at, space + t.offset);
        at = space + t.offset;
      }
      arguments[count++] = pass(t.role, worker.theirs[slot], at);
    }
    worker.holds = chunk;
    arguments[count++] = pass(dnnl::kScratchpad, worker.scratchpad, space);
    if (adds_bias_) {
      arguments[count++] =
          pass(dnnl::kBiases, worker.bias,
               static_cast<float*>(data[kBias]) + slice * (p_[kY].dims[1] / slices_));
    }
    dnnl_.check(dnnl_.primitive_execute(convolution_.get(), worker.stream.get(), count, arguments),
                "convolve");
    const Tensor& result = tensors_[result_];
    if (result.reorder != nullptr)
      convert(worker, result_, address(data, result_, chunk, slice), space + result.offset);
  }

  // Adds up the chunks of the filters' gradient, and applies what oneDNN was not asked to.
  void finish(const KernelArgs& a, const float* sums) const {
    const Writer<float> put(a.t[result_].data, a.alpha, a.beta, a.relu);
    const int64_t parts = result_ == kW ? chunks_ : 1, count = planes_.count();
    sweep<float>(
        cpu_, planes_,
        [&](int64_t c) {
          return std::array{adds_bias_ ? 0 : a.t[kBias].get_or(channel_index(c), 0.0F)};
        },
        [=](int64_t at, const auto& k) {
          auto sum = like(k, sums + at);
          for (int64_t part = 1; part < parts; ++part) sum += like(k, sums + part * count + at);
          put(at, sum, k[0]);
        });
  }

  Cpu& cpu_;
  const OneDnn& dnnl_;
  Problem p_;
  const KernelArgs args_;
  const Slot result_;
  Planes planes_{p_[result_], Format::channels_first};
  bool adds_bias_ = false;
  bool staged_ = false;  // the result passes through the workspace
  int64_t chunks_ = 1, slices_ = 1;
  int64_t staged_bytes_ = 0, filter_bytes_ = 0, worker_bytes_ = 0;  // the workspace, in order
  Object choice_, convolution_, bias_;
  Tensor tensors_[3] = {};
  std::vector<Worker> workers_;
};

}  // namespace

StepPtr make_onednn_conv(Cpu& cpu, const OneDnn& library, const Problem& p) {
  return std::make_shared<OneDnnConv>(cpu, library, p);
}

}  // namespace dnnshim::impl::host

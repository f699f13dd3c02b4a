#include "runtime/cudnn_rnn.h"

#include "core/checked.h"
#include "runtime/features.h"
#include "runtime/system.h"

namespace dnnshim::impl {
namespace {

// Full sequences, step after step, lie as packed ones do.
bool is_padded(const CudnnLevel& level, const RnnShape& shape) {
  const Sequences& s = shape.sequences;
  if (s.layout == SequenceLayout::packed) return false;
  if (shape.network.padded && level.offered >= since::kRnnPadding) return true;
  const bool by_step = s.layout == SequenceLayout::time_major || s.batch() == 1 || s.steps == 1;
  return !by_step || !s.is_full();
}

int math_type(const Cudnn& cudnn, const Network& n) {
  if (is_half(n.type)) return dnn::TENSOR_OP_MATH;
  if (n.type == Type::f64) return dnn::DEFAULT_MATH;
  if (n.rounding == Rounding::half && cudnn.version() >= since::kRnnPadding)
    return dnn::TENSOR_OP_MATH_ALLOW_CONVERSION;
  const bool rounds_by_default = cudnn.version() >= since::kTf32ByDefault;
  return n.rounding == Rounding::none && rounds_by_default ? dnn::FMA_MATH : dnn::DEFAULT_MATH;
}

int nan_option(const Clip& clip) {
  return clip.propagates_nan ? dnn::PROPAGATE_NAN : dnn::NOT_PROPAGATE_NAN;
}

template <class Enum>
int number(Enum value) {
  return static_cast<int>(value);
}

}  // namespace

Dropout::~Dropout() {
  // cuDNN may have shut down already.
  if (system::exiting())
    static_cast<void>(native.release());  // NOLINT(bugprone-unused-return-value)
}

void* Dropout::native_for(const Cudnn& library) {
  if (cudnn != &library) {
    native =
        create_native(library, library.CreateDropoutDescriptor, library.DestroyDropoutDescriptor);
    cudnn = &library;
  }
  return native.get();
}

void require_rnn(const CudnnLevel& level, const RnnShape& shape) {
  const Network& n = shape.network;
  const std::vector<int64_t>& lengths = shape.sequences.lengths;
  // The latest first, so that the release that is named has all of it.
  if (n.type == Type::bf16) require_release(level, since::kRnnBfloat16, "an RNN in bfloat16");
  if (std::find(lengths.begin(), lengths.end(), 0) != lengths.end())
    require_release(level, since::kRnnEmptySequences, "a sequence of length 0");
  if (n.biases != Biases::both) require_release(level, since::kRnnBiasModes, "this bias mode");
  if (n.clips()) require_release(level, since::kRnnPadding, "clipping");
  if (is_padded(level, shape))
    require_release(level, since::kRnnPadding, "a padded or batch-major layout");
  if (n.projects()) require_release(level, since::kRnnProjection, "a projection");
  require_release(level, since::kRnn, "a recurrent network");
}

// The dynamic algorithm would compile for seconds, for each batch size, so the static one stands
// in.
int persistent_algorithm(const CudnnLevel& level, const RnnShape& shape) {
  const int hint = shape.network.algorithm;
  if (hint == 0 || level.offered < since::kRnnPersistent || !shape.sequences.is_full()) return 0;
  const bool small =
      hint == dnn::RNN_ALGO_PERSIST_STATIC_SMALL_H && level.offered >= since::kRnnSmallHidden;
  return small ? hint : dnn::RNN_ALGO_PERSIST_STATIC;
}

bool reads_device_lengths(const Cudnn& cudnn) {
  return cudnn.RNNForward && cudnn.version() < since::kRnnLengthsFromHost;
}

size_t dropout_states_bytes(CudnnHandle& handle) {
  require_release(handle.level, since::kRnn, "dropout");
  size_t bytes = 0;
  handle.cudnn.call(handle.cudnn.DropoutGetStatesSize, handle.get(), &bytes);
  return bytes;
}

void set_native_dropout(const CudnnHandle& handle, void* native, Dropout& dropout,
                        const DropoutSetting& s) {
  const Cudnn& cudnn = handle.cudnn;
  require_release(handle.level, since::kRnn, "dropout");
  const bool restores = s.restores && s.states != nullptr;
  if (restores) require_release(handle.level, since::kDropoutRestore, "restoring dropout's states");
  cudnn.call(restores ? cudnn.RestoreDropoutDescriptor : cudnn.SetDropoutDescriptor,
             dropout.native_for(cudnn), native, s.probability, s.states, s.bytes, s.seed);
}

NativeRnn::NativeRnn(CudnnHandle& handle, const RnnShape& shape, void* dropout, int algorithm)
    : cudnn_(handle.cudnn),
      padded_(is_padded(handle.level, shape)),
      weight_bytes_(weight_bytes(shape.network)),
      rnn_(create_native(cudnn_, cudnn_.CreateRNNDescriptor, cudnn_.DestroyRNNDescriptor)) {
  const Network& n = shape.network;
  h_ = add_tensor(n.type, n.pseudo_layers(), shape.sequences.batch(), n.output);
  c_ = n.projects() ? add_tensor(n.type, n.pseudo_layers(), shape.sequences.batch(), n.hidden) : h_;
  if (cudnn_.RNNForward) {
    set_v8(handle.get(), shape, dropout, algorithm);
  } else {
    set_old(handle.get(), shape, dropout, algorithm);
  }
}

void* NativeRnn::add_tensor(Type type, int64_t first, int64_t second, int64_t third) {
  const NativeShape shape{3, {first, second, third}, {second * third, third, 1}};
  return owned_.emplace_back(make_tensor(cudnn_, type, shape)).get();
}

void NativeRnn::describe_sequences(const RnnShape& shape) {
  const Network& n = shape.network;
  const Sequences& s = shape.sequences;
  std::vector<int> lengths(s.lengths.size());
  std::transform(s.lengths.begin(), s.lengths.end(), lengths.begin(), narrow);
  // Without one, releases before 9 leave the padding undefined.
  alignas(double) char fill[sizeof(double)] = {};
  store(fill, n.type, 0, shape.fill);
  const auto describe = [&](int64_t width) {
    Native made =
        create_native(cudnn_, cudnn_.CreateRNNDataDescriptor, cudnn_.DestroyRNNDataDescriptor);
    cudnn_.call(cudnn_.SetRNNDataDescriptor, made.get(), native_type(n.type),
                number(padded_ ? s.layout : SequenceLayout::packed), narrow(s.steps),
                narrow(s.batch()), narrow(width), lengths.data(), padded_ ? fill : nullptr);
    return owned_.emplace_back(std::move(made)).get();
  };
  x_ = describe(n.input);
  y_ = describe(n.y_width());
}

// Padded sequences have these only to ask for sizes, which are those of full ones.
void NativeRnn::describe_steps(const RnnShape& shape) {
  const Network& n = shape.network;
  const Sequences& s = shape.sequences;
  int64_t last = 0;
  const void *x = nullptr, *y = nullptr;
  for (const int64_t batch : padded_ ? std::vector(narrow(s.steps), s.batch()) : s.batches()) {
    if (std::exchange(last, batch) != batch) {
      x = add_tensor(n.type, batch, n.input, 1);
      y = add_tensor(n.type, batch, n.y_width(), 1);
    }
    x_steps_.push_back(x);
    y_steps_.push_back(y);
  }
}

void NativeRnn::set_v8(void* handle, const RnnShape& shape, void* dropout, int algorithm) {
  const Network& n = shape.network;
  void* const rnn = rnn_.get();
  cudnn_.call(cudnn_.SetRNNDescriptor_v8, rnn, algorithm, number(n.cell), number(n.biases),
              number(n.bidirectional), number(n.skips_input), native_type(n.type),
              native_type(wide_type(n.type)), math_type(cudnn_, n), narrow(n.input),
              narrow(n.hidden), narrow(n.output), narrow(n.layers), dropout, padded_ ? 1U : 0U);
  if (n.clips()) {
    cudnn_.call(cudnn_.RNNSetClip_v8, rnn, dnn::RNN_CLIP_MINMAX, nan_option(n.clip), n.clip.low,
                n.clip.high);
  }
  describe_sequences(shape);
  try {
    cudnn_.call(cudnn_.GetRNNTempSpaceSizes, handle, rnn, dnn::FWD_MODE_INFERENCE, x_,
                &inference_.workspace, &inference_.reserve);
    inference_.reserve = 0;
    cudnn_.call(cudnn_.GetRNNTempSpaceSizes, handle, rnn, dnn::FWD_MODE_TRAINING, x_,
                &training_.workspace, &training_.reserve);
  } catch (const Error& error) {
    // Seen on 8.0.5 and 8.1.0.
    const auto longest = static_cast<int64_t>(shape.sequences.batches().size());
    if (!shape.dropout || longest == shape.sequences.steps) throw;
    fail(error.status(), error.what(), "; with dropout, give maxSeqLength the longest length, ",
         longest);
  }
}

void NativeRnn::set_old(void* handle, const RnnShape& shape, void* dropout, int algorithm) {
  const Network& n = shape.network;
  void* const rnn = rnn_.get();
  const int hidden = narrow(n.hidden), layers = narrow(n.layers), type = native_type(n.type);
  // Before 7 this is the type of the data, and from 7 that of the sums.
  const int precision = cudnn_.SetRNNMatrixMathType ? native_type(wide_type(n.type)) : type;
  if (cudnn_.SetRNNDescriptor_v6) {
    cudnn_.call(cudnn_.SetRNNDescriptor_v6, handle, rnn, hidden, layers, dropout,
                number(n.skips_input), number(n.bidirectional), number(n.cell), algorithm,
                precision);
  } else {
    cudnn_.call(cudnn_.SetRNNDescriptor_5, rnn, hidden, layers, dropout, number(n.skips_input),
                number(n.bidirectional), number(n.cell), precision);
  }
  if (cudnn_.SetRNNMatrixMathType)
    cudnn_.call(cudnn_.SetRNNMatrixMathType, rnn, math_type(cudnn_, n));
  if (n.projects()) cudnn_.call(cudnn_.SetRNNProjectionLayers, handle, rnn, narrow(n.output), 0);
  if (n.biases != Biases::both) cudnn_.call(cudnn_.SetRNNBiasMode, rnn, number(n.biases));
  if (n.clips()) {
    cudnn_.call(cudnn_.RNNSetClip, handle, rnn, dnn::RNN_CLIP_MINMAX, nan_option(n.clip),
                n.clip.low, n.clip.high);
  }
  if (padded_) {
    cudnn_.call(cudnn_.SetRNNPaddingMode_7, rnn, 1);
    describe_sequences(shape);
  }
  describe_steps(shape);

  // No release before 7.6 could be examined, and a layout of another size is surely another one.
  size_t bytes = 0;
  cudnn_.call(cudnn_.GetRNNParamsSize, handle, rnn, const_cast<void*>(x_steps_[0]), &bytes, type);
  if (bytes != weight_bytes_) {
    refuse("cuDNN ", version_text(cudnn_.version()), " lays these weights out in ", bytes,
           " bytes, and not in ", weight_bytes_, "; use 7.6 or later");
  }
  const NativeShape flat{3, {weight_count(n), 1, 1}, {}};
  w_ = owned_.emplace_back(make_filter(cudnn_, n.type, flat, Format::channels_first)).get();
  const int steps = narrow(static_cast<int64_t>(x_steps_.size()));
  cudnn_.call(cudnn_.GetRNNWorkspaceSize, handle, rnn, steps, x_steps_.data(),
              &training_.workspace);
  cudnn_.call(cudnn_.GetRNNTrainingReserveSize, handle, rnn, steps, x_steps_.data(),
              &training_.reserve);
  inference_.workspace = training_.workspace;
}

void NativeRnn::run(void* handle, RnnPass pass, const RnnData& data) const {
  if (cudnn_.RNNForward) return run_v8(handle, pass, data);
  if (padded_) return run_padded(handle, pass, data);
  run_steps(handle, pass, data);
}

void NativeRnn::run_v8(void* handle, RnnPass pass, const RnnData& d) const {
  void* const rnn = rnn_.get();
  const auto [workspace, reserve] = d.sizes;
  switch (pass) {
    case RnnPass::infer:
    case RnnPass::train:
      return cudnn_.call(cudnn_.RNNForward, handle, rnn,
                         pass == RnnPass::train ? dnn::FWD_MODE_TRAINING : dnn::FWD_MODE_INFERENCE,
                         d.device_lengths, x_, d.x, y_, d.y, h_, d.hx, d.hy, c_, d.cx, d.cy,
                         weight_bytes_, d.w, workspace, d.workspace, reserve, d.reserve);
    case RnnPass::data:
      return cudnn_.call(cudnn_.RNNBackwardData_v8, handle, rnn, d.device_lengths, y_, d.y, d.dy,
                         x_, d.dx, h_, d.hx, d.dhy, d.dhx, c_, d.cx, d.dcy, d.dcx, weight_bytes_,
                         d.w, workspace, d.workspace, reserve, d.reserve);
    case RnnPass::weights:
      return cudnn_.call(cudnn_.RNNBackwardWeights_v8, handle, rnn, dnn::WGRAD_MODE_ADD,
                         d.device_lengths, x_, d.x, h_, d.hx, y_, d.y, weight_bytes_, d.dw,
                         workspace, d.workspace, reserve, d.reserve);
  }
}

void NativeRnn::run_padded(void* handle, RnnPass pass, const RnnData& d) const {
  void* const rnn = rnn_.get();
  void* const none = nullptr;  // the arguments for attention, which no release has
  const auto [workspace, reserve] = d.sizes;
  switch (pass) {
    case RnnPass::infer:
      return cudnn_.call(cudnn_.RNNForwardInferenceEx, handle, rnn, x_, d.x, h_, d.hx, c_, d.cx, w_,
                         d.w, y_, d.y, h_, d.hy, c_, d.cy, none, none, none, none, none, none, none,
                         none, d.workspace, workspace);
    case RnnPass::train:
      return cudnn_.call(cudnn_.RNNForwardTrainingEx, handle, rnn, x_, d.x, h_, d.hx, c_, d.cx, w_,
                         d.w, y_, d.y, h_, d.hy, c_, d.cy, none, none, none, none, none, none, none,
                         none, d.workspace, workspace, d.reserve, reserve);
    case RnnPass::data:
      return cudnn_.call(cudnn_.RNNBackwardDataEx, handle, rnn, y_, d.y, y_, d.dy, none, none, h_,
                         d.dhy, c_, d.dcy, w_, d.w, h_, d.hx, c_, d.cx, x_, d.dx, h_, d.dhx, c_,
                         d.dcx, none, none, d.workspace, workspace, d.reserve, reserve);
    case RnnPass::weights:
      return cudnn_.call(cudnn_.RNNBackwardWeightsEx, handle, rnn, x_, d.x, h_, d.hx, y_, d.y,
                         d.workspace, workspace, w_, d.dw, d.reserve, reserve);
  }
}

void NativeRnn::run_steps(void* handle, RnnPass pass, const RnnData& d) const {
  void* const rnn = rnn_.get();
  const int steps = static_cast<int>(x_steps_.size());
  const auto x = const_cast<const void**>(x_steps_.data());
  const auto y = const_cast<const void**>(y_steps_.data());
  const auto data_gradient = [&](const auto& function) {
    cudnn_.call(function, handle, rnn, steps, y, d.y, y, d.dy, h_, d.dhy, c_, d.dcy, w_, d.w, h_,
                d.hx, c_, d.cx, x, d.dx, h_, d.dhx, c_, d.dcx, d.workspace, d.sizes.workspace,
                d.reserve, d.sizes.reserve);
  };
  switch (pass) {
    case RnnPass::infer:
      return cudnn_.call(cudnn_.RNNForwardInference, handle, rnn, steps, x, d.x, h_, d.hx, c_, d.cx,
                         w_, d.w, y, d.y, h_, d.hy, c_, d.cy, d.workspace, d.sizes.workspace);
    case RnnPass::train:
      return cudnn_.call(cudnn_.RNNForwardTraining, handle, rnn, steps, x, d.x, h_, d.hx, c_, d.cx,
                         w_, d.w, y, d.y, h_, d.hy, c_, d.cy, d.workspace, d.sizes.workspace,
                         d.reserve, d.sizes.reserve);
    case RnnPass::data:
      return cudnn_.RNNBackwardData ? data_gradient(cudnn_.RNNBackwardData)
                                    : data_gradient(cudnn_.RNNBackwardData_5);
    case RnnPass::weights:
      return cudnn_.call(cudnn_.RNNBackwardWeights, handle, rnn, steps, x, d.x, h_, d.hx, y, d.y,
                         d.workspace, d.sizes.workspace, w_, d.dw, d.reserve, d.sizes.reserve);
  }
}

}  // namespace dnnshim::impl

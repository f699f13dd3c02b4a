// Elementwise arithmetic, and reductions.
#include "engines/classic/classic.h"
#include "runtime/features.h"

namespace dnnshim::impl::classic {

StepPtr elementwise(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const ElementwiseParams& own = elementwise_of(p);
  require_release(handle.level, own.is_binary() ? since::kTensorArithmetic : since::kMoreArithmetic,
                  "this arithmetic");
  if (p[kY].type != p.type()) refuse("cuDNN is given only one type");
  if (p.scaling.alpha != 1) refuse("cuDNN scales the inputs, and not the result");
  // It repeats only its second input.
  const bool swaps = p[kX].dims != p[kY].dims;
  const Slot first = swaps ? kZ : kX, second = swaps || !own.is_binary() ? kX : kZ;
  if (p[first].dims != p[kY].dims) refuse("cuDNN repeats only one of the inputs");
  Native function =
      create_native(cudnn, cudnn.CreateOpTensorDescriptor, cudnn.DestroyOpTensorDescriptor);
  cudnn.call(cudnn.SetOpTensorDescriptor, function.get(), static_cast<int>(own.function),
             native_type(wide_type(p.type())), nan_option(own.skip_nan));
  return make_step(title("cudnnOpTensor"), 0,
                   [&handle, &cudnn, first, second, type = p.type(), function = std::move(function),
                    all = whole_tensor(cudnn, p, kY, has_depth(p)),
                    repeated = whole_tensor(cudnn, p, second, has_depth(p))](
                       const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     const auto gain = [&](Slot slot) {
                       return Scalar(slot == kX ? scalars.own.x_gain : scalars.own.z_gain, type);
                     };
                     // Only the first input may be in the place of the output. The two then have
                     // one shape.
                     const bool exchanges = data[second] == data[kY];
                     const Slot a = exchanges ? second : first, b = exchanges ? first : second;
                     cudnn.call(cudnn.OpTensor, handle.on(stream), function.get(), gain(a).get(),
                                all.get(), data[a], gain(b).get(), repeated.get(), data[b],
                                Scalar(scalars.scaling.beta, type).get(), all.get(), data[kY]);
                   });
}

StepPtr reduce(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const ReduceParams& own = reduce_of(p);
  require_release(
      handle.level,
      own.function == Reducer::prod_nonzero ? since::kMoreArithmetic : since::kReductions,
      "this reduction");
  if (p[kY].type != p.type() || (p.has(kDz) && p[kDz].type != Type::i32))
    refuse("cuDNN is given only one type, and i32 for indices");
  if (p[kY].dims == p[kX].dims) refuse("cuDNN needs an axis to reduce");
  if (p.has(kDz) && common_format(p) != Format::channels_first)
    refuse("cuDNN's indices are for channels first");
  Native function =
      create_native(cudnn, cudnn.CreateReduceTensorDescriptor, cudnn.DestroyReduceTensorDescriptor);
  constexpr int k32Bits = 0;
  cudnn.call(cudnn.SetReduceTensorDescriptor, function.get(), static_cast<int>(own.function),
             native_type(wide_type(p.type())), nan_option(own.skip_nan),
             p.has(kDz) ? dnn::REDUCE_TENSOR_FLATTENED_INDICES : dnn::REDUCE_TENSOR_NO_INDICES,
             k32Bits);
  Native x = whole_tensor(cudnn, p, kX, has_depth(p)), y = whole_tensor(cudnn, p, kY, has_depth(p));
  size_t bytes = 0;
  cudnn.call(cudnn.GetReductionWorkspaceSize, handle.get(), function.get(), x.get(), y.get(),
             &bytes);
  return make_step(
      title("cudnnReduceTensor"), static_cast<int64_t>(bytes),
      [&handle, &cudnn, bytes, index_bytes = static_cast<size_t>(p[kDz].bytes()), type = p.type(),
       function = std::move(function), x = std::move(x), y = std::move(y)](
          const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        const Factors s(scalars.scaling, type);
        cudnn.call(cudnn.ReduceTensor, handle.on(stream), function.get(), data[kDz], index_bytes,
                   workspace, bytes, s.alpha.get(), x.get(), data[kX], s.beta.get(), y.get(),
                   data[kY]);
      });
}

}  // namespace dnnshim::impl::classic

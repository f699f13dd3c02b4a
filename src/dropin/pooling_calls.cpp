// Pooling and its descriptor.
#include "dropin/descriptors.h"
#include "dropin/handle.h"

using namespace dnnshim::dropin;

namespace {

void set(void* descriptor, int mode, int nan, int axes, const int* window, const int* pad,
         const int* stride) {
  check_enum("mode", mode, kLastPoolingMode);
  check(dnnshimSetPoolingNdDescriptor(
      &to_change<Pooling>(descriptor), static_cast<dnnshimPoolingMode_t>(mode),
      static_cast<dnnshimNanPropagation_t>(nan), axes, Wide(window, axes, "window").values,
      Wide(pad, axes, "pad").values, Wide(stride, axes, "stride").values));
}

const Window& read(void* descriptor, int* mode, int* nan) {
  const Pooling& own = as<Pooling>(descriptor);
  give(mode, own.mode);
  give(nan, own.nan);
  return own.window;
}

// The sizes do not depend on the type, so this serves int8 too.
std::array<int64_t, DNNSHIM_DIM_MAX> output_dims(void* descriptor, void* input, int rank) {
  dnnshimTensorStruct x = shape_of<Tensor>(input);
  std::array<int64_t, DNNSHIM_DIM_MAX> dims{};
  check(dnnshimGetPoolingNdForwardOutputDim(&as<Pooling>(descriptor), &x, rank, dims.data()));
  return dims;
}

}  // namespace

int ours_CreatePoolingDescriptor(void** poolingDesc) {
  return create_descriptor<Pooling>(__func__, poolingDesc);
}

int ours_DestroyPoolingDescriptor(void* poolingDesc) {
  return destroy_descriptor<Pooling>(poolingDesc);
}

int ours_SetPooling2dDescriptor(void* poolingDesc, int mode, int maxpoolingNanOpt, int windowHeight,
                                int windowWidth, int verticalPadding, int horizontalPadding,
                                int verticalStride, int horizontalStride) {
  return entry(__func__, [&] {
    const int window[] = {windowHeight, windowWidth};
    const int pad[] = {verticalPadding, horizontalPadding};
    const int stride[] = {verticalStride, horizontalStride};
    set(poolingDesc, mode, maxpoolingNanOpt, 2, window, pad, stride);
  });
}

int ours_SetPoolingNdDescriptor(void* poolingDesc, int mode, int maxpoolingNanOpt, int nbDims,
                                const int* windowDimA, const int* paddingA, const int* strideA) {
  return entry(__func__, [&] {
    set(poolingDesc, mode, maxpoolingNanOpt, nbDims, windowDimA, paddingA, strideA);
  });
}

int ours_GetPooling2dDescriptor(void* poolingDesc, int* mode, int* maxpoolingNanOpt,
                                int* windowHeight, int* windowWidth, int* verticalPadding,
                                int* horizontalPadding, int* verticalStride,
                                int* horizontalStride) {
  return entry(__func__, [&] {
    const Window& window = read(poolingDesc, mode, maxpoolingNanOpt);
    give_ints({windowHeight, windowWidth}, window.size.data());
    give_ints({verticalPadding, horizontalPadding}, window.pad_before.data());
    give_ints({verticalStride, horizontalStride}, window.stride.data());
  });
}

int ours_GetPoolingNdDescriptor(void* poolingDesc, int nbDimsRequested, int* mode,
                                int* maxpoolingNanOpt, int* nbDims, int* windowDimA, int* paddingA,
                                int* strideA) {
  return entry(__func__, [&] {
    const Window& window = read(poolingDesc, mode, maxpoolingNanOpt);
    give(nbDims, window.axes);
    give_ints(windowDimA, nbDimsRequested, window.size.data(), window.axes);
    give_ints(paddingA, nbDimsRequested, window.pad_before.data(), window.axes);
    give_ints(strideA, nbDimsRequested, window.stride.data(), window.axes);
  });
}

int ours_GetPooling2dForwardOutputDim(void* poolingDesc, void* inputTensorDesc, int* n, int* c,
                                      int* h, int* w) {
  return entry(__func__, [&] {
    give_ints({n, c, h, w}, output_dims(poolingDesc, inputTensorDesc, 4).data());
  });
}

int ours_GetPoolingNdForwardOutputDim(void* poolingDesc, void* inputTensorDesc, int nbDims,
                                      int* outputTensorDimA) {
  return entry(__func__, [&] {
    give_ints(outputTensorDimA, nbDims, output_dims(poolingDesc, inputTensorDesc, nbDims).data(),
              nbDims);
  });
}

int ours_PoolingForward(void* handle, void* poolingDesc, const void* alpha, void* xDesc,
                        const void* x, const void* beta, void* yDesc, void* y) {
  return entry(__func__, [&] {
    check(dnnshimPoolingForward(Lease(handle), &as<Pooling>(poolingDesc), alpha, computable(xDesc),
                                x, beta, computable(yDesc), y));
  });
}

int ours_PoolingBackward(void* handle, void* poolingDesc, const void* alpha, void* /*yDesc*/,
                         const void* /*y*/, void* dyDesc, const void* dy, void* xDesc,
                         const void* x, const void* beta, void* dxDesc, void* dx) {
  return entry(__func__, [&] {
    check(dnnshimPoolingBackward(
        Lease(handle), &as<Pooling>(poolingDesc), alpha, nullptr, nullptr, computable(dyDesc), dy,
        computable(xDesc != nullptr ? xDesc : dxDesc), x, beta, computable(dxDesc), dx));
  });
}

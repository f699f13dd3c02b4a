// cuDNN's convolution and pooling descriptors.
#pragma once

#include "core/defs/window.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl {

// Pads are pad_before on both sides.
Native make_convolution(const CudnnHandle& handle, const Problem& problem);
Native make_pooling(const Cudnn& cudnn, const Problem& problem, int mode);

}  // namespace dnnshim::impl

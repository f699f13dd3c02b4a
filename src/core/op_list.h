// Every op. A public one has a definition in core/defs, a decoder in api/decode and the tool's part
// in tool/ops, each under the name given here, and the build fails without them.
#pragma once

// The name, and what follows DNNSHIM_OP_.
#define DNNSHIM_PUBLIC_OPS(X) \
  X(conv, CONV)               \
  X(deconv, DECONV)           \
  X(avgpool, AVGPOOL)         \
  X(maxpool, MAXPOOL)         \
  X(batchnorm, BATCHNORM)     \
  X(bias, BIAS)               \
  X(relu, RELU)               \
  X(copy, COPY)               \
  X(softmax, SOFTMAX)         \
  X(logsoftmax, LOGSOFTMAX)   \
  X(activation, ACTIVATION)   \
  X(lrn, LRN)                 \
  X(divnorm, DIVNORM)         \
  X(dropout, DROPOUT)         \
  X(affinegrid, AFFINEGRID)   \
  X(gridsample, GRIDSAMPLE)   \
  X(fill, FILL)               \
  X(elementwise, ELEMENTWISE) \
  X(reduce, REDUCE)           \
  X(roipool, ROIPOOL)

// Only we make these, so they have a definition alone.
#define DNNSHIM_INTERNAL_OPS(X) X(fold, ) X(scatter, ) X(spread, ) X(tally, ) X(advance, )

// Every plain kernel, with the op and the pass that it serves.
#pragma once

#include "engines/plain/batchnorm_kernels.h"
#include "engines/plain/conv_kernels.h"
#include "engines/plain/elementary_kernels.h"
#include "engines/plain/grid_kernels.h"
#include "engines/plain/lrn_kernels.h"
#include "engines/plain/pointwise_kernels.h"
#include "engines/plain/pool_kernels.h"
#include "engines/plain/reduce_kernels.h"
#include "engines/plain/roipool_kernels.h"
#include "engines/plain/softmax_kernels.h"
#include "engines/plain/tally_kernels.h"

#define DNNSHIM_MAP_KERNELS(X)            \
  X(ConvForward, conv, fwd)               \
  X(ConvDataGradient, conv, dx)           \
  X(AveragePool, avgpool, fwd)            \
  X(AveragePoolGradient, avgpool, dx)     \
  X(MaxPool, maxpool, fwd)                \
  X(MaxPoolGradient, maxpool, dx)         \
  X(BatchNormInference, batchnorm, infer) \
  X(AddBias, bias, fwd)                   \
  X(Relu, relu, fwd)                      \
  X(ReluGradient, relu, dx)               \
  X(Copy, copy, fwd)                      \
  X(Fold, fold, fwd)                      \
  X(Unfold, fold, dx)                     \
  X(Fill, fill, fwd)                      \
  X(Activate, activation, fwd)            \
  X(ActivationGradient, activation, dx)   \
  X(Calculate, elementwise, fwd)          \
  X(Drop, dropout, fwd)                   \
  X(DropGradient, dropout, dx)            \
  X(AdvanceSeed, advance, fwd)            \
  X(Lrn, lrn, fwd)                        \
  X(LrnGradient, lrn, dx)                 \
  X(Divnorm, divnorm, fwd)                \
  X(DivnormGradient, divnorm, dx)         \
  X(MakeGrid, affinegrid, fwd)            \
  X(SampleGrid, gridsample, fwd)          \
  X(GatherSamples, gridsample, dx)        \
  X(GridGradient, gridsample, dw)         \
  X(RoiPool, roipool, fwd)                \
  X(GatherRegions, roipool, dx)           \
  X(TallyMoments, tally, fwd)             \
  X(ConcludeMoments, tally, train)        \
  X(TallyGradients, tally, dx)            \
  X(ConcludeGradients, tally, bwd)

#define DNNSHIM_REDUCTION_KERNELS(X)     \
  X(ConvFilterGradient, conv, dw)        \
  X(BatchNormTraining, batchnorm, train) \
  X(BatchNormGradient, batchnorm, bwd)   \
  X(BiasGradient, bias, db)              \
  X(Softmax, softmax, fwd)               \
  X(SoftmaxGradient, softmax, dx)        \
  X(LogSoftmax, logsoftmax, fwd)         \
  X(LogSoftmaxGradient, logsoftmax, dx)  \
  X(ArithmeticGradient, elementwise, dx) \
  X(Reduce, reduce, fwd)                 \
  X(ReduceGradient, reduce, dx)          \
  X(MatrixGradient, affinegrid, dx)      \
  X(SpreadRegions, spread, dx)           \
  X(ScatterSamples, scatter, dx)

/** @file
 * Ops on plain tensors: describe the op, then run it once or make a plan of it.
 * @code
 * dnnshimOp_t op;
 * dnnshimInitOp(&op, DNNSHIM_OP_CONV, DNNSHIM_PASS_FORWARD);
 * op.tensors[DNNSHIM_X] = &x;
 * op.tensors[DNNSHIM_W] = &w;
 * op.tensors[DNNSHIM_Y] = &y;
 * op.flags = DNNSHIM_FLAG_PAD_SAME;
 * dnnshimRun(handle, &op);
 * @endcode */
#ifndef DNNSHIM_OPS_H
#define DNNSHIM_OPS_H

#include <string.h>

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A view of memory that it does not own. This struct never changes. */
typedef struct {
  void* data;                       /**< the element whose indices are all 0 */
  dnnshimDataType_t type;           /**< of the elements */
  int rank;                         /**< the number of axes */
  int64_t dims[DNNSHIM_DIM_MAX];    /**< N, C, then the spatial axes */
  int64_t strides[DNNSHIM_DIM_MAX]; /**< in elements; may be negative, and an input's may be 0 */
} dnnshimTensor_t;

/** Describes a packed tensor. */
DNNSHIM_API dnnshimStatus_t dnnshimInitTensor(dnnshimTensor_t* tensor, void* data,
                                              dnnshimDataType_t type, dnnshimTensorFormat_t format,
                                              int rank, const int64_t* dims);

/** What an op computes, and the tensors of each of its passes. Tensors in brackets are optional.
 * @verbatim
 * kind          pass         reads                    writes
 * CONV, DECONV  FORWARD      x w [b] [z]              y
 *               DX           dy w                     dx
 *               DW           x dy                     dw
 * AVGPOOL       FORWARD      x                        y
 *               DX           dy                       dx
 * MAXPOOL, RELU FORWARD      x                        y
 *               DX           x dy                     dx
 * BATCHNORM     INFERENCE    x [scale] [shift] mean var    y
 *               TRAINING     x [scale] [shift]        y [mean] [var] [invstd]
 *                                                     [running_mean] [running_var]
 *               BACKWARD     x dy [scale] [mean invstd]    dx [dscale] [dshift]
 *                if FROZEN   x dy [scale] mean var         the same
 * BIAS          FORWARD      x b                      y
 *               DB           dy                       db
 * COPY          FORWARD      x                        y, of any type
 * (LOG)SOFTMAX  FORWARD      x                        y
 *               DX           y dy                     dx
 * ACTIVATION    FORWARD      x                        y
 *               DX           x or y, dy               dx
 * LRN           FORWARD      x                        y
 *               DX           x dy                     dx
 * DIVNORM       FORWARD      x [z]                    y
 *               DX           x [z] dy                 dx [dz]
 * DROPOUT       FORWARD      x [seed]                 y
 *               DX           dy [seed]                dx
 * AFFINEGRID    FORWARD      x                        y
 *               DX           dy                       dx
 * GRIDSAMPLE    FORWARD      x w                      y
 *               DX           dy w                     dx
 *               DW           x w dy                   dw
 * FILL          FORWARD                               y
 * ELEMENTWISE   FORWARD      x [z]                    y, of any floating type
 *               DX           x [z] dy                 dx
 * REDUCE        FORWARD      x                        y, of any floating type; [indices]
 *               DX           [x] dy                   dx
 * ROIPOOL       FORWARD      x w                      y
 *               DX           x w dy                   dx
 * @endverbatim */
typedef enum {
  DNNSHIM_OP_CONV = 0,   /**< w is K, C / groups, window */
  DNNSHIM_OP_DECONV = 1, /**< transposed convolution; w is C, K / groups, window */
  DNNSHIM_OP_AVGPOOL = 2,
  DNNSHIM_OP_MAXPOOL = 3,
  DNNSHIM_OP_BATCHNORM = 4,
  DNNSHIM_OP_BIAS = 5,
  DNNSHIM_OP_RELU = 6,
  DNNSHIM_OP_COPY = 7,
  DNNSHIM_OP_SOFTMAX = 8, /**< it and LOGSOFTMAX take dnnshimSoftmaxParams_t */
  DNNSHIM_OP_LOGSOFTMAX = 9,
  DNNSHIM_OP_ACTIVATION = 10,
  DNNSHIM_OP_LRN = 11,     /**< across channels */
  DNNSHIM_OP_DIVNORM = 12, /**< as LRN, but within each channel, about the means in z */
  DNNSHIM_OP_DROPOUT = 13,
  DNNSHIM_OP_AFFINEGRID = 14,  /**< x is N, 2, 3. A grid is N, 2, H, W, and usually NHWC */
  DNNSHIM_OP_GRIDSAMPLE = 15,  /**< w is the grid. Bilinear, with zeros outside x */
  DNNSHIM_OP_FILL = 16,        /**< y = alpha + beta * y */
  DNNSHIM_OP_ELEMENTWISE = 17, /**< x and z repeat along their axes of extent 1 */
  DNNSHIM_OP_REDUCE = 18,      /**< along the axes on which y has extent 1 */
  DNNSHIM_OP_ROIPOOL = 19,     /**< w is K regions of 5 values, and y is K, C, H, W */
  DNNSHIM_OP_END = DNNSHIM_ENUM_END
} dnnshimOpKind_t;

/** Which part of an op runs. The table of dnnshimOpKind_t has each op's passes. */
typedef enum {
  DNNSHIM_PASS_FORWARD = 0,
  DNNSHIM_PASS_DX = 1,
  DNNSHIM_PASS_DW = 2,
  DNNSHIM_PASS_INFERENCE = 3,
  DNNSHIM_PASS_TRAINING = 4,
  DNNSHIM_PASS_BACKWARD = 5,
  DNNSHIM_PASS_DB = 6,
  DNNSHIM_PASS_END = DNNSHIM_ENUM_END
} dnnshimPass_t;

/** A tensor's place in dnnshimOp_t. Per-channel tensors (b, db, and scale to dshift) are vectors,
 * or have extent 1 on every other axis. With half data, batch norm's are float, and b, db and a
 * filter's dw may be. Indices and seeds are integers. All other tensors have the data's type. */
typedef enum {
  DNNSHIM_X = 0,
  DNNSHIM_W = 1,
  DNNSHIM_B = 2,
  DNNSHIM_Y = 3,
  DNNSHIM_DX = 4,
  DNNSHIM_DW = 5,
  DNNSHIM_DB = 6,
  DNNSHIM_DY = 7,
  DNNSHIM_SCALE = 8,
  DNNSHIM_SHIFT = 9,
  DNNSHIM_MEAN = 10,
  DNNSHIM_VAR = 11,          /**< training writes the batch's biased variance */
  DNNSHIM_INVSTD = 12,       /**< 1 / sqrt(biased variance + epsilon) */
  DNNSHIM_RUNNING_MEAN = 13, /**< becomes (1 - momentum) * itself + momentum * the batch's */
  DNNSHIM_RUNNING_VAR = 14,  /**< likewise, with the unbiased variance */
  DNNSHIM_DSCALE = 15,
  DNNSHIM_DSHIFT = 16,
  DNNSHIM_Z = 17, /**< a second input. In a convolution, beta scales it in place of the old y */
  DNNSHIM_DZ = 18,
  DNNSHIM_INDICES = 19, /**< as y: the first extreme's number among the reduced elements */
  DNNSHIM_SEED = 20, /**< one integer on the device, which is mixed with the seed in the params */
  DNNSHIM_OPERAND_END = DNNSHIM_ENUM_END
} dnnshimOperand_t;

/** The length of dnnshimOp_t.tensors. */
#define DNNSHIM_MAX_OPERANDS 24
/** The most spatial axes that a window has. */
#define DNNSHIM_MAX_SPATIAL 3
/** As a pooling stride: the window's extent. */
#define DNNSHIM_STRIDE_WINDOW (-1)

/** Bits of dnnshimOp_t.flags. One that the op does not have is an error. A ReLU that is fused into
 * a convolution may turn NaN into 0, as cuDNN's does. */
enum {
  /** The output is input / stride, rounded up, or input * stride for deconv. Pads are ignored. */
  DNNSHIM_FLAG_PAD_SAME = 1 << 0,
  DNNSHIM_FLAG_FLIP = 1 << 1,      /**< true convolution; a mirrored LRN or DIVNORM window */
  DNNSHIM_FLAG_RELU = 1 << 2,      /**< after a forward conv, deconv, batch norm or bias */
  DNNSHIM_FLAG_TF32 = 1 << 3,      /**< a float convolution may round its inputs to TF32 */
  DNNSHIM_FLAG_CEIL = 1 << 4,      /**< pooling rounds the output's extents up */
  DNNSHIM_FLAG_COUNT_PAD = 1 << 5, /**< an average's divisor counts the padding */
  DNNSHIM_FLAG_SKIP_NAN = 1 << 6,  /**< a minimum, a maximum or a ReLU ACTIVATION ignores NaN */
  DNNSHIM_FLAG_PER_ACTIVATION = 1 << 7, /**< batch norm has statistics per cell, not per channel */
  DNNSHIM_FLAG_FROZEN = 1 << 8,         /**< batch norm's BACKWARD is the gradient of INFERENCE */
  DNNSHIM_FLAG_ALIGN_CORNERS = 1 << 9   /**< a grid's -1 and 1 are cells' centres, not edges */
};

/** One pass of an op, with its tensors and options. Begin with dnnshimInitOp. An output is alpha *
 * result + beta * output, then the bias, then the activation. With beta 0 it is never read.
 * Outputs must not overlap inputs, except that ops without a window or a grid may write y over x,
 * or dx over dy, and a convolution y over z. Geometry that the op does not have must keep its
 * default. */
typedef struct {
  size_t size;          /**< of this struct, which was shorter in release 0.1.0 */
  dnnshimOpKind_t kind; /**< what to compute */
  dnnshimPass_t pass;   /**< which part of it */
  const dnnshimTensor_t* tensors[DNNSHIM_MAX_OPERANDS]; /**< by dnnshimOperand_t; null: absent */
  uint64_t flags;                                       /**< DNNSHIM_FLAG_ bits */
  double alpha,                                         /**< the factor of the result */
      beta;                                             /**< the factor of the old output */
  double paramAlpha,                                    /**< alpha for dscale and dshift */
      paramBeta;                                        /**< beta for them */
  double epsilon,                                       /**< what batch norm adds to the variance */
      momentum; /**< the batch's weight in the running statistics */
  /** Pooling's window; a convolution takes its own from w. This array and the next five have a
   * value for each spatial axis, outermost first. */
  int64_t window[DNNSHIM_MAX_SPATIAL];
  int64_t stride[DNNSHIM_MAX_SPATIAL];    /**< between windows */
  int64_t dilation[DNNSHIM_MAX_SPATIAL];  /**< between a window's cells */
  int64_t padBefore[DNNSHIM_MAX_SPATIAL]; /**< at the start of an axis */
  int64_t padAfter[DNNSHIM_MAX_SPATIAL];  /**< at its end */
  int64_t outputPad[DNNSHIM_MAX_SPATIAL]; /**< for deconv */
  int64_t groups;                         /**< of a convolution */
  /** The op's own struct of parameters, which begins with its size, or null for the defaults. */
  const void* params;
} dnnshimOp_t;

/** The parameters of SOFTMAX and LOGSOFTMAX. Without these, the axis is 1, or 0 for a vector. */
typedef struct {
  size_t size;  /**< sizeof(dnnshimSoftmaxParams_t) */
  int64_t axis; /**< -1 is the last */
} dnnshimSoftmaxParams_t;

/** The activation functions. A value's comment says what its coefficient means. */
typedef enum {
  DNNSHIM_ACTIVATION_SIGMOID = 0,
  DNNSHIM_ACTIVATION_RELU = 1,
  DNNSHIM_ACTIVATION_TANH = 2,
  DNNSHIM_ACTIVATION_CLIPPED_RELU = 3, /**< the ceiling */
  DNNSHIM_ACTIVATION_ELU = 4,          /**< the limit of -y */
  DNNSHIM_ACTIVATION_IDENTITY = 5,
  DNNSHIM_ACTIVATION_SWISH = 6,      /**< the factor of x inside the sigmoid; with 1 it is SiLU */
  DNNSHIM_ACTIVATION_LEAKY_RELU = 7, /**< the slope below 0 */
  DNNSHIM_ACTIVATION_GELU = 8,       /**< the exact one, by erf */
  DNNSHIM_ACTIVATION_END = DNNSHIM_ENUM_END
} dnnshimActivationMode_t;

/** The parameters of ACTIVATION. */
typedef struct {
  size_t size;                      /**< of this struct */
  dnnshimActivationMode_t function; /**< the activation */
  double coefficient;               /**< for the functions that have one */
} dnnshimActivationParams_t;

/** The parameters of LRN and DIVNORM. y = x * (k + scale * the window's mean of squares) ^ -power,
 * with zeros past the edges. An even window has its odd cell behind. Without these, they are 5,
 * 1e-4, 0.75 and 1. */
typedef struct {
  size_t size;    /**< of this struct */
  int64_t window; /**< for DIVNORM, along each spatial axis */
  double scale,   /**< the factor of the mean of squares */
      power,      /**< the exponent, without its sign */
      k;          /**< the offset */
} dnnshimLrnParams_t;

/** The parameters of DROPOUT. The mask depends only on the seeds and the shape, so the gradient
 * takes the same ones. What is kept is divided by 1 - probability. Without these, they are 0.5 and
 * 0. */
typedef struct {
  size_t size;        /**< of this struct */
  double probability; /**< that an element is dropped */
  uint64_t seed;      /**< chooses the mask */
} dnnshimDropoutParams_t;

/** The functions of ELEMENTWISE and dnnshimOpTensor. */
typedef enum {
  DNNSHIM_OP_TENSOR_ADD = 0,
  DNNSHIM_OP_TENSOR_MUL = 1,
  DNNSHIM_OP_TENSOR_MIN = 2,
  DNNSHIM_OP_TENSOR_MAX = 3,
  DNNSHIM_OP_TENSOR_SQRT = 4, /**< it and NOT take no z */
  DNNSHIM_OP_TENSOR_NOT = 5,  /**< 1 - x */
  DNNSHIM_OP_TENSOR_END = DNNSHIM_ENUM_END
} dnnshimOpTensorOp_t;

/** The parameters of ELEMENTWISE, which computes function(xGain * x, zGain * z). For z's gradient,
 * exchange the two. Without these, it adds. */
typedef struct {
  size_t size;                  /**< of this struct */
  dnnshimOpTensorOp_t function; /**< how x and z are combined */
  double xGain,                 /**< the factor of x */
      zGain;                    /**< the factor of z */
} dnnshimElementwiseParams_t;

/** The functions of REDUCE and dnnshimReduceTensor. */
typedef enum {
  DNNSHIM_REDUCE_TENSOR_ADD = 0,
  DNNSHIM_REDUCE_TENSOR_MUL = 1,
  DNNSHIM_REDUCE_TENSOR_MIN = 2,
  DNNSHIM_REDUCE_TENSOR_MAX = 3,
  DNNSHIM_REDUCE_TENSOR_AMAX = 4, /**< the largest magnitude */
  DNNSHIM_REDUCE_TENSOR_AVG = 5,
  DNNSHIM_REDUCE_TENSOR_NORM1 = 6,
  DNNSHIM_REDUCE_TENSOR_NORM2 = 7,
  DNNSHIM_REDUCE_TENSOR_MUL_NO_ZEROS = 8,
  DNNSHIM_REDUCE_TENSOR_END = DNNSHIM_ENUM_END
} dnnshimReduceTensorOp_t;

/** The parameters of REDUCE. Without these, it adds. The gradients of ADD and AVG need no x. */
typedef struct {
  size_t size;                      /**< of this struct */
  dnnshimReduceTensorOp_t function; /**< the reduction */
} dnnshimReduceParams_t;

/** The parameters of ROIPOOL. A region is the number of its sample, then the column and row of its
 * first cell and those of its last, which are multiplied by `scale` and rounded. With half data,
 * regions may be float. Each output is the maximum or the average of one tile, or 0 if that lies
 * outside x. Without these, the scale is 1 and it is the maximum, which skips NaN. */
typedef struct {
  size_t size;  /**< of this struct */
  double scale; /**< from a region's coordinates to those of x */
  int average;  /**< 0 for the maximum */
} dnnshimRoiPoolParams_t;

/** A way to sum an array over all processes. dnnshim/nccl.h has one. */
typedef struct {
  /** Replaces values on the handle's device by their sums over all processes, in the order of
   * `stream`. It may call dnnshimDownload and dnnshimUpload. */
  dnnshimStatus_t (*sum)(void* user, void* values, dnnshimDataType_t type, size_t count,
                         dnnshimStream_t stream);
  void* user; /**< passed to `sum` */
} dnnshimAllReduce_t;

/** The parameters of BATCHNORM, for TRAINING and BACKWARD on a batch that is spread over processes.
 * See docs/data-parallel.md. */
typedef struct {
  size_t size;                  /**< of this struct */
  dnnshimAllReduce_t allReduce; /**< a null `sum` means that there are no other processes */
} dnnshimBatchNormParams_t;

/** Sets the defaults. Inline, so that `size` is that of the caller's header. */
static inline void dnnshimInitOp(dnnshimOp_t* op, dnnshimOpKind_t kind, dnnshimPass_t pass) {
  const int pools = kind == DNNSHIM_OP_AVGPOOL || kind == DNNSHIM_OP_MAXPOOL;
  int axis;
  memset(op, 0, sizeof *op);
  op->size = sizeof *op;
  op->kind = kind;
  op->pass = pass;
  op->alpha = op->paramAlpha = 1;
  op->epsilon = 1e-5;
  op->momentum = 0.1;
  op->groups = 1;
  for (axis = 0; axis < DNNSHIM_MAX_SPATIAL; ++axis) {
    op->stride[axis] = pools ? DNNSHIM_STRIDE_WINDOW : 1;
    op->dilation[axis] = 1;
  }
}

/** The extents of y for a forward pass, from x, w, z and the options. `dims` takes x's rank. */
DNNSHIM_API dnnshimStatus_t dnnshimGetOutputDims(const dnnshimOp_t* op, int64_t* dims);

/** Queues the op on the handle's stream. The first call for a shape prepares a plan and later ones
 * find it in a cache. Workspace is borrowed, and never shared with work that can run at once. */
DNNSHIM_API dnnshimStatus_t dnnshimRun(dnnshimHandle_t handle, const dnnshimOp_t* op);

/** An op that is prepared once and run many times. */
typedef struct dnnshimPlan* dnnshimPlan_t;

/** Prepares the op and remembers its addresses, which may be null until dnnshimSetPlanData. */
DNNSHIM_API dnnshimStatus_t dnnshimCreatePlan(dnnshimHandle_t handle, const dnnshimOp_t* op,
                                              dnnshimPlan_t* plan);
/** Gives one of the plan's tensors another address. An address that is less aligned than the one
 * planned for makes the next run prepare again. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPlanData(dnnshimPlan_t plan, dnnshimOperand_t operand,
                                               const void* data);
/** The workspace that the plan needs, which is enough at any alignment. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPlanWorkspaceSize(dnnshimPlan_t plan, size_t* bytes);
/** The problem line, " -> ", and the engine. Valid until the next call on the plan. */
DNNSHIM_API dnnshimStatus_t dnnshimDescribePlan(dnnshimPlan_t plan, const char** description);
/** Queues the plan on its handle's stream. With enough workspace this allocates no device memory.
 * With too little, or null, it borrows as dnnshimRun does. Either way a CUDA graph can capture
 * it. */
DNNSHIM_API dnnshimStatus_t dnnshimRunPlan(dnnshimPlan_t plan, void* workspace, size_t bytes);
/** Destroys a plan. Accepts null. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyPlan(dnnshimPlan_t plan);

#ifdef __cplusplus
}
#endif

#endif

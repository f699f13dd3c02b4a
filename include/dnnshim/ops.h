/* Ops on plain tensors: describe the op, then run it once or make a plan of it.
 *
 *   dnnshimOp_t op;
 *   dnnshimInitOp(&op, DNNSHIM_OP_CONV, DNNSHIM_PASS_FORWARD);
 *   op.tensors[DNNSHIM_X] = &x;
 *   op.tensors[DNNSHIM_W] = &w;
 *   op.tensors[DNNSHIM_Y] = &y;
 *   op.flags = DNNSHIM_FLAG_PAD_SAME;
 *   dnnshimRun(handle, &op);
 */
#ifndef DNNSHIM_OPS_H
#define DNNSHIM_OPS_H

#include <string.h>

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A view of memory that it does not own. This struct never changes.
 * Strides count elements, and may be negative; an input's may be 0. */
typedef struct {
  void* data;
  dnnshimDataType_t type;
  int rank;
  int64_t dims[DNNSHIM_DIM_MAX];
  int64_t strides[DNNSHIM_DIM_MAX];
} dnnshimTensor_t;

/* Describes a packed tensor. */
DNNSHIM_API dnnshimStatus_t dnnshimInitTensor(dnnshimTensor_t* tensor, void* data,
                                              dnnshimDataType_t type, dnnshimTensorFormat_t format,
                                              int rank, const int64_t* dims);

/* Tensors in brackets are optional.
 *
 *   kind          pass         reads                    writes
 *   CONV, DECONV  FORWARD      x w [b]                  y
 *                 DX           dy w                     dx
 *                 DW           x dy                     dw
 *   AVGPOOL       FORWARD      x                        y
 *                 DX           dy                       dx
 *   MAXPOOL, RELU FORWARD      x                        y
 *                 DX           x dy                     dx
 *   BATCHNORM     INFERENCE    x [scale] [shift] mean var    y
 *                 TRAINING     x [scale] [shift]        y [mean] [var] [invstd]
 *                                                       [running_mean] [running_var]
 *                 BACKWARD     x dy [scale] [mean invstd]    dx [dscale] [dshift]
 *   BIAS          FORWARD      x b                      y
 *                 DB           dy                       db
 *   COPY          FORWARD      x                        y, of any type
 *   (LOG)SOFTMAX  FORWARD      x                        y
 *                 DX           y dy                     dx
 */
typedef enum {
  DNNSHIM_OP_CONV = 0,   /* w is K, C / groups, window */
  DNNSHIM_OP_DECONV = 1, /* transposed convolution; w is C, K / groups, window */
  DNNSHIM_OP_AVGPOOL = 2,
  DNNSHIM_OP_MAXPOOL = 3,
  DNNSHIM_OP_BATCHNORM = 4,
  DNNSHIM_OP_BIAS = 5,
  DNNSHIM_OP_RELU = 6,
  DNNSHIM_OP_COPY = 7,
  DNNSHIM_OP_SOFTMAX = 8, /* these two take dnnshimSoftmaxParams_t */
  DNNSHIM_OP_LOGSOFTMAX = 9,
  DNNSHIM_OP_END = DNNSHIM_ENUM_END
} dnnshimOpKind_t;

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

/* Per-channel tensors (b, db, and scale onwards) are vectors, or have extent 1 on every other
 * axis. Batch norm's are float for half data; all other tensors have the data's type. */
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
  DNNSHIM_VAR = 11,          /* training writes the batch's biased variance */
  DNNSHIM_INVSTD = 12,       /* 1 / sqrt(biased variance + epsilon) */
  DNNSHIM_RUNNING_MEAN = 13, /* becomes (1 - momentum) * itself + momentum * the batch's */
  DNNSHIM_RUNNING_VAR = 14,  /* likewise, with the unbiased variance */
  DNNSHIM_DSCALE = 15,
  DNNSHIM_DSHIFT = 16,
  DNNSHIM_OPERAND_END = DNNSHIM_ENUM_END
} dnnshimOperand_t;

#define DNNSHIM_MAX_OPERANDS 24
#define DNNSHIM_MAX_SPATIAL 3
/* As a pooling stride: the window's extent. */
#define DNNSHIM_STRIDE_WINDOW (-1)

/* Bits of dnnshimOp_t.flags. One that the op does not have is an error. A ReLU that is fused into a
 * convolution may turn NaN into 0, as cuDNN's does. */
enum {
  /* The output is input / stride, rounded up, or input * stride for deconv. Pads are ignored. */
  DNNSHIM_FLAG_PAD_SAME = 1 << 0,
  DNNSHIM_FLAG_FLIP = 1 << 1,          /* true convolution, not correlation */
  DNNSHIM_FLAG_RELU = 1 << 2,          /* after a forward conv, deconv, batch norm or bias */
  DNNSHIM_FLAG_TF32 = 1 << 3,          /* a float convolution may round its inputs to TF32 */
  DNNSHIM_FLAG_CEIL = 1 << 4,          /* pooling rounds the output's extents up */
  DNNSHIM_FLAG_COUNT_PAD = 1 << 5,     /* an average's divisor counts the padding */
  DNNSHIM_FLAG_SKIP_NAN = 1 << 6,      /* a maximum ignores NaN */
  DNNSHIM_FLAG_PER_ACTIVATION = 1 << 7 /* batch norm has statistics per cell, not per channel */
};

/* An output is alpha * result + beta * output, then the bias, then the activation. With beta 0 it
 * is never read. Outputs must not overlap inputs, except that batch norm, bias, ReLU, copy and
 * softmax may write y over x, or dx over dy. Geometry that the op does not have must keep its
 * default. */
typedef struct {
  size_t size; /* of this struct, which was shorter in release 0.1.0 */
  dnnshimOpKind_t kind;
  dnnshimPass_t pass;
  const dnnshimTensor_t* tensors[DNNSHIM_MAX_OPERANDS]; /* by dnnshimOperand_t; null: absent */
  uint64_t flags;
  double alpha, beta;
  double paramAlpha, paramBeta; /* for dscale and dshift */
  double epsilon, momentum;
  /* Per spatial axis, outermost first. A convolution takes its window from w. */
  int64_t window[DNNSHIM_MAX_SPATIAL];
  int64_t stride[DNNSHIM_MAX_SPATIAL];
  int64_t dilation[DNNSHIM_MAX_SPATIAL];
  int64_t padBefore[DNNSHIM_MAX_SPATIAL];
  int64_t padAfter[DNNSHIM_MAX_SPATIAL];
  int64_t outputPad[DNNSHIM_MAX_SPATIAL]; /* for deconv */
  int64_t groups;
  /* The op's own struct of parameters, which begins with its size, or null for the defaults. */
  const void* params;
} dnnshimOp_t;

/* Without these, the axis is 1, or 0 for a vector. */
typedef struct {
  size_t size;  /* sizeof(dnnshimSoftmaxParams_t) */
  int64_t axis; /* -1 is the last */
} dnnshimSoftmaxParams_t;

/* Sets the defaults. Inline, so that `size` is that of the caller's header. */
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

/* The extents of y for a forward pass, from x, w and the options. `dims` takes x's rank. */
DNNSHIM_API dnnshimStatus_t dnnshimGetOutputDims(const dnnshimOp_t* op, int64_t* dims);

/* Queues the op on the handle's stream. The first call for a shape prepares a plan and later ones
 * find it in a cache. Workspace is borrowed, and never shared with work that can run at once. */
DNNSHIM_API dnnshimStatus_t dnnshimRun(dnnshimHandle_t handle, const dnnshimOp_t* op);

typedef struct dnnshimPlan* dnnshimPlan_t;

/* Prepares the op and remembers its addresses, which may be null until dnnshimSetPlanData. */
DNNSHIM_API dnnshimStatus_t dnnshimCreatePlan(dnnshimHandle_t handle, const dnnshimOp_t* op,
                                              dnnshimPlan_t* plan);
/* An address that is less aligned than the one planned for makes the next run prepare again. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPlanData(dnnshimPlan_t plan, dnnshimOperand_t operand,
                                               const void* data);
/* Enough at any alignment. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPlanWorkspaceSize(dnnshimPlan_t plan, size_t* bytes);
/* The problem line, " -> ", and the engine. Valid until the next call on the plan. */
DNNSHIM_API dnnshimStatus_t dnnshimDescribePlan(dnnshimPlan_t plan, const char** description);
/* With enough workspace this allocates no device memory. With too little, or null, it borrows as
 * dnnshimRun does. Either way a CUDA graph can capture it. */
DNNSHIM_API dnnshimStatus_t dnnshimRunPlan(dnnshimPlan_t plan, void* workspace, size_t bytes);
/* Accepts null. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyPlan(dnnshimPlan_t plan);

#ifdef __cplusplus
}
#endif

#endif

/** @file
 * dnnshim: one stable API over cuDNN 4 to 9. C99; the C++ layer is dnnshim/dnnshim.hpp. */
#ifndef DNNSHIM_DNNSHIM_H
#define DNNSHIM_DNNSHIM_H

#include "dnnshim/arithmetic.h"
#include "dnnshim/ctc.h"
#include "dnnshim/dropout.h"
#include "dnnshim/handle.h"
#include "dnnshim/layers.h"
#include "dnnshim/nccl.h"
#include "dnnshim/ops.h"
#include "dnnshim/rnn.h"
#include "dnnshim/wrappers.h"

#endif

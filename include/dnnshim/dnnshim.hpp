/// @file
/// dnnshim for C++11: owners and checked sizes above the C API. Failures throw dnnshim::Error.
#ifndef DNNSHIM_DNNSHIM_HPP
#define DNNSHIM_DNNSHIM_HPP

#include "dnnshim/dnnshim.h"
#include "dnnshim/handle.hpp"
#include "dnnshim/layer_ops.hpp"
#include "dnnshim/ops.hpp"
#include "dnnshim/rnn.hpp"
#include "dnnshim/tensor.hpp"
#include "dnnshim/tensor_ops.hpp"
#include "dnnshim/wrappers.hpp"

#endif

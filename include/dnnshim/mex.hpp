/// @file
/// A backend for MEX files, under MATLAB or Octave. C++11, and no CUDA header. See docs/mex.md.
/// @code
/// void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
///   dnnshim::mex::invoke(nlhs, plhs, [&](dnnshim::mex::Call& call) {
///     if (nrhs != 1) throw dnnshim::mex::Error("mine:usage", "give one array");
///     const dnnshim::mex::Array& x = call.input(prhs[0], "X");
///     call.run(dnnshim::relu(x, call.output(0, x.shape())));
///   });
/// }
/// @endcode
/// Define DNNSHIM_MEX_GPU_ARRAY to take and return MATLAB's gpuArray too.
#ifndef DNNSHIM_MEX_HPP
#define DNNSHIM_MEX_HPP

#include <cstdio>

#include "dnnshim/layer_ops.hpp"
#include "dnnshim/mex/call.hpp"
#include "dnnshim/mex/gpu_arrays.hpp"
#include "dnnshim/mex/host_arrays.hpp"
#include "dnnshim/mex/session.hpp"
#include "dnnshim/mex/transfers.hpp"
#include "dnnshim/tensor_ops.hpp"

namespace dnnshim {
namespace mex {

/// Runs body(call) and hands back its outputs. What it throws becomes a MEX error with an
/// identifier, once every C++ object of the call is gone; `body` should itself own none.
template <class Body>
void invoke(int nlhs, mxArray* plhs[], const Body& body) {
  char identifier[128], sentence[2048];
  const auto note = [&](const char* id, const char* text) {
    std::snprintf(identifier, sizeof identifier, "%s", id);
    std::snprintf(sentence, sizeof sentence, "%s", text);
  };
  {
    std::unique_ptr<Call> call;
    try {
      call.reset(new Call(nlhs));
      body(*call);
      call->finish(plhs);
      return;
    } catch (const Error& error) {
      note(error.identifier(), error.what());
    } catch (const dnnshim::Error& error) {
      note(detail::identifier_of(error.status()), error.what());
    } catch (const std::bad_alloc&) {
      note("dnnshim:outOfMemory", "out of memory for the results; use smaller arrays");
    } catch (const std::exception& error) {
      if (call != nullptr && call->in_host_) throw;
      note("dnnshim:failed", error.what());
    }
  }
  mexErrMsgIdAndTxt(identifier, "%s", sentence);
}

}  // namespace mex
}  // namespace dnnshim

#endif

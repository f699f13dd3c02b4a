/// @file
/// MEX errors. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_ERROR_HPP
#define DNNSHIM_MEX_ERROR_HPP

#include "dnnshim/handle.hpp"

namespace dnnshim {
namespace mex {

/// A MEX error. Throw this in place of calling mexErrMsgIdAndTxt, which need not run destructors.
class Error : public std::runtime_error {
 public:
  /// From an identifier such as "mine:usage", and a message.
  Error(const std::string& identifier, const std::string& sentence)
      : std::runtime_error(sentence), identifier_(identifier) {}
  /// The identifier.
  const char* identifier() const { return identifier_.what(); }

 private:
  std::runtime_error identifier_;  // unlike a string, it is copied without throwing
};

namespace detail {

inline const char* identifier_of(dnnshimStatus_t status) {
  switch (status) {
    case DNNSHIM_STATUS_BAD_PARAM: return "dnnshim:badArgument";
    case DNNSHIM_STATUS_ALLOC_FAILED: return "dnnshim:outOfMemory";
    case DNNSHIM_STATUS_NOT_SUPPORTED: return "dnnshim:notSupported";
    case DNNSHIM_STATUS_NOT_INITIALIZED:
    case DNNSHIM_STATUS_ARCH_MISMATCH:
    case DNNSHIM_STATUS_VERSION_MISMATCH: return "dnnshim:noDevice";
    default: return "dnnshim:failed";
  }
}

}  // namespace detail

}  // namespace mex
}  // namespace dnnshim

#endif

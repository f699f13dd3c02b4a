// Reading and creating MATLAB's and Octave's own arrays. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_HOST_ARRAYS_HPP
#define DNNSHIM_MEX_HOST_ARRAYS_HPP

#include "dnnshim/mex/call.hpp"

namespace dnnshim {
namespace mex {

inline Call::Found Call::look_on_host(const mxArray* value, const std::string& name) {
  if (mxIsSparse(value)) throw is_sparse(name);
  if (!mxIsNumeric(value)) throw wrong_class(name, mxGetClassName(value));
  if (mxIsComplex(value)) throw is_complex(name);
  Found found{shaped(mxGetDimensions(value), mxGetNumberOfDimensions(value)), mxGetClassID(value)};
  // Octave gives an empty array an address too, so only the count tells that one is absent.
  if (!found.array.empty()) found.array.host_ = mxGetData(value);
  found.array.device_is_stale_ = true;
  return found;
}

// There are always two extents or more: Octave makes an array of one C x 0.
inline mxArray* Call::create_numeric(const std::vector<mwSize>& extents) const {
  return mxCreateNumericArray(static_cast<mwSize>(extents.size()), extents.data(), class_id(),
                              mxREAL);
}

#ifdef HAVE_OCTAVE
// Takes the arguments.
inline mxArray* Call::builtin(const char* name, mxArray* first, mxArray* second) {
  mxArray* arguments[] = {mxCreateString(name), first, second};
  mxArray* result = nullptr;
  mexCallMATLAB(1, &result, 3, arguments, "builtin");
  for (mxArray* argument : arguments) mxDestroyArray(argument);
  return result;
}

// Octave copies an array that we create when it takes it back, but not one of its own. Its
// quickest way to a long column is an empty product: zeros() takes four times as long.
inline mxArray* Call::create_in_octave(const std::vector<mwSize>& extents, size_t bytes) const {
  const auto count = static_cast<mwSize>(bytes / (type_ == DNNSHIM_DATA_FLOAT ? 4 : 8));
  if (bytes < (1 << 16)) return create_numeric(extents);
  mxArray* const size = mxCreateDoubleMatrix(1, static_cast<mwSize>(extents.size()), mxREAL);
  std::copy(extents.begin(), extents.end(), static_cast<double*>(mxGetData(size)));
  if (count > INT32_MAX) {
    return builtin("zeros", size,
                   mxCreateString(type_ == DNNSHIM_DATA_FLOAT ? "single" : "double"));
  }
  return builtin("reshape", builtin("blkmm", create_numeric({count, 0}), create_numeric({0, 1})),
                 size);
}
#endif

inline mxArray* Call::create_on_host(const std::vector<mwSize>& extents, size_t bytes) {
  in_host_ = true;
#ifdef HAVE_OCTAVE
  mxArray* const made = create_in_octave(extents, bytes);
#else
  mxArray* const made = create_numeric(extents);
#endif
  in_host_ = false;
  if (made == nullptr || (bytes > 0 && mxGetData(made) == nullptr)) throw std::bad_alloc();
  return made;
}

}  // namespace mex
}  // namespace dnnshim

#endif

/// @file
/// The handles that last from call to call. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_SESSION_HPP
#define DNNSHIM_MEX_SESSION_HPP

#include <cstdlib>

#include "dnnshim/mex/call.hpp"

namespace dnnshim {
namespace mex {

namespace detail {

// A raw pointer, since a static destructor would run after the host has shut CUDA down.
// Hidden, so that each MEX file has its own and can be unloaded.
__attribute__((visibility("hidden"))) inline Session*& session() {
  static Session* current = nullptr;
  return current;
}

}  // namespace detail

/// Frees the handles, with their plans, memory and threads, and forgets the lasting settings. It is
/// this MEX file's mexAtExit handler; a file that registers its own must call this from it.
__attribute__((visibility("hidden"))) inline void release() {
  delete detail::session();
  detail::session() = nullptr;
}

inline detail::Session& Call::session() {
  if (detail::session() == nullptr) {
    detail::session() = new detail::Session;
    mexAtExit(release);
  }
  return *detail::session();
}

inline const Handle& Call::open(bool cudnn) {
  const char* const variable = std::getenv("DNNSHIM_DEVICE");
  std::string device = !device_.empty() ? device_ : variable != nullptr ? variable : "";
  if (gpu_arrays_) device = "cuda";
  if (device.find_first_not_of(" \t") == std::string::npos) device = "cpu";
  for (char& c : device) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const bool is_gpu = device.find("cuda") != std::string::npos;
  if (is_gpu && !cudnn && device.find(',') == std::string::npos) device += ",nocudnn";

  auto& handles = session().handles;
  const auto key = std::make_pair(device, gpu_arrays_ ? current_context() : nullptr);
  auto found = handles.find(key);
  // After reset(gpuDevice) the old handle refuses everything, even to allocate nothing.
  void* nothing = nullptr;
  if (found != handles.end() &&
      dnnshimMalloc(found->second, &nothing, 0) != DNNSHIM_STATUS_SUCCESS) {
    handles.erase(found);
    found = handles.end();
  }
  if (found == handles.end()) found = handles.emplace(key, Handle(device)).first;
  if (is_gpu) found->second.set(DNNSHIM_SETTING_WORKSPACE_LIMIT, session().workspace_limit);
  return found->second;
}

}  // namespace mex
}  // namespace dnnshim

#endif

// From 8 on, libcudnn.so is a front for several files, which it opens by bare name.
#pragma once

#include <string>
#include <string_view>

namespace dnnshim::impl {

// Opens the files beside `main` by full path, so that cuDNN finds these and no others. Throws if
// one is missing, damaged, or from another installation.
void open_sublibraries(const std::string& main, int major);

// Throws if a file is missing that this release has and earlier ones of its major did not.
void check_later_sublibraries(const std::string& main, int version);

// Opens what a function needs besides. Those files hold RNNs, attention, CTC and the like, which
// most programs never call.
void open_sublibraries_for(std::string_view function, const std::string& main, int major);

}  // namespace dnnshim::impl

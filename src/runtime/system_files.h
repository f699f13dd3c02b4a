// The system calls for a file that several processes keep up to date.
#pragma once

#include <functional>
#include <string>

namespace dnnshim::impl::system {

// Something is there, and it is not a regular file that this process may read.
bool is_special(const std::string& path);

// Takes turns with other processes through PATH.lock. If `write` returns true, its text replaces
// the file in one step, so a reader sees the old file or the new one. Returns why that failed, or
// "".
std::string update_file(const std::string& path, const std::function<bool(std::string&)>& write);

}  // namespace dnnshim::impl::system

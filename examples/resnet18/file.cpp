#include "file.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace resnet {

File::File(const std::string& path)
    : path_(path), file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  if (file_ == nullptr) fail(std::string("cannot be read: ") + std::strerror(errno));
}

std::string File::read(size_t count) {
  std::string bytes;
  std::vector<char> chunk(1 << 16);
  while (bytes.size() < count) {
    const size_t wanted = std::min(chunk.size(), count - bytes.size());
    const size_t got = std::fread(chunk.data(), 1, wanted, file_.get());
    if (std::ferror(file_.get()) != 0) fail(std::string("cannot be read: ") + std::strerror(errno));
    bytes.append(chunk.data(), got);
    if (got < wanted) break;
  }
  return bytes;
}

std::string File::read_rest(size_t most_mib) {
  const size_t most = most_mib << 20;
  struct stat status = {};
  const bool too_large =
      fstat(fileno(file_.get()), &status) == 0 && static_cast<uintmax_t>(status.st_size) > most;
  std::string bytes = too_large ? "" : read(most + 1);
  if (too_large || bytes.size() > most) {
    fail("is too large; the most is " + std::to_string(most_mib) + " MiB");
  }
  return bytes;
}

void File::fail(const std::string& what) const {
  throw std::runtime_error("'" + path_ + "' " + what);
}

}  // namespace resnet

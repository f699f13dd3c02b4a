#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace resnet {

// A file that is read from its start on, so that it may be a pipe.
class File {
 public:
  explicit File(const std::string& path);

  // Fewer bytes only at the end. Memory grows with what is there, not with `count`.
  std::string read(size_t count);
  // What is left, which may be `most_mib` MiB at most.
  std::string read_rest(size_t most_mib);
  // Throws a sentence that starts with the file's name.
  [[noreturn]] void fail(const std::string& what) const;

 private:
  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

}  // namespace resnet

#include "runtime/system_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/text.h"
#include "runtime/system.h"

namespace dnnshim::impl::system {
namespace {

class File {
 public:
  File(const std::string& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {}
  ~File() {
    if (number_ < 0) return;
    // A child forked meanwhile shares the lock, and would keep it.
    flock(number_, LOCK_UN);
    close(number_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  int number() const { return number_; }

 private:
  int number_;
};

std::string failure(const char* doing, const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  return cat(quote(file_name(path)), " could not be ", doing, " (", reason, ")");
}

// Never for long: the holder may be stopped in a debugger.
bool lock(const File& file) {
  constexpr int kMostMilliseconds = 10000;
  for (int waited = 0; flock(file.number(), LOCK_EX | LOCK_NB) != 0; ++waited) {
    if ((errno != EWOULDBLOCK && errno != EINTR) || waited == kMostMilliseconds) return false;
    usleep(1000);
  }
  return true;
}

bool write_all(const File& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file.number(), text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return fsync(file.number()) == 0;
}

}  // namespace

bool is_special(const std::string& path) {
  const File file(path, O_RDONLY);
  if (file.number() < 0) return errno != ENOENT;
  // Not fstat(), whose symbol is newer than the oldest glibc that a release runs on. Devices and
  // pipes do not keep a position.
  return is_folder(path) || lseek(file.number(), 1, SEEK_SET) != 1;
}

std::string update_file(const std::string& path, const std::function<bool(std::string&)>& write) {
  const std::string resolved = real_path(path);
  const std::string& target = resolved.empty() ? path : resolved;
  const std::string turn = target + ".lock";
  const File guard(turn, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (guard.number() < 0 && errno == ENOENT) return "its folder does not exist";
  if (guard.number() < 0) return failure("opened", turn);
  if (!lock(guard)) return failure("locked", turn);
  std::string text;
  if (!write(text)) return "";

  const std::string draft = target + ".draft";
  unlink(draft.c_str());  // of a writer that was killed
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file.number() >= 0 && write_all(file, text) &&
      std::rename(draft.c_str(), target.c_str()) == 0) {
    return "";
  }
  std::string reason = failure("written", draft);
  unlink(draft.c_str());
  return reason;
}

}  // namespace dnnshim::impl::system

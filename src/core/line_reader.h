#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"

namespace dnnshim::impl {

// These reject what they cannot read, naming the key.
int choose(const std::string& what, const std::string& value,
           const std::vector<std::string>& names);
int64_t whole(const std::string& key, const std::string& text, const char* hint = "");
// One value for each axis, from "2" or "2x1".
std::vector<std::string> per_axis(const std::string& key, const std::string& text, int axes);

// The key=value words of a line. It remembers what was asked for, to list the valid keys.
class LineReader {
 public:
  // The first word is the op.
  explicit LineReader(const std::vector<std::string>& words);

  std::optional<std::string> take(const std::string& key);
  std::string require(const std::string& key, const char* example);
  int choice(const std::string& key, const std::vector<std::string>& names, int fallback = 0);
  bool flag(const std::string& key) { return choice(key, {"0", "1"}) == 1; }
  Type type(const std::string& key, Type fallback);
  int64_t integer(const std::string& key, int64_t fallback);
  double real(const std::string& key, double fallback);
  // Packed in `format`.
  Layout shape(const char* key, const char* example, Type type);
  // The same, with the channels last whatever the layout.
  Layout grid(const char* key, const char* example, Type type) {
    const Layout given = shape(key, example, type);
    return packed_like(given, Format::channels_last);
  }
  // False if the key is absent, which with an `example` is an error.
  bool axes(const std::string& key, int count, int64_t* values, const char* example = nullptr);
  // Changes `present` by the keys `with` and `without`.
  void optional_tensors(const Problem& problem);

  void reject_unknown(Op op) const;

  Format format = Format::channels_first;
  SlotSet present;  // the tensors that the problem is to have

 private:
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  Pairs::iterator find(const std::string& key);

  Pairs left_;
  std::vector<std::string> known_;
};

}  // namespace dnnshim::impl

#pragma once

#include "core/problem.h"
#include "core/text.h"

namespace dnnshim::impl {

// Adds the keys of a problem line that differ from their defaults.
class LineWriter {
 public:
  void add(std::string_view key, const std::string& value, std::string_view fallback = "") {
    if (value != fallback) text += cat(" ", key, "=", value);
  }
  void add_if(bool set, const char* word) {
    if (set) text += cat(" ", word);
  }
  // The keys `with` and `without`.
  void optional_tensors(const Problem& p) {
    std::vector<std::string> with;
    std::vector<std::string> without;
    for (const Role& role : roles_of(p)) {
      if (role.need == Need::extra && p.has(role.slot)) with.emplace_back(name_of(role.operand));
      if (role.need == Need::usual && !p.has(role.slot))
        without.emplace_back(name_of(role.operand));
    }
    add("with", join(with, ","));
    add("without", join(without, ","));
  }

  std::string text;
};

}  // namespace dnnshim::impl

// Enough JSON for a safetensors header and a list of labels, so that the example needs no library.
#pragma once

#include <string>
#include <vector>

#include "file.h"

namespace resnet {

struct Json {
  std::string key;          // if it is a member of an object
  std::string text;         // a string's contents, or a number or a word as it was written
  std::vector<Json> items;  // of an array or an object

  // Null if it has no such member.
  const Json* find(const std::string& name) const;
};

// Errors are reported through `source`.
Json parse_json(const std::string& text, const File& source);

}  // namespace resnet

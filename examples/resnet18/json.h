#pragma once

#include <nlohmann/json.hpp>

#include "file.h"

namespace resnet {

using Json = nlohmann::json;

// Errors are reported through `source`.
inline Json parse_json(const std::string& text, const File& source) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    source.fail("has damaged JSON: " + std::string(error.what()).substr(0, 200));
  }
}

}  // namespace resnet

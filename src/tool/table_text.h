// The fields of the tables that the tool prints.
#pragma once

#include <cstdio>

#include "core/text.h"

namespace dnnshim::tool {

inline std::string fixed(double value, int digits, int width = 0) {
  char text[64];
  std::snprintf(text, sizeof text, "%*.*f", width, digits, value);
  return text;
}

// A field begins with the name of an op or an engine, so a spreadsheet takes none for a formula.
inline std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"") == std::string::npos) return text;
  return impl::cat("\"", impl::join(impl::split(text, '"'), "\"\""), "\"");
}

}  // namespace dnnshim::tool

// A parameter that is one of several named functions.
#pragma once

#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {

// For parameters with a `function` and `skip_nan`. `names` are in the order of the function's enum.
template <class Params, size_t N>
void read_function(LineReader& line, const char* const (&names)[N], Params& params) {
  params.function = static_cast<decltype(params.function)>(line.choice("fn", {names, names + N}));
  params.skip_nan = line.choice("nan", {"propagate", "skip"}) == 1;
}

template <class Params, size_t N>
void write_function(const Params& params, const char* const (&names)[N], LineWriter& line) {
  line.add("fn", names[static_cast<int>(params.function)]);
  line.add_if(params.skip_nan, "nan=skip");
}

}  // namespace dnnshim::impl

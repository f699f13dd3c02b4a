// A Problem as one line of text. docs/problem-lines.md has the grammar.
#pragma once

#include <string>
#include <string_view>

#include "core/problem.h"

namespace dnnshim::impl {

constexpr size_t kMaxLineLength = 4096;

// In lower case with single spaces, without its comment, what the log adds or what editors
// substitute. Empty for a line of the log that holds no problem.
std::string clean_line(std::string_view line);

// Returns a valid problem or rejects the line.
Problem parse_problem(std::string_view text);

// For a valid problem, parse_problem() of the result describes the same computation.
std::string problem_line(const Problem& problem);

}  // namespace dnnshim::impl

// From a line as people save, paste or log it to the one that they meant.
#include "core/error.h"
#include "core/problem_line.h"

namespace dnnshim::impl {

std::string clean_line(std::string_view line) {
  line = line.substr(0, line.find('#'));
  if (line.size() > kMaxLineLength) {
    reject("the line has ", line.size(), " bytes; the most is ", kMaxLineLength);
  }
  std::string text = lower_case(line);
  // A byte-order mark, a no-break space, a multiplication sign, a minus sign, and DOS's end mark.
  const std::pair<const char*, const char*> substitutes[] = {
      {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}, {"\xc3\x97", "x"}, {"\xe2\x88\x92", "-"},
      {"\x1a", ""},         {"\t", " "},       {"\r", " "},       {"\n", " "},
      {"  ", " "},          {" =", "="},       {"= ", "="}};
  for (const auto& [from, to] : substitutes) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
      text.replace(at, std::string_view(from).size(), to);
    }
  }
  // A plan's description has its engine after an arrow, and the log has other lines as well.
  constexpr std::string_view kLogged = "dnnshim: ";
  const size_t arrow = text.find(" -> ");
  const std::string_view problem = trim(std::string_view(text).substr(0, arrow));
  if (!starts_with(problem, kLogged)) return std::string(problem);
  return arrow == std::string::npos ? "" : std::string(problem.substr(kLogged.size()));
}

}  // namespace dnnshim::impl

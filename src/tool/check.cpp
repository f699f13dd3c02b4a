#include <map>

#include "core/problem_line.h"
#include "tool/commands.h"
#include "tool/harness.h"
#include "tool/problem_list.h"
#include "tool/progress.h"
#include "tool/random_problem.h"
#include "tool/verify.h"

namespace dnnshim::tool {
namespace {

// Every op and pass, and the options that some cuDNN lacks.
std::vector<Listed> built_in_problems() {
  std::string lines;
  for (const Op op : kPublicOps) {
    for (const char* keys : harness_of(op).built_in_lines()) {
      for (const char* data : {"f32", "f16 layout=nhwc", "bf16", "f64 layout=nhwc"}) {
        const std::string line = cat(name_of(op), " ", keys, " type=", data);
        if (contains(keys, "pass=")) {
          lines += line + "\n";
          continue;
        }
        for (const Signature& signature : op->signatures)
          lines += cat(line, " pass=", name_of(signature.pass), "\n");
      }
    }
  }
  return parse_list(lines, "the built-in set");
}

class Tally {
 public:
  Tally(Context& context, size_t total) : context_(context), progress_(total) {}

  void check(const Listed& listed, bool quiet) {
    progress_.show(passed_ + failed_, listed.text);
    if (context_.backend().settings().log) progress_.clear();
    const Verdict verdict = verify(context_, listed.problem);
    const bool right = verdict.failure.empty();
    ++(right ? passed_ : failed_);
    if (!verdict.engine.empty()) ++engines_[split(verdict.engine, ' ')[0]];
    if (right && quiet) return;
    progress_.clear();
    print_line(cat(right ? "ok   " : "FAIL ", listed.text, verdict.engine.empty() ? "" : " -> ",
                   verdict.engine, right ? "" : "\n     ", verdict.failure));
  }

  int finish() {
    progress_.clear();
    std::vector<std::string> shares;
    for (const auto& [engine, count] : engines_) {
      shares.push_back(cat(count, engine == "nothing" ? " empty" : " on " + engine));
    }
    print_line(cat(place_of(context_), ": ", shares.empty() ? "nothing ran" : join(shares, ", ")));
    print_line(cat(passed_, " passed, ", failed_, " failed"));
    return failed_ == 0 ? 0 : 1;
  }

 private:
  Context& context_;
  Progress progress_;
  size_t passed_ = 0;
  size_t failed_ = 0;
  std::map<std::string, size_t> engines_;
};

int check_random(const Arguments& arguments, int64_t count, int64_t seed, bool large, bool tune) {
  const auto context = arguments.open_context();
  Tally tally(*context, count);
  Random random(Random(seed).next());
  for (int64_t i = 0; i < count; ++i) {
    Problem problem = large ? random_layer(random) : random_problem(random);
    problem.policy.tune = tune;
    tally.check({problem_line(problem), problem}, true);
  }
  return tally.finish();
}

}  // namespace

int check(Arguments& arguments) {
  const int64_t count = arguments.number("--random", 0, 1, 1000000000);
  const int64_t seed = arguments.number("--seed", -1, 0, INT64_MAX);
  const bool large = arguments.flag("--large");
  const bool tune = arguments.flag("--tune");
  const std::vector<std::string>& words = arguments.rest();
  if (count == 0 && seed >= 0) reject("--seed goes with --random");
  if (count == 0 && large) reject("--large goes with --random");
  if (count > 0 && !words.empty())
    reject("--random takes no file or line, but got ", quote(words[0]));
  if (count > 0) return check_random(arguments, count, seed < 0 ? 1 : seed, large, tune);

  std::vector<Listed> list = words.empty() ? built_in_problems() : read_problems(words);
  const auto context = arguments.open_context();
  for (const Listed& listed : list) check_feasible(listed.problem, context->device());
  Tally tally(*context, list.size());
  for (Listed& listed : list) {
    listed.problem.policy.tune |= tune;
    tally.check(listed, false);
  }
  return tally.finish();
}

}  // namespace dnnshim::tool

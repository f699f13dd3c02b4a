#include <chrono>

#include "ops/planner.h"
#include "tool/commands.h"
#include "tool/problem_list.h"
#include "tool/progress.h"

namespace dnnshim::tool {

int tune(Arguments& arguments) {
  if (arguments.rest().empty()) reject("tune needs a file of problems, or one line");
  std::vector<Listed> list = read_problems(arguments.rest());
  const std::string path = Settings::from_environment().tuning_file;
  if (path.empty()) reject("tune needs a file for its results; name one in DNNSHIM_TUNING_FILE");
  const auto context = arguments.open_context();
  if (context->backend().cudnn() == nullptr && !context->device().is_gpu()) {
    print_line("The CPU has nothing to tune, so no file is written.");
    return 0;
  }

  const auto start = std::chrono::steady_clock::now();
  Progress progress(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    progress.show(i, list[i].text);
    list[i].problem.policy.tune = true;
    const PlanPtr plan = context->prepare(list[i].problem);
    progress.clear();
    const std::string trouble = context->backend().tuning().trouble();
    if (!trouble.empty()) reject(quote(path), " cannot hold the results, since ", trouble);
    print_line(cat(list[i].text, " -> ", summary_text(plan->step())));
  }
  const auto time = std::chrono::steady_clock::now() - start;
  print_line(cat(place_of(*context), ": ", list.size(), " prepared in ",
                 std::chrono::duration_cast<std::chrono::milliseconds>(time).count(), " ms"));
  return 0;
}

}  // namespace dnnshim::tool

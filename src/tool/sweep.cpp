// Times every way that the default could take, beside the one that it takes and the tuned one.
#include "ops/planner.h"
#include "tool/commands.h"
#include "tool/problem_list.h"
#include "tool/progress.h"
#include "tool/table_text.h"
#include "tool/verify.h"

namespace dnnshim::tool {

int sweep(Arguments& arguments) {
  if (arguments.rest().empty()) reject("sweep needs a file of problems, or one line");
  const std::vector<Listed> list = read_problems(arguments.rest());
  const auto context = arguments.open_context();
  for (const Listed& listed : list) check_feasible(listed.problem, context->device());
  const DeviceScope scope(context->device());
  std::fprintf(stderr, "%s\n", place_of(*context).c_str());
  print_line("problem,way,us,engine");

  Progress progress(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    progress.show(i, list[i].text);
    Testbed testbed;
    testbed.stream = context->stream();
    const std::vector<Entrant> ways = every_way(context->backend(), list[i].problem, testbed);
    Stopwatch stopwatch(context->backend(), normalise(list[i].problem), testbed);
    progress.clear();
    double least = 0;
    for (const Entrant& way : ways) {
      try {
        double time = stopwatch.time(*way.step, least);
        if (least == 0 || time < 2 * least) time = std::min(time, stopwatch.time(*way.step));
        least = least == 0 ? time : std::min(least, time);
        print_line(join({csv_field(list[i].text), csv_field(way.name), fixed(time, 2),
                         csv_field(summary_text(*way.step))},
                        ","));
      } catch (const Error& error) {
        if (error.status() != Status::not_supported) throw;
      }
    }
  }
  return 0;
}

}  // namespace dnnshim::tool

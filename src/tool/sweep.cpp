// Times every way that the default could take, beside the one that it takes and the tuned one.
#include "ops/planner.h"
#include "tool/commands.h"
#include "tool/fit_rule.h"
#include "tool/problem_list.h"
#include "tool/progress.h"
#include "tool/table_text.h"
#include "tool/verify.h"

namespace dnnshim::tool {

namespace {

std::string value_text(int64_t value) {
  if (value == kNever) return "kNever";
  int bits = 0;
  while (value >> bits > 3 && (value >> bits) % 2 == 0) ++bits;
  if (value >> bits == 2) ++bits;
  return value < 1024 ? cat(value) : cat(value >> bits, bits < 30 ? "" : "LL", " << ", bits);
}

// To standard error, so that the output stays pure CSV.
void report_fit(Backend& backend, const std::vector<Swept>& swept) {
  const Rule old = backend.device().rule();
  const double before = default_over_tuned(backend, swept);
  fit_rule(backend, swept);
  std::fprintf(stderr, "%-28s %-10s fitted\n", "threshold", "now");
  for (const Threshold& threshold : thresholds()) {
    std::fprintf(stderr, "%-28s %-10s %s\n", threshold.name,
                 value_text(old.*threshold.value).c_str(),
                 value_text(backend.device().rule().*threshold.value).c_str());
  }
  std::fprintf(stderr, "%-28s %-10.3f %.3f\n", "default time over tuned", before,
               default_over_tuned(backend, swept));
  backend.device().set_rule(old);
}

}  // namespace

int sweep(Arguments& arguments) {
  const bool fits = arguments.flag("--fit");
  if (arguments.rest().empty()) reject("sweep needs a file of problems, or one line");
  const std::vector<Listed> list = read_problems(arguments.rest());
  const auto context = arguments.open_context();
  for (const Listed& listed : list) check_feasible(listed.problem, context->device());
  const DeviceScope scope(context->device());
  std::fprintf(stderr, "%s\n", place_of(*context).c_str());
  print_line("problem,way,us,engine");

  std::vector<Swept> swept;
  Progress progress(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    progress.show(i, list[i].text);
    Testbed testbed;
    testbed.stream = context->stream();
    const std::vector<Entrant> ways = every_way(context->backend(), list[i].problem, testbed);
    Stopwatch stopwatch(context->backend(), normalise(list[i].problem), testbed);
    progress.clear();
    Swept row{list[i].problem, {}};
    double least = 0;
    for (const Entrant& way : ways) {
      try {
        double time = stopwatch.time(*way.step, least);
        if (least == 0 || time < 2 * least) time = std::min(time, stopwatch.time(*way.step));
        least = least == 0 ? time : std::min(least, time);
        row.times[way.name] = std::max(time, 0.01);
        print_line(join({csv_field(list[i].text), csv_field(way.name), fixed(time, 2),
                         csv_field(summary_text(*way.step))},
                        ","));
      } catch (const Error& error) {
        if (error.status() != Status::not_supported) throw;
      }
    }
    if (row.times.count("default") > 0 && row.times.count("tuned") > 0) swept.push_back(row);
  }
  if (fits) report_fit(context->backend(), swept);
  return 0;
}

}  // namespace dnnshim::tool

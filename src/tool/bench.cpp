#include <cmath>
#include <map>

#include "ops/planner.h"
#include "tool/commands.h"
#include "tool/direct.h"
#include "tool/harness.h"
#include "tool/problem_list.h"
#include "tool/progress.h"
#include "tool/race.h"
#include "tool/table_text.h"
#include "tool/verify.h"

namespace dnnshim::tool {
namespace {

struct Row {
  double ours = 0;
  double direct = 0;  // 0: there is no direct call to compare with
  double floor = 0;
  double ours_on_device = 0;
  double direct_on_device = 0;
  std::string engine;
  std::string failure;
  std::string direct_failure;
};

// A copy between buffers far larger than any cache.
class Copier {
 public:
  explicit Copier(Context& context)
      : context_(context),
        bytes_(std::min<size_t>(context.device().is_gpu() ? 1 << 30 : 1 << 27,
                                context.device().free_memory() / 8)),
        from_(context.device(), bytes_),
        to_(context.device(), bytes_) {
    context.device().set_bytes(from_.data(), 0x2d, bytes_, context.stream());
    microseconds_ = race(context, {[this] { copy(); }})[0];
  }

  // Bytes read plus bytes written per microsecond.
  double bandwidth() const { return 2 * static_cast<double>(bytes_) / microseconds_; }
  void occupy(double microseconds) {
    for (int i = 0; i * microseconds_ < microseconds; ++i) copy();
  }

 private:
  void copy() { context_.device().copy(to_.data(), from_.data(), bytes_, context_.stream()); }

  Context& context_;
  size_t bytes_;
  Memory from_, to_;
  double microseconds_ = 0;
};

double least_bytes(const Problem& p) {
  const int passes = harness_of(p.op).passes_over_data(p);
  int64_t bytes = 0;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot) || p.is_per_channel(slot)) continue;
    bytes += p[slot].bytes() * (p.writes(slot) ? (p.reads(slot) ? 2 : 1) : passes);
  }
  return static_cast<double>(bytes);
}

Row measure(Context& context, const Problem& p, Copier& copier) {
  constexpr double kReferenceWork = 3e7;
  const Inputs inputs = make_inputs(p, Values::real);
  Operands operands(context, p);
  operands.write(inputs);
  const PlanPtr plan = context.prepare(p);
  const Memory workspace(context.device(), plan->workspace_size());
  const Request request{p, operands.pointers()};
  std::vector<std::function<void()>> calls{[&] {
    context.run(plan, request, {workspace.data(), workspace.size()});
  }};
  calls[0]();

  Row row;
  row.engine = summary_text(plan->step());
  row.floor = least_bytes(p) / copier.bandwidth();
  row.failure = first_difference(
      p, inputs, operands, {Values::real, summary_of(plan->step()).transforms, kReferenceWork});
  const StepPtr direct = direct_step(context, p, operands.pointers());
  const Memory direct_workspace(context.device(), direct != nullptr ? direct->workspace() : 0);
  if (direct != nullptr) {
    calls.emplace_back(
        [&] { direct->run(operands.pointers(), p, direct_workspace.data(), context.stream()); });
    const Pointers& data = operands.pointers();
    operands.poison(p.result_slot());
    operands.write(inputs);
    if (harness_of(p.op).direct_is_in_place(p))
      context.device().copy(data[kY], data[kX], p[kX].bytes(), context.stream());
    calls[1]();
    if (harness_of(p.op).direct_is_comparable()) {
      row.direct_failure = first_difference(
          p, inputs, operands,
          {Values::real, harness_of(p.op).direct_may_transform(), kReferenceWork, true});
    }
  }
  std::vector<double> times = race(context, calls);
  std::vector<double> on_device =
      context.device().is_gpu() ? race(context, calls, [&](double time) { copier.occupy(time); })
                                : times;
  times.resize(2);
  on_device.resize(2);
  row.ours = times[0];
  row.direct = times[1];
  row.ours_on_device = on_device[0];
  row.direct_on_device = on_device[1];
  return row;
}

std::string row_text(const std::string& line, const Row& row, bool csv) {
  const int width = csv ? 0 : 10;
  const auto number = [&](double value, int digits) {
    return row.direct > 0 ? fixed(value, digits, width) : csv ? "" : std::string(9, ' ') + "-";
  };
  const std::string numbers =
      join({fixed(row.ours, 2, width), number(row.direct, 2), fixed(row.floor, 2, width),
            number(row.direct / row.ours, 2), fixed(row.ours_on_device, 2, width),
            number(row.direct_on_device, 2)},
           csv ? "," : " ");
  return csv ? cat(csv_field(line), ",", numbers, ",", csv_field(row.engine))
             : cat(numbers, "  ", line);
}

}  // namespace

int bench(Arguments& arguments) {
  const bool csv = arguments.flag("--csv");
  const bool tune = !arguments.flag("--no-tune");
  if (arguments.rest().empty()) reject("bench needs a file of problems, or one line");
  std::vector<Listed> list = read_problems(arguments.rest());
  const auto context = arguments.open_context();
  for (const Listed& listed : list) check_feasible(listed.problem, context->device());

  const DeviceScope scope(context->device());
  Copier copier(*context);
  // Standard output stays pure CSV.
  const auto remark = [csv](const std::string& text) {
    std::fprintf(csv ? stderr : stdout, "%s\n", text.c_str());
  };
  remark(cat(place_of(*context), "; a copy moves ", fixed(copier.bandwidth() / 1000, 0), " GB/s"));
  print_line(csv ? "problem,ours_us,direct_us,floor_us,speedup,ours_gpu_us,direct_gpu_us,engine"
                 : "   ours_us  direct_us   floor_us    speedup   ours_gpu direct_gpu  problem");

  Progress progress(list.size());
  std::map<std::string, Row> rows;
  double log_speedups = 0;
  int compared = 0;
  int status = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    Listed& listed = list[i];
    progress.show(i, listed.text);
    listed.problem.policy.tune = tune;
    if (rows.count(listed.text) == 0) rows[listed.text] = measure(*context, listed.problem, copier);
    const Row& row = rows[listed.text];
    progress.clear();
    print_line(row_text(listed.text, row, csv));
    if (!row.failure.empty()) {
      remark(cat("WRONG ", listed.text, ": ", row.failure));
      status = 1;
    }
    if (!row.direct_failure.empty()) {
      remark(cat("the direct call is off on ", listed.text, ": ", row.direct_failure));
    }
    if (row.direct == 0) continue;
    log_speedups += std::log(row.direct / row.ours);
    ++compared;
  }
  if (compared > 0) {
    remark(cat("geometric mean: ", fixed(std::exp(log_speedups / compared), 2),
               "x the speed of direct cuDNN, over ", compared, " problems"));
  }
  return status;
}

}  // namespace dnnshim::tool

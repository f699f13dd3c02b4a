// The plan of every listed problem, on the CPU and on each stand-in, against tests/cases/plans.
// A change that is meant to move a plan rewrites those files: run with DNNSHIM_TEST_WRITE_PLANS=1.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/problem_line.h"
#include "ops/context.h"
#include "runtime/cudnn_loader.h"
#include "runtime/system.h"
#include "support/checks.h"
#include "support/libraries.h"
#include "tool/files.h"
#include "tool/problem_list.h"

namespace dnnshim::tool {
namespace {

using namespace impl;

struct Place {
  std::string name;
  std::shared_ptr<Context> context;
};

std::vector<Place> places() {
  std::vector<Place> all;
  const auto add = [&](std::string name, const char* version, std::vector<EngineKind> engines) {
    Settings settings;
    settings.engines = std::move(engines);
    const Cudnn* const cudnn = version ? &open_cudnn(test::standin_path(version)) : nullptr;
    all.push_back(
        {std::move(name), Context::open(settings, std::make_shared<HostDevice>(), cudnn)});
  };
  add("cpu", nullptr, {});
  for (const char* version : test::kStandins) add(version, version, {});
  add("10.0", "10.0", {});
  for (const char* version : test::kStandins) {
    add(cat(version, "c"), version, {EngineKind::cudnn_classic});
  }
  return all;
}

std::string plan_text(Context& context, const Problem& p) {
  try {
    const PlanPtr plan = context.prepare(p);
    const size_t bytes = plan->workspace_size();
    return summary_text(plan->step()) + (bytes > 0 ? cat(", in ", bytes) : "");
  } catch (const impl::Error& error) {
    return error.status() == Status::not_supported ? "refused" : error.what();
  }
}

// Places that have the same plan share a line.
std::string entry_of(const std::vector<Place>& all, const Problem& p) {
  std::vector<std::pair<std::string, std::string>> places_by_plan;
  for (const Place& place : all) {
    const std::string plan = plan_text(*place.context, p);
    auto same = std::find_if(places_by_plan.begin(), places_by_plan.end(),
                             [&](const auto& known) { return known.first == plan; });
    if (same == places_by_plan.end()) same = places_by_plan.insert(same, {plan, " "});
    same->second += " " + place.name;
  }
  std::string entry = problem_line(p) + "\n";
  for (const auto& [plan, names] : places_by_plan) entry += cat(names, ": ", plan, "\n");
  return entry;
}

std::string plans_of(const std::string& list) {
  const std::vector<Place> all = places();
  std::string text =
      "# Written by plans_test. 9.2c is 9.2 with the classic engine alone; \"in\" is the "
      "workspace.\n";
  std::set<std::string> seen;
  for (const Listed& listed : read_problems({cat(CASES_DIR "/", list)})) {
    // What tuning chooses depends on the clock.
    if (!listed.problem.policy.tune && seen.insert(listed.text).second)
      text += entry_of(all, listed.problem);
  }
  return text;
}

TEST(Plans, AreTheRecordedOnes) {
  // The CPU engine's plans would otherwise depend on the machine.
  if (test::ran_in_child(
          {{"DNNSHIM_ONEDNN", "0"}, {"DNNSHIM_AVX2", "0"}, {"DNNSHIM_THREADS", "2"}}))
    return;
  constexpr size_t kLongest = 1 << 24;
  const std::vector<std::string> files = system::find_files(CASES_DIR "/plans", "*.txt");
  ASSERT_FALSE(files.empty());
  for (const std::string& file : files) {
    const std::string now = plans_of(system::file_name(file));
    if (is_on(system::environment("DNNSHIM_TEST_WRITE_PLANS"))) {
      OutputFile out(file);
      out.write(now);
      out.commit();
    }
    EXPECT_EQ(InputFile(file).read(kLongest), now) << file;
  }
}

}  // namespace
}  // namespace dnnshim::tool

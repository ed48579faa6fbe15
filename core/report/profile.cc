#include "core/report/profile.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/report/escape.h"

namespace tenon::report {
namespace {

absl::StatusOr<std::vector<StepReport>> TimedSteps(const Runner& runner) {
  if (!runner.times_steps()) return InvalidError("a profile needs a Runner with time_steps");
  if (runner.step_count() == 0) return InvalidError("a profile needs a run, and there is none");
  std::vector<StepReport> steps;
  for (size_t i = 0; i < runner.step_count(); ++i) steps.push_back(runner.Report(i));
  return steps;
}

double Microseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

}  // namespace

absl::StatusOr<std::string> ProfileTable(const Runner& runner) {
  TENON_ASSIGN_OR_RETURN(std::vector<StepReport> steps, TimedSteps(runner));
  std::ranges::sort(steps, std::greater(), &StepReport::nanoseconds);
  double total = 0;
  size_t op_width = 8;
  for (const StepReport& step : steps) {
    total += Microseconds(step.nanoseconds);
    op_width = std::max(op_width, step.op.size());
  }
  const int width = static_cast<int>(std::min<size_t>(op_width, 100));
  std::string text = absl::StrFormat("%12s  %6s  %-24s  %-*s  %s\n", "microseconds", "share",
                                     "algorithm", width, "operator", "node");
  for (const StepReport& step : steps) {
    const double time = Microseconds(step.nanoseconds);
    absl::StrAppendFormat(&text, "%12.1f  %5.1f%%  %-24s  %-*s  %s\n", time,
                          total > 0 ? 100 * time / total : 0, step.algorithm, width,
                          WithoutControls(step.op), WithoutControls(step.node));
  }
  return text;
}

absl::StatusOr<std::string> ProfileTrace(const Runner& runner) {
  TENON_ASSIGN_OR_RETURN(const std::vector<StepReport> steps, TimedSteps(runner));
  std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (size_t i = 0; i < steps.size(); ++i) {
    const StepReport& step = steps[i];
    absl::StrAppendFormat(&text,
                          R"(%s{"ph":"X","pid":1,"tid":1,"ts":%.3f,"dur":%.3f,"name":%s,"cat":%s,)"
                          R"("args":{"node":%s,"workspace_bytes":%d,"copied_bytes":%d}})",
                          i == 0 ? "\n" : ",\n", Microseconds(runner.StartNanoseconds(i)),
                          Microseconds(step.nanoseconds), JsonString(step.op),
                          JsonString(step.algorithm), JsonString(step.node), step.workspace_bytes,
                          step.copied_bytes);
  }
  return text + "\n]}\n";
}

}  // namespace tenon::report

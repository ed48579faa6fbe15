#include "core/report/profile.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/report/escape.h"

namespace tenon::report {
namespace {

absl::Status CheckTimed(const StepLog& log) {
  if (!log.timed()) return InvalidError("a profile needs a Runner with time_steps");
  if (log.entries().empty()) return InvalidError("a profile needs a run, and there is none");
  return absl::OkStatus();
}

double Microseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

// Such as "loop > branch > conv".
std::string PathOf(const StepLog& log, const StepReport& step) {
  std::string name = WithoutControls(step.node);
  if (step.depth == 0) return name;
  return absl::StrCat(PathOf(log, log.entries()[step.parent].report), " > ", name);
}

}  // namespace

absl::StatusOr<std::string> ProfileTable(const Runner& runner) {
  const StepLog& log = runner.log();
  TENON_RETURN_IF_ERROR(CheckTimed(log));
  std::vector<StepReport> steps;
  double total = 0;
  size_t op_width = 8;
  for (size_t i = 0; i < log.entries().size(); ++i) {
    const StepReport& step = steps.emplace_back(log.OwnReport(i));
    total += Microseconds(step.nanoseconds);
    op_width = std::max(op_width, step.op.size());
  }
  std::ranges::sort(steps, std::greater(), &StepReport::nanoseconds);
  const int width = static_cast<int>(std::min<size_t>(op_width, 100));
  std::string text = absl::StrFormat("%12s  %6s  %12s  %-24s  %-*s  %s\n", "microseconds", "share",
                                     "copied bytes", "algorithm", width, "operator", "node");
  for (const StepReport& step : steps) {
    const double time = Microseconds(step.nanoseconds);
    absl::StrAppendFormat(&text, "%12.1f  %5.1f%%  %12d  %-24s  %-*s  %s%s\n", time,
                          total > 0 ? 100 * time / total : 0, step.copied_bytes, step.algorithm,
                          width, WithoutControls(step.op), PathOf(log, step),
                          step.calls == 1 ? "" : absl::StrCat(" (", step.calls, " calls)"));
  }
  return text;
}

absl::StatusOr<std::string> ProfileTrace(const Runner& runner) {
  const StepLog& log = runner.log();
  TENON_RETURN_IF_ERROR(CheckTimed(log));
  std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)";
  // An inner step's calls are one event, so those lie end to end within the step that holds them.
  std::vector<uint64_t> next_inner_start;
  for (const StepLog::Entry& entry : log.entries()) {
    const StepReport& step = entry.report;
    uint64_t start = std::chrono::nanoseconds(entry.start - log.entries()[0].start).count();
    if (step.depth != 0) {
      start = next_inner_start[step.parent];
      next_inner_start[step.parent] += step.nanoseconds;
    }
    absl::StrAppendFormat(
        &text,
        R"(%s{"ph":"X","pid":1,"tid":1,"ts":%.3f,"dur":%.3f,"name":%s,"cat":%s,)"
        R"("args":{"node":%s,"workspace_bytes":%d,"copied_bytes":%d,"depth":%d,"calls":%d}})",
        next_inner_start.empty() ? "\n" : ",\n", Microseconds(start),
        Microseconds(step.nanoseconds), JsonString(step.op), JsonString(step.algorithm),
        JsonString(step.node), step.workspace_bytes, step.copied_bytes, step.depth, step.calls);
    next_inner_start.push_back(start);
  }
  return text + "\n]}\n";
}

}  // namespace tenon::report

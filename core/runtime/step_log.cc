#include "core/runtime/step_log.h"

#include <algorithm>

namespace tenon {

StepLog::StepLog(bool timed, size_t steps) : timed_(timed) {
  entries_.reserve(steps);
  outermost_.reserve(steps);
}

void StepLog::Clear() {
  entries_.clear();
  outermost_.clear();
  open_ = kNone;
}

size_t StepLog::Begin(size_t& latest, const StepReport& report) {
  if (latest >= entries_.size() || entries_[latest].step != &latest) latest = kNone;
  size_t index = latest;
  while (index != kNone && entries_[index].report.algorithm != report.algorithm) {
    index = entries_[index].other_algorithm;
  }
  if (index == kNone) {
    index = entries_.size();
    const Clock::time_point start = timed_ ? Clock::now() : Clock::time_point();
    entries_.push_back({report, 0, start, &latest, latest});
    entries_[index].report.copied_bytes = 0;  // Known only after the call.
    latest = index;
    if (open_ == kNone) {
      outermost_.push_back(index);
    } else {
      entries_[index].report.parent = open_;
      entries_[index].report.depth = entries_[open_].report.depth + 1;
    }
  } else {
    StepReport& logged = entries_[index].report;
    ++logged.calls;
    logged.workspace_bytes = std::max(logged.workspace_bytes, report.workspace_bytes);
  }
  return open_ = index;
}

void StepLog::End(size_t entry, size_t copied_bytes, uint64_t nanoseconds) {
  StepReport& report = entries_[entry].report;
  report.copied_bytes += copied_bytes;
  report.nanoseconds += nanoseconds;
  open_ = report.depth == 0 ? kNone : report.parent;
  if (open_ != kNone) entries_[open_].inner_nanoseconds += nanoseconds;
}

StepReport StepLog::OwnReport(size_t entry) const {
  StepReport report = entries_[entry].report;
  // A step that failed has no time, though some inside it do.
  report.nanoseconds -= std::min(report.nanoseconds, entries_[entry].inner_nanoseconds);
  return report;
}

}  // namespace tenon

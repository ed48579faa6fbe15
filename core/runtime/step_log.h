// What a run did, step by step, within subgraphs too. A step that ran in several trips of a loop
// has one entry for each algorithm that it used, so the log does not grow with the trips.
#ifndef TENON_CORE_RUNTIME_STEP_LOG_H_
#define TENON_CORE_RUNTIME_STEP_LOG_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/select/step_report.h"

namespace tenon {

class StepLog {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr size_t kNone = SIZE_MAX;

  struct Entry {
    StepReport report;  // Its time includes that of the steps inside it.
    uint64_t inner_nanoseconds = 0;
    Clock::time_point start;  // Of its first call.
    const void* step = nullptr;
    size_t other_algorithm = kNone;  // The same step's entry before this one.
  };

  // Reserves room for that many entries, so that a run need not allocate.
  StepLog(bool timed, size_t steps);

  bool timed() const { return timed_; }
  void Clear();

  // Calls nest. `latest` is the step's own note of where its entries are, and also identifies it.
  // Returns the entry.
  size_t Begin(size_t& latest, const StepReport& report);
  void End(size_t entry, size_t copied_bytes, uint64_t nanoseconds);

  // In the order of their first calls, so each comes after the step that holds it.
  const std::vector<Entry>& entries() const { return entries_; }
  // The entries of the steps outside all subgraphs.
  const std::vector<size_t>& outermost() const { return outermost_; }

  // With the time of that step alone.
  StepReport OwnReport(size_t entry) const;

 private:
  bool timed_;
  std::vector<Entry> entries_;
  std::vector<size_t> outermost_;
  size_t open_ = kNone;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STEP_LOG_H_

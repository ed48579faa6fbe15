// Shows each step's results, within subgraphs too, to code that knows nothing of plans.
#ifndef TENON_CORE_REPORT_OUTPUT_OBSERVER_H_
#define TENON_CORE_REPORT_OUTPUT_OBSERVER_H_

#include <span>

#include "core/runtime/runner.h"

namespace tenon::report {

class OutputObserver : public StepObserver {
 public:
  // The outputs are the step's named tensors. They are dense, and last for the call.
  using See = absl::FunctionRef<absl::Status(const StepReport&, std::span<const NamedView>)>;

  explicit OutputObserver(See see) : see_(see) {}

 private:
  absl::Status Produced(const PlannedStep& step, const Frame& frame) override;

  See see_;
};

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_OUTPUT_OBSERVER_H_

// Compares one algorithm with naive on one case. A mismatch is a result; an error means that the
// case itself is wrong, or that the algorithm does not apply to it.
#ifndef TENON_CORE_CHECK_CHECKER_H_
#define TENON_CORE_CHECK_CHECKER_H_

#include <utility>

#include "core/check/check_case.h"
#include "core/check/compare.h"
#include "core/check/stability.h"

namespace tenon {

// A failure names the operator, the algorithm, the layouts and the seed.
struct CheckReport : Comparison {
  const Algorithm* algorithm = nullptr;
};

class Checker {
 public:
  explicit Checker(ContextPtr context) : context_(std::move(context)) {}

  absl::StatusOr<CheckReport> Check(const CheckCase& spec);

 private:
  absl::StatusOr<CheckReport> CheckUnnamed(const CheckCase& spec);
  absl::StatusOr<std::string> CheckOtherShapes(const FirstRun& first) const;

  ContextPtr context_;
  ThreadPool stability_pool_{kMostStabilityThreads};
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_CHECKER_H_

// Holds an algorithm to the bits that its attributes promise: across runs, thread counts and
// batches. Where it promises none, each further run must still be within the limits.
#ifndef TENON_CORE_CHECK_STABILITY_H_
#define TENON_CORE_CHECK_STABILITY_H_

#include <string>
#include <vector>

#include "core/check/reference.h"

namespace tenon {

// A run that passed.
struct FirstRun {
  const CheckCase& spec;
  const CaseOperands& operands;
  const Reference& reference;
  Trial& trial;
  const std::vector<Tensor>& outputs;
};

inline constexpr int kMostStabilityThreads = 7;

// Returns the failure, or "". The pool is not the context's, which may be capped below 7 threads.
absl::StatusOr<std::string> FindInstability(const FirstRun& first, ThreadPool& pool);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_STABILITY_H_

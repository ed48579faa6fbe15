// The master copy of a case's tensors. No kernel sees it: each run gets copies.
#ifndef TENON_CORE_CHECK_OPERANDS_H_
#define TENON_CORE_CHECK_OPERANDS_H_

#include <vector>

#include "core/check/check_case.h"
#include "core/ops/schema/problem.h"

namespace tenon {

struct CaseOperands {
  // Each input has a random stream of its own, so its values do not depend on the others' shapes.
  static absl::StatusOr<CaseOperands> Generate(const CheckCase& spec,
                                               const AllocatorPtr& allocator);

  absl::StatusOr<Problem> Resolve(const Operator& op) const;

  std::vector<Tensor> inputs;   // In the layouts to run on.
  std::vector<Layout> outputs;  // Not present() where the algorithm chooses.
  // What output 0 starts as, for an operator that updates it and has no destination input.
  Tensor initial_output;
};

// The length of axis 0 in the batched inputs, or 0 if there are none.
int64_t BatchSize(const CheckCase& spec);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_OPERANDS_H_

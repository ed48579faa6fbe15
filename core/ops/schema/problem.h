// An operator applied to inputs of known layouts: what validation produces and algorithms consume.
#ifndef TENON_CORE_OPS_SCHEMA_PROBLEM_H_
#define TENON_CORE_OPS_SCHEMA_PROBLEM_H_

#include <any>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/schema/operator.h"
#include "core/tensor/view.h"

namespace tenon {

struct Problem {
  // Validates the inputs and works out `output_count` outputs. Reuses this object's memory.
  absl::Status Resolve(const Operator& resolved_op, std::span<const View> given_inputs,
                       size_t output_count);

  // As assignment, but it reuses this object's memory, which std::any does not.
  void CopyFrom(const Problem& other);

  // The family's struct of resolved numbers, such as ConvParams.
  template <typename Params>
  const Params& params() const {
    return *std::any_cast<Params>(&resolved);
  }

  // For `infer`. Both ignore an optional output that was not asked for.
  void SetOutput(size_t index, DType dtype, const Dims& shape);
  // In the stride order of `model`, if that has the same rank.
  void SetOutputLike(size_t index, DType dtype, const Dims& shape, const Layout& model);

  const Operator* op = nullptr;
  // At least one for each of the definition's inputs; those left out are not present(). Only
  // `infer` may read data here, and only that of kShaping inputs.
  std::vector<View> inputs;
  // The strides are a preference until an algorithm has arranged them.
  std::vector<Layout> outputs;
  std::any resolved;
  void (*copy_resolved)(const Problem& from, Problem& to) = nullptr;  // Set with it.
  // Set by `infer` when the kernel reads output 0 or leaves part of it as it was. The output then
  // starts as the kDestination input or, without one, as whatever the caller's buffer holds.
  bool updates_output = false;
  // Set before Resolve if the inputs hold symbols. Only the outputs' dtypes and shapes then count.
  bool symbolic = false;
};

// The position of the kDestination input, if the definition has one.
std::optional<size_t> DestinationInput(const OpDef& def);

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_PROBLEM_H_

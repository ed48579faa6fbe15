// Checks and small steps that the families' `infer` functions share.
#ifndef TENON_CORE_OPS_SCHEMA_VALIDATION_H_
#define TENON_CORE_OPS_SCHEMA_VALIDATION_H_

#include <any>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "core/ops/schema/problem.h"

namespace tenon {

// Stores the kernels' parameters, in the memory of the last ones if they had the same type.
template <typename Params>
void SetParams(Problem& problem, Params params) {
  if (auto* held = std::any_cast<Params>(&problem.resolved)) {
    *held = std::move(params);
  } else {
    problem.resolved = std::move(params);
    problem.copy_resolved = [](const Problem& from, Problem& to) {
      SetParams(to, from.params<Params>());
    };
  }
}

// A negative axis counts from the end.
absl::StatusOr<int> NormalizeAxis(int64_t axis, int rank);
// Keeps their order, and refuses an axis that is named twice.
absl::StatusOr<Dims> NormalizeAxes(const Dims& axes, int rank);
// For axes whose order means nothing, so that one may be named twice. They come back ascending.
absl::StatusOr<Dims> NormalizeAxisSet(std::span<const int64_t> axes, int rank);

// The values of a kShaping input that has a number for each of some axes. Empty if it is absent.
absl::StatusOr<Dims> ReadDims(const Problem& problem, size_t input);

// These name the input in their errors, and pass one that is absent.
absl::Status CheckRank(const Problem& problem, size_t input, int rank);
absl::Status CheckMinRank(const Problem& problem, size_t input, int rank);
absl::Status CheckInputShape(const Problem& problem, size_t input, const Dims& shape);
absl::Status CheckBroadcastsTo(const Problem& problem, size_t input, const Dims& shape);
absl::Status CheckOneElement(const Problem& problem, size_t input);

// Refuses a dtype attribute that is set to anything but a float type.
absl::Status CheckFloatTypeAttribute(const Operator& op, std::string_view name);

// Whether its axes run from outermost to innermost, with or without gaps.
bool IsInRowMajorOrder(const Layout& layout);

// Sets output 0 to the inputs' broadcast shape, in the stride order of a full-size input. One that
// is not row-major is preferred, so that a channels-last tensor stays so.
absl::Status SetBroadcastOutput(Problem& problem, DType dtype);

// Sets output 0 to the dtype, shape and stride order of input 0.
void SetOutputLikeInput(Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_VALIDATION_H_

#include "core/ops/schema/validation.h"

#include <algorithm>
#include <vector>

#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

template <typename... Parts>
absl::Status Expect(bool holds, const Problem& problem, size_t input, const Parts&... expected) {
  if (holds || !problem.inputs[input].present()) return absl::OkStatus();
  return InvalidError("input '", problem.op->def().input(input).name, "' must ", expected...,
                      ", got shape ", problem.inputs[input].shape);
}

}  // namespace

absl::StatusOr<int> NormalizeAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    return InvalidError("axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

absl::StatusOr<Dims> NormalizeAxes(const Dims& axes, int rank) {
  Dims normalized;
  for (const int64_t given : axes) {
    TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(given, rank));
    if (normalized.contains(axis)) return InvalidError(axes, " names axis ", axis, " twice");
    normalized.push_back(axis);
  }
  return normalized;
}

absl::StatusOr<Dims> NormalizeAxisSet(std::span<const int64_t> axes, int rank) {
  Dims set;
  for (const int64_t given : axes) {
    TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(given, rank));
    if (!set.contains(axis)) set.push_back(axis);
  }
  std::ranges::sort(set);
  return set;
}

absl::StatusOr<Dims> ReadDims(const Problem& problem, size_t input) {
  const View& view = problem.inputs[input];
  TENON_RETURN_IF_ERROR(Expect(view.rank() <= 1, problem, input, "have rank 1"));
  if (view.count() > kMaxRank) {
    return LimitError("input '", problem.op->def().input(input).name, "' has ", view.count(),
                      " values, above the rank limit of ", kMaxRank);
  }
  const std::vector<int64_t> values = ToIntegers(view);
  return Dims(values);
}

absl::Status CheckRank(const Problem& problem, size_t input, int rank) {
  return Expect(problem.inputs[input].rank() == rank, problem, input, "have rank ", rank);
}

absl::Status CheckMinRank(const Problem& problem, size_t input, int rank) {
  return Expect(problem.inputs[input].rank() >= rank, problem, input, "have rank ", rank,
                " or more");
}

absl::Status CheckInputShape(const Problem& problem, size_t input, const Dims& shape) {
  return Expect(problem.inputs[input].shape == shape, problem, input, "have shape ", shape);
}

absl::Status CheckBroadcastsTo(const Problem& problem, size_t input, const Dims& shape) {
  return Expect(BroadcastsTo(problem.inputs[input].shape, shape), problem, input, "broadcast to ",
                shape);
}

absl::Status CheckOneElement(const Problem& problem, size_t input) {
  return Expect(problem.inputs[input].count() == 1, problem, input, "have one element");
}

absl::Status CheckFloatTypeAttribute(const Operator& op, std::string_view name) {
  if (!op.Has(name) || kFloats.contains(op.Type(name))) return absl::OkStatus();
  return InvalidError("'", name, "' must be one of ", kFloats.ToString(), ", got ", op.Type(name));
}

bool IsInRowMajorOrder(const Layout& layout) {
  return layout.StrideOrder() == AllAxes(layout.rank());
}

absl::Status SetBroadcastOutput(Problem& problem, DType dtype) {
  Dims shape;
  for (const View& input : problem.inputs) {
    TENON_ASSIGN_OR_RETURN(shape, Broadcast(problem, shape, input.shape));
  }
  for (const View& input : problem.inputs) {
    if (input.shape == shape && !IsInRowMajorOrder(input)) {
      problem.SetOutputLike(0, dtype, shape, input);
      return absl::OkStatus();
    }
  }
  problem.SetOutput(0, dtype, shape);
  return absl::OkStatus();
}

void SetOutputLikeInput(Problem& problem) {
  const View& input = problem.inputs[0];
  problem.SetOutputLike(0, input.dtype, input.shape, input);
}

}  // namespace tenon

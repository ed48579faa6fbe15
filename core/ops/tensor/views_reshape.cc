#include <algorithm>

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/views.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

absl::Status SetShape(Problem& problem, const Dims& shape) {
  problem.SetOutput(0, problem.inputs[0].dtype, shape);
  return absl::OkStatus();
}

absl::Status InferIdentity(Problem& problem) {
  SetOutputLikeInput(problem);
  return absl::OkStatus();
}

absl::Status InferReshape(Problem& problem) {
  const View& data = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims asked, ReadDims(problem, 1));
  const auto refuse = [&](std::string_view reason) {
    return InvalidError("cannot reshape ", data.shape, " to ", asked, ": ", reason);
  };
  Dims shape = asked;
  int deduced = -1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (HoldsSymbol(problem, asked[axis])) {
      // It may be 0, which copies the input's length.
      const bool may_copy = !problem.op->Flag("allowzero") && axis < data.rank();
      if (may_copy && data.shape[axis] != asked[axis]) shape[axis] = kUnknown;
      continue;
    }
    if (asked[axis] < -1) return refuse("a dimension is below -1");
    if (asked[axis] == -1) {
      if (deduced >= 0) return refuse("only one dimension may be -1");
      deduced = axis;
      shape[axis] = 1;
    } else if (asked[axis] == 0 && !problem.op->Flag("allowzero")) {
      if (axis >= data.rank()) return refuse("a 0 has no dimension to copy");
      shape[axis] = data.shape[axis];
    }
  }
  if (deduced >= 0) {
    if (shape.contains(0)) return refuse("a -1 cannot be deduced beside a dimension of 0");
    shape[deduced] = QuotientOfLengths(data.shape, shape);
  }
  if (!MayBeEqual(ProductOfLengths(shape), ProductOfLengths(data.shape))) {
    return refuse("the counts of elements differ");
  }
  return SetShape(problem, shape);
}

absl::Status InferFlatten(Problem& problem) {
  const Dims& shape = problem.inputs[0].shape;
  int axis = shape.size();
  if (problem.op->Int("axis") != axis) {
    TENON_ASSIGN_OR_RETURN(axis, NormalizeAxis(problem.op->Int("axis"), shape.size()));
  }
  return SetShape(problem,
                  {ProductOfLengths(shape.slice(0, axis)), ProductOfLengths(shape.slice(axis))});
}

absl::Status InferSqueeze(Problem& problem) {
  const Dims& from = problem.inputs[0].shape;
  TENON_ASSIGN_OR_RETURN(Dims axes, ReadDims(problem, 1));
  TENON_ASSIGN_OR_RETURN(axes, NormalizeAxisSet(axes, from.size()));
  if (!problem.inputs[1].present() && HasSymbols(from))
    return UnsupportedError("a symbol may be 1");
  Dims shape;
  for (int axis = 0; axis < from.size(); ++axis) {
    const bool dropped = problem.inputs[1].present() ? axes.contains(axis) : from[axis] == 1;
    if (!dropped) {
      shape.push_back(from[axis]);
    } else if (!MayBeEqual(from[axis], 1)) {
      return InvalidError("axis ", axis, " of shape ", from, " must have length 1");
    }
  }
  return SetShape(problem, shape);
}

absl::Status InferUnsqueeze(Problem& problem) {
  Dims shape = problem.inputs[0].shape;
  TENON_ASSIGN_OR_RETURN(Dims axes, ReadDims(problem, 1));
  const int rank = shape.size() + axes.size();
  TENON_RETURN_IF_ERROR(CheckShape(Dims::Filled(rank, 1)));
  TENON_ASSIGN_OR_RETURN(axes, NormalizeAxes(axes, rank));
  std::ranges::sort(axes);
  for (const int64_t axis : axes) shape.insert(static_cast<int>(axis), 1);
  return SetShape(problem, shape);
}

absl::Status InferExpand(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(Dims shape, ReadDims(problem, 1));
  TENON_ASSIGN_OR_RETURN(shape, Broadcast(problem, problem.inputs[0].shape, shape));
  return SetShape(problem, shape);
}

struct TransposeParams {
  Dims axes;
};

absl::Status InferTranspose(Problem& problem) {
  const View& data = problem.inputs[0];
  Dims axes = AllAxes(data.rank());
  std::ranges::reverse(axes);
  if (problem.op->Has("perm")) {
    const Dims perm(problem.op->Ints("perm"));
    if (!std::ranges::is_permutation(perm, axes)) {
      return InvalidError("'perm' must be an order of the ", data.rank(), " axes, got ", perm);
    }
    axes = perm;
  }
  SetParams(problem, TransposeParams{axes});
  return SetShape(problem, data.Permuted(axes).shape);
}

std::optional<Alias> Reshaped(const Problem& problem, size_t /*output*/) {
  const std::optional<Layout> layout = problem.inputs[0].Reshaped(problem.outputs[0].shape);
  return layout ? std::optional(Alias{*layout}) : std::nullopt;
}

std::optional<Alias> Expanded(const Problem& problem, size_t /*output*/) {
  return Alias{problem.inputs[0].BroadcastTo(problem.outputs[0].shape)};
}

std::optional<Alias> Transposed(const Problem& problem, size_t /*output*/) {
  return Alias{problem.inputs[0].Permuted(problem.params<TransposeParams>().axes)};
}

// clang-format off
constexpr OpDef kReshapeOps[] = {
    {"Expand", "Broadcasts against a shape.", {{"input"}, {"shape", {DType::kI64}, kShaping}},
     {{"output"}}, {}, InferExpand, Expanded, kExact},
    {"Flatten", "Reshapes to a matrix whose columns start at `axis`.", {{"input", kAllDTypes}},
     {{"output", kAllDTypes}}, {{"axis", kInt, "1"}}, InferFlatten, Reshaped, kExact},
    {"Identity", "The input itself.", {{"input", kAllDTypes}}, {{"output", kAllDTypes}}, {},
     InferIdentity, Reshaped, kExact},
    {"Reshape", "The same elements in another shape.",
     {{"data", kAllDTypes}, {"shape", {DType::kI64}, kShaping}}, {{"reshaped", kAllDTypes}},
     {{"allowzero", kInt, "0"}}, InferReshape, Reshaped, kExact},
    {"Squeeze", "Removes axes of length 1.",
     {{"data", kAllDTypes}, {"axes", {DType::kI64}, kOptional | kShaping}},
     {{"squeezed", kAllDTypes}}, {}, InferSqueeze, Reshaped, kExact},
    {"Transpose", "Reorders the axes; by default, reverses them.", {{"data", kAllDTypes}},
     {{"transposed", kAllDTypes}}, {{"perm", kInts}}, InferTranspose, Transposed, kExact},
    {"Unsqueeze", "Inserts axes of length 1.",
     {{"data", kAllDTypes}, {"axes", {DType::kI64}, kShaping}}, {{"expanded", kAllDTypes}}, {},
     InferUnsqueeze, Reshaped, kExact},
};
// clang-format on

}  // namespace

std::span<const OpDef> ReshapeOps() {
  static constexpr auto kAll = WithTraits(kReshapeOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon

#include "core/ops/tensor/movement.h"

#include <algorithm>
#include <vector>

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kString;

absl::StatusOr<int> ResolveAxis(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int axis,
                         NormalizeAxis(problem.op->Int("axis"), problem.inputs[0].rank()));
  SetParams(problem, AxisParams{axis});
  return axis;
}

// The other lengths of a Concat's output. An input whose length on `axis` is a symbol may be empty,
// and then has no say.
Dims SureLengths(std::span<const View> inputs, int axis) {
  Dims shape = inputs[0].shape;
  for (const View& input : inputs) {
    if (input.rank() != shape.size()) continue;
    if (input.shape[axis] > 0) return input.shape;
    for (int i = 0; i < shape.size(); ++i) {
      if (shape[i] != input.shape[i]) shape[i] = kUnknown;
    }
  }
  return shape;
}

absl::Status InferConcat(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(problem));
  // Exporters start a list that grows with an empty tensor of any shape.
  const auto adds_nothing = [&](const View& input) {
    return input.rank() == problem.inputs[0].rank() && input.shape[axis] == 0;
  };
  const auto adding = std::ranges::find_if_not(problem.inputs, adds_nothing);
  const View& first = adding != problem.inputs.end() ? *adding : problem.inputs[0];
  TENON_RETURN_IF_ERROR(
      CheckRank(problem, &first - problem.inputs.data(), problem.inputs[0].rank()));
  const View* model = &first;
  Dims shape = problem.symbolic ? SureLengths(problem.inputs, axis) : first.shape;
  int64_t length = 0;
  for (const View& input : problem.inputs) {
    if (adds_nothing(input)) continue;
    if (input.rank() == first.rank()) shape[axis] = input.shape[axis];
    if (!std::ranges::equal(input.shape, shape, MayBeEqual)) {
      return InvalidError("shapes ", first.shape, " and ", input.shape, " may differ only on axis ",
                          axis);
    }
    length = SumOfLengths(length, shape[axis]);
    if (IsInRowMajorOrder(*model)) model = &input;
  }
  shape[axis] = length;
  problem.SetOutputLike(0, first.dtype, shape, *model);
  return absl::OkStatus();
}

absl::Status InferPad(Problem& problem) {
  const View& data = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 2));
  TENON_ASSIGN_OR_RETURN(Dims axes, ReadDims(problem, 3));
  if (!problem.inputs[3].present()) axes = AllAxes(data.rank());
  TENON_ASSIGN_OR_RETURN(axes, NormalizeAxes(axes, data.rank()));
  // Some exporters give them as a matrix of one row.
  const int64_t count = int64_t{2} * axes.size();
  TENON_RETURN_IF_ERROR(
      CheckInputShape(problem, 1, problem.inputs[1].rank() == 2 ? Dims{1, count} : Dims{count}));
  const std::vector<int64_t> pads = ToIntegers(problem.inputs[1]);
  for (const int64_t pad : pads) {
    if (pad < -kMaxElements || pad > kMaxElements) {
      return LimitError("a pad of ", pad, " is above the limit of ", kMaxElementsText, " elements");
    }
  }
  const Dims zeros = Dims::Filled(data.rank(), 0);
  PadParams params = {problem.op->Choice<PadMode>("mode"), zeros, zeros};
  Dims shape = data.shape;
  bool keeps_nothing = data.empty();
  for (int i = 0; i < axes.size(); ++i) {
    const int64_t begin = params.begin[axes[i]] = pads[i];
    const int64_t end = params.end[axes[i]] = pads[axes.size() + i];
    if (IsSymbol(shape[axes[i]])) {
      if (begin + end != 0) shape[axes[i]] = kUnknown;
      continue;
    }
    keeps_nothing |= shape[axes[i]] + std::min<int64_t>(begin, 0) + std::min<int64_t>(end, 0) <= 0;
    shape[axes[i]] += begin + end;
  }
  TENON_RETURN_IF_ERROR(Within("the padded tensor", CheckLengths(problem, shape)));
  if (keeps_nothing && params.mode != PadMode::kConstant && !shape.contains(0)) {
    return InvalidError("mode '", problem.op->String("mode"), "' needs an element to repeat, but ",
                        "none of shape ", data.shape, " is kept");
  }
  problem.SetOutputLike(0, data.dtype, shape, data);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferTile(Problem& problem) {
  const View& input = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, {input.rank()}));
  TENON_ASSIGN_OR_RETURN(const Dims repeats, ReadDims(problem, 1));
  Dims shape = input.shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (repeats[axis] < 0) return InvalidError("repeats must not be negative, got ", repeats);
    shape[axis] = ProductOfLengths({shape[axis], repeats[axis]});
  }
  problem.SetOutputLike(0, input.dtype, shape, input);
  return absl::OkStatus();
}

absl::Status InferGather(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(problem));
  const View& data = problem.inputs[0];
  Dims shape = data.shape.slice(0, axis);
  shape.append(problem.inputs[1].shape);
  shape.append(data.shape.slice(axis + 1));
  problem.SetOutputLike(0, data.dtype, shape, data);
  return absl::OkStatus();
}

absl::Status InferGatherElements(Problem& problem) {
  problem.SetOutput(0, problem.inputs[0].dtype, problem.inputs[1].shape);
  return ResolveElementIndices(problem);
}

absl::Status InferRelayout(Problem& problem) {
  const View& src = problem.inputs[0];
  const View& dst = problem.inputs[1].present() ? problem.inputs[1] : src;
  if (dst.count() != src.count()) {
    return InvalidError("'dst' must have the ", src.count(), " elements of 'src', got shape ",
                        dst.shape);
  }
  problem.SetOutput(0, src.dtype, dst.shape);
  return absl::OkStatus();
}

// clang-format off
constexpr OpDef kMovementOps[] = {
    {"Concat", "Joins tensors along an axis.", {{"inputs", kPlainDTypes, kVariadic | kLikeFirst}},
     {{"concat_result"}}, {{"axis", kInt, kRequired}}, InferConcat, nullptr, kExact | kTakesSymbols},
    {"Gather", "Picks slices along an axis by index.", {{"data"}, {"indices", kIndices}},
     {{"output"}}, {{"axis", kInt, "0"}}, InferGather, nullptr, kExact | kTakesSymbols},
    {"GatherElements", "Picks one element along an axis for each index.",
     {{"data"}, {"indices", kIndices}}, {{"output"}}, {{"axis", kInt, "0"}}, InferGatherElements,
     nullptr, kExact},
    {"Pad", "Extends or crops each axis at both ends.",
     {{"data", kAllDTypes}, {"pads", {DType::kI64}, kShaping},
      {"constant_value", kAllDTypes, kOptional | kLikeFirst},
      {"axes", kIndices, kOptional | kShaping}},
     {{"output", kAllDTypes}}, {{"mode", kString, "constant", "constant,reflect,edge,wrap"}},
     InferPad, nullptr, kExact | kTakesSymbols},
    {"Relayout", "Copies the elements, in row-major order, into any layout of the same count.",
     {{"src"}, {"dst", kPlainDTypes, kOptional | kLikeFirst | kLayoutOnly}}, {{"output"}}, {},
     InferRelayout, nullptr, kExact | kAnyOutputShape},
    {"Tile", "Repeats a tensor along each axis.", {{"input"}, {"repeats", {DType::kI64}, kShaping}},
     {{"output"}}, {}, InferTile, nullptr, kExact | kTakesSymbols},
};
// clang-format on

}  // namespace

absl::Status ResolveElementIndices(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int gathered, ResolveAxis(problem));
  const View& data = problem.inputs[0];
  const Dims& shape = problem.inputs[1].shape;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, data.rank()));
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (axis != gathered && shape[axis] > data.shape[axis]) {
      return InvalidError("indices ", shape, " are longer than data ", data.shape, " on axis ",
                          axis);
    }
  }
  return absl::OkStatus();
}

std::span<const OpDef> MovementOps() { return kMovementOps; }

}  // namespace tenon

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/views.h"

namespace tenon {
namespace {

using AttributeType::kInt;

// For every axis of the data.
struct SliceParams {
  Dims starts;
  Dims steps;
};

struct AxisSlice {
  int64_t start = 0;
  int64_t step = 1;
  int64_t length = 0;
};

AxisSlice SliceAxis(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (size == 0) return {};
  if (start < 0) start += size;
  if (end < 0) end += size;
  // A longer step takes one element too, and would overflow a stride.
  step = std::clamp(step, -size, size);
  const int64_t last = step > 0 ? size : size - 1;
  start = std::clamp<int64_t>(start, 0, last);
  end = std::clamp<int64_t>(end, step > 0 ? 0 : -1, last);
  const int64_t distance = step > 0 ? end - start : start - end;
  if (distance <= 0) return {};
  const int64_t length = CeilDiv(distance, std::abs(step));
  return {start, length == 1 ? 1 : step, length};
}

absl::Status InferSlice(Problem& problem) {
  const View& data = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims starts, ReadDims(problem, 1));
  TENON_ASSIGN_OR_RETURN(const Dims ends, ReadDims(problem, 2));
  TENON_ASSIGN_OR_RETURN(Dims axes, ReadDims(problem, 3));
  TENON_ASSIGN_OR_RETURN(Dims steps, ReadDims(problem, 4));
  if (!problem.inputs[3].present()) axes = AllAxes(starts.size());
  if (!problem.inputs[4].present()) steps = Dims::Filled(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size()) {
    return InvalidError("starts ", starts, ", ends ", ends, ", axes ", axes, " and steps ", steps,
                        " must have the same length");
  }
  if (steps.contains(0)) return InvalidError("a step must not be 0, got ", steps);
  TENON_ASSIGN_OR_RETURN(axes, NormalizeAxes(axes, data.rank()));

  SliceParams params = {Dims::Filled(data.rank(), 0), Dims::Filled(data.rank(), 1)};
  Dims shape = data.shape;
  for (int i = 0; i < axes.size(); ++i) {
    if (problem.symbolic && HasSymbols(Dims{shape[axes[i]], starts[i], ends[i], steps[i]})) {
      // Bounds are clamped, so only a slice of everything is sure of its length.
      if (starts[i] != 0 || ends[i] < kMaxElements || steps[i] != 1) shape[axes[i]] = kUnknown;
      continue;
    }
    const AxisSlice slice = SliceAxis(shape[axes[i]], starts[i], ends[i], steps[i]);
    params.starts[axes[i]] = slice.start;
    params.steps[axes[i]] = slice.step;
    shape[axes[i]] = slice.length;
  }
  problem.SetOutputLike(0, data.dtype, shape, data);
  SetParams(problem, params);
  return absl::OkStatus();
}

std::optional<Alias> Sliced(const Problem& problem, size_t /*output*/) {
  const auto& params = problem.params<SliceParams>();
  const Layout& data = problem.inputs[0];
  if (problem.outputs[0].empty()) return Alias{problem.outputs[0]};
  Alias alias = {{data.dtype, problem.outputs[0].shape, data.strides},
                 data.OffsetOf(params.starts)};
  for (int axis = 0; axis < data.rank(); ++axis) alias.layout.strides[axis] *= params.steps[axis];
  return alias;
}

struct SplitParams {
  int axis = 0;
  std::vector<int64_t> starts;  // For each output.
};

absl::StatusOr<std::vector<int64_t>> SplitLengths(const Problem& problem, int64_t total) {
  const Operator& op = *problem.op;
  const auto parts = std::ssize(problem.outputs);
  // Exporters write an empty list for none.
  if (problem.inputs[1].present() && !problem.inputs[1].empty()) {
    if (op.Has("num_outputs")) return InvalidError("give 'split' or 'num_outputs', not both");
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, {parts}));
    return ToIntegers(problem.inputs[1]);
  }
  if (op.Has("num_outputs") && op.Int("num_outputs") != parts) {
    return InvalidError("expected ", op.Int("num_outputs"), " outputs (num_outputs), got ", parts);
  }
  std::vector<int64_t> lengths(parts, CeilDiv<int64_t>(total, parts));
  // Only `num_outputs` allows a shorter last part.
  if (op.Has("num_outputs")) lengths.back() = total - lengths[0] * (parts - 1);
  return lengths;
}

absl::Status InferSplit(Problem& problem) {
  const View& data = problem.inputs[0];
  SplitParams params;
  TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(problem.op->Int("axis"), data.rank()));
  const int64_t total = data.shape[params.axis];
  TENON_ASSIGN_OR_RETURN(const std::vector<int64_t> lengths, SplitLengths(problem, total));
  Dims shape = data.shape;
  int64_t start = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    params.starts.push_back(start);
    start = SaturatingAdd(start, lengths[i]);
    shape[params.axis] = lengths[i];
    problem.SetOutputLike(i, data.dtype, shape, data);
  }
  if (start != total || std::ranges::min(lengths) < 0) {
    return InvalidError("cannot split a length of ", total, " into ", absl::StrJoin(lengths, ", "));
  }
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

std::optional<Alias> SplitPart(const Problem& problem, size_t output) {
  const auto& params = problem.params<SplitParams>();
  const Layout& data = problem.inputs[0];
  if (problem.outputs[output].empty()) return Alias{problem.outputs[output]};
  return Alias{{data.dtype, problem.outputs[output].shape, data.strides},
               params.starts[output] * data.strides[params.axis]};
}

constexpr OpDef kSliceOps[] = {
    {.name = "Slice",
     .summary = "Evenly spaced elements between two bounds, along any axes.",
     .inputs = {{"data"},
                {"starts", kIndices, kShaping},
                {"ends", kIndices, kShaping},
                {"axes", kIndices, kOptional | kShaping},
                {"steps", kIndices, kOptional | kShaping}},
     .outputs = {{"output"}},
     .infer = InferSlice,
     .alias = Sliced,
     .traits = kExact},
    {.name = "Split",
     .summary = "Cuts along an axis into parts.",
     .inputs = {{"input"}, {"split", {DType::kI64}, kOptional | kShaping}},
     .outputs = {{"outputs", kPlainDTypes, kVariadic}},
     .attributes = {{"axis", kInt, "0"}, {"num_outputs", kInt}},
     .infer = InferSplit,
     .alias = SplitPart,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> SliceOps() {
  static constexpr auto kAll = WithTraits(kSliceOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon

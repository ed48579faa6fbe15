#include "core/ops/tensor/shape.h"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/tensor/element.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kInt;
using AttributeType::kTensor;

absl::Status InferShape(Problem& problem) {
  const Operator& op = *problem.op;
  const Dims& shape = problem.inputs[0].shape;
  const auto bound = [rank = shape.size()](int64_t axis) {
    return static_cast<int>(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const int start = bound(op.Int("start"));
  const int end = std::max(start, op.Has("end") ? bound(op.Int("end")) : shape.size());
  problem.SetOutput(0, DType::kI64, {end - start});
  SetParams(problem, ShapeParams{shape.slice(start, end)});
  return absl::OkStatus();
}

absl::Status InferSize(Problem& problem) {
  problem.SetOutput(0, DType::kI64, {});
  SetParams(problem, ShapeParams{{ProductOfLengths(problem.inputs[0].shape)}});
  return absl::OkStatus();
}

absl::Status InferConstantOfShape(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const Dims shape, ReadDims(problem, 0));
  const View value = problem.op->TensorView("value");
  if (value.present() && value.count() != 1) {
    return InvalidError("attribute 'value' must have one element, got shape ", value.shape);
  }
  problem.SetOutput(0, value.present() ? value.dtype : DType::kF32, shape);
  return absl::OkStatus();
}

int64_t IntegerRangeLength(int64_t start, int64_t limit, int64_t delta) {
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  // Unsigned, since a distance may not fit in 63 bits.
  const uint64_t difference = static_cast<uint64_t>(limit) - static_cast<uint64_t>(start);
  const auto step = static_cast<uint64_t>(delta);
  const uint64_t length = delta > 0 ? CeilDiv(difference, step) : CeilDiv(-difference, -step);
  return static_cast<int64_t>(std::min<uint64_t>(length, INT64_MAX));
}

absl::Status InferRange(Problem& problem) {
  for (size_t input = 0; input < 3; ++input) TENON_RETURN_IF_ERROR(CheckOneElement(problem, input));
  const DType dtype = problem.inputs[0].dtype;
  const auto real = [&](size_t input) { return ToDoubles(problem.inputs[input])[0]; };
  const auto whole = [&](size_t input) { return ToIntegers(problem.inputs[input])[0]; };
  if (problem.symbolic && HasSymbols(Dims{whole(0), whole(1), whole(2)})) {
    problem.SetOutput(0, dtype, {whole(0) == 0 && whole(2) == 1 ? whole(1) : kUnknown});
    return absl::OkStatus();
  }
  if (real(2) == 0) return InvalidError("input 'delta' must not be 0");
  const double steps = std::ceil((real(1) - real(0)) / real(2));
  if (std::isnan(steps)) {
    return InvalidError("a range from ", real(0), " to ", real(1), " by ", real(2),
                        " has no length");
  }
  const int64_t length = kFloats.contains(dtype) ? ConvertElement<int64_t>(std::max(steps, 0.0))
                                                 : IntegerRangeLength(whole(0), whole(1), whole(2));
  problem.SetOutput(0, dtype, {length});
  return absl::OkStatus();
}

absl::Status InferNonZero(Problem& problem) {
  problem.SetOutput(0, DType::kI64,
                    {problem.inputs[0].rank(), ProductOfLengths(problem.inputs[0].shape)});
  return absl::OkStatus();
}

constexpr DTypeSet kRangeDTypes = kFloats | kIndices | DTypeSet{DType::kI16};

// clang-format off
constexpr OpDef kShapeOps[] = {
    {"ConstantOfShape", "A tensor filled with one value; by default, an f32 zero.",
     {{"input", {DType::kI64}, kShaping}}, {{"output", kAllDTypes}}, {{"value", kTensor}},
     InferConstantOfShape, nullptr, kExact},
    {"NonZero", "The index of each element that is not zero, one in each column.", {{"X"}}, {{"Y"}},
     {}, InferNonZero, nullptr, kDataDependentShape},
    {"Range", "start, start + delta, and so on, up to but without limit.",
     {{"start", kRangeDTypes, kShaping}, {"limit", kRangeDTypes, kShaping | kLikeFirst},
      {"delta", kRangeDTypes, kShaping | kLikeFirst}},
     {{"output"}}, {{"stash_type", kDType, "f32"}}, InferRange},
    {"Shape", "The dimensions from `start` to `end`.", {{"data", kAllDTypes, kLayoutOnly}},
     {{"shape"}}, {{"end", kInt}, {"start", kInt, "0"}}, InferShape},
    {"Size", "The count of elements.", {{"data", kAllDTypes, kLayoutOnly}}, {{"size"}}, {},
     InferSize},
};
// clang-format on

}  // namespace

std::span<const OpDef> ShapeOps() {
  static constexpr auto kAll = WithTraits(kShapeOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon

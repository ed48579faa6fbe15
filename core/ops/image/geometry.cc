#include "core/ops/image/geometry.h"

#include <cstdint>
#include <limits>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

absl::Status InferFitTransform(Problem& problem) {
  const Dims& from = problem.inputs[0].shape;
  const Dims& to = problem.inputs[1].shape;
  if (from.size() != 3 || from[2] != 2 || to.size() != 3 || to.slice(1) != from.slice(1) ||
      (from[0] != to[0] && from[0] != 1 && to[0] != 1)) {
    return InvalidError(
        "inputs 'from' and 'to' must both be (N, points, 2), where either N may be ", "1, got ",
        from, " and ", to);
  }
  const auto kind = problem.op->Choice<TransformKind>("kind");
  if (const int least = 2 + static_cast<int>(kind); from[1] < least) {
    return InvalidError("the kind ", problem.op->String("kind"), " needs at least ", least,
                        " pairs of points, got ", from[1]);
  }
  const int64_t count = from[0] == 1 ? to[0] : from[0];
  problem.SetOutput(0, DType::kF32, {count, kind == TransformKind::kPerspective ? 3 : 2, 3});
  return absl::OkStatus();
}

absl::StatusOr<int64_t> CountSets(const Problem& problem) {
  const Dims& points = problem.inputs[0].shape;
  if (points.size() != 2 || points[1] != 2)
    return InvalidError("input 'points' must be (N, 2), got ", points);
  if (points[0] > std::numeric_limits<int32_t>::max())
    return LimitError("expected fewer than 2^31 points, got ", points[0]);
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 1));
  return problem.inputs[1].present() ? problem.inputs[1].shape[0] : 1;
}

absl::Status InferConvexHull(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int64_t sets, CountSets(problem));
  problem.SetOutput(0, DType::kF32, problem.inputs[0].shape);
  problem.SetOutput(1, DType::kI32, {sets});
  return absl::OkStatus();
}

absl::Status InferMinAreaRect(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int64_t sets, CountSets(problem));
  problem.SetOutput(0, DType::kF32, {sets, 5});
  return absl::OkStatus();
}

constexpr std::initializer_list<OperandSpec> kPointSets = {{"points", {DType::kF32}},
                                                           {"lengths", kIndices, kOptional}};

constexpr OpDef kGeometryOps[] = {
    {.name = "ConvexHull",
     .summary = "The corners of the least convex polygon around each set of points.",
     .inputs = kPointSets,
     .outputs = {{"corners"}, {"corner_counts", kPlainDTypes, kOptional}},
     .infer = InferConvexHull,
     .traits = kExact | kDataDependentShape},
    {.name = "FitTransform",
     .summary = "The matrix that takes points closest to their partners, by least squares.",
     .inputs = {{"from", {DType::kF32}}, {"to", {DType::kF32}}},
     .outputs = {{"matrices"}},
     .attributes = {{"kind", AttributeType::kString, kRequired, "similarity,affine,perspective"}},
     .infer = InferFitTransform},
    {.name = "MinAreaRect",
     .summary = "The least rotated rectangle around each set of points.",
     .inputs = kPointSets,
     .outputs = {{"rectangles"}},
     .infer = InferMinAreaRect},
};

}  // namespace

std::span<const OpDef> GeometryOps() { return kGeometryOps; }

}  // namespace tenon

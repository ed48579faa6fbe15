#include "core/ops/image/grid_sample.h"

#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

// In the order of the attribute's choices.
enum class Padding { kZeros, kBorder, kReflection };

constexpr float kZero[] = {0};

Border BorderOf(Padding padding, bool align_corners) {
  if (padding == Padding::kZeros) return Border::kConstant;
  if (padding == Padding::kBorder) return Border::kReplicate;
  return align_corners ? Border::kReflect101 : Border::kReflect;
}

absl::Status InferGridSample(Problem& problem) {
  const View& x = problem.inputs[0];
  const View& grid = problem.inputs[1];
  if (x.rank() < 3) return InvalidError("input 'X' must be (N, C, D1, ...), got ", x.shape);
  const int axes = x.rank() - 2;
  if (grid.rank() != x.rank() || grid.shape[0] != x.shape[0] || grid.shape.back() != axes) {
    return InvalidError("for 'X' of ", x.shape, ", input 'grid' must have rank ", x.rank(),
                        ", begin with ", x.shape[0], " and end with ", axes, ", got ", grid.shape);
  }
  Dims shape = x.shape.slice(0, 2);
  shape.append(grid.shape.slice(1, axes + 1));
  TENON_RETURN_IF_ERROR(CheckHasPixels(x.shape, shape));

  const Operator& op = *problem.op;
  const bool align_corners = op.Flag("align_corners");
  const GridSampleParams params = {
      .sampling = {.interpolation = op.Choice<Interpolation>("mode"),
                   .border = BorderOf(op.Choice<Padding>("padding_mode"), align_corners),
                   .format = ImageFormat::kNchw,
                   .border_values = kZero},
      .align_corners = align_corners};
  SetParams(problem, params);
  problem.SetOutputLike(0, x.dtype, shape, x);
  return absl::OkStatus();
}

absl::Status InferAffineGrid(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(Dims shape, ReadDims(problem, 1));
  if (shape.size() != 4 && shape.size() != 5)
    return InvalidError("input 'size' must have 4 or 5 values, got ", shape);
  const int64_t axes = shape.size() - 2;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 0, {shape[0], axes, axes + 1}));
  shape.erase(1);
  shape.push_back(axes);
  problem.SetOutput(0, problem.inputs[0].dtype, shape);
  return absl::OkStatus();
}

constexpr OpDef kGridSampleOps[] = {
    {.name = "AffineGrid",
     .summary = "The grid that makes GridSample apply an affine transform.",
     .inputs = {{"theta", kFloats}, {"size", {DType::kI64}, kShaping}},
     .outputs = {{"grid"}},
     .attributes = {{"align_corners", AttributeType::kInt, "0"}},
     .infer = InferAffineGrid,
     .traits = kSumsProducts},
    {.name = "GridSample",
     .summary = "Reads X at the grid's points, whose coordinates run from -1 to 1.",
     .inputs = {{"X"}, {"grid", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"align_corners", AttributeType::kInt, "0"},
                    {"mode", AttributeType::kString, "linear", "nearest,linear,cubic"},
                    {"padding_mode", AttributeType::kString, "zeros", "zeros,border,reflection"}},
     .infer = InferGridSample,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> GridSampleOps() { return kGridSampleOps; }

}  // namespace tenon

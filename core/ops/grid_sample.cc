#include "core/ops/grid_sample.h"

#include "core/ops/sampling.h"
#include "core/ops/validation.h"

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

constexpr OpDef kOps[] = {{
    .name = "GridSample",
    .summary = "Reads X at the grid's points, whose coordinates run from -1 to 1.",
    .inputs = {{"X"}, {"grid", kFloats}},
    .outputs = {{"Y"}},
    .attributes = {{"align_corners", AttributeType::kInt, "0"},
                   {"mode", AttributeType::kString, "linear", "nearest,linear,cubic"},
                   {"padding_mode", AttributeType::kString, "zeros", "zeros,border,reflection"}},
    .infer = InferGridSample,
    .traits = kSumsProducts | kNeedsFiniteInput,
}};

}  // namespace

std::span<const OpDef> GridSampleOps() { return kOps; }

}  // namespace tenon

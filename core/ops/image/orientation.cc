#include "core/ops/image/orientation.h"

#include <algorithm>
#include <utility>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

int RowAxis(const Problem& problem) { return problem.op->String("format") == "nchw" ? 2 : 1; }

std::optional<Alias> Reoriented(const Problem& problem, size_t /*output*/) {
  const auto& orientation = problem.params<Orientation>();
  const int rows = RowAxis(problem);
  Alias alias = {problem.inputs[0].layout()};
  Layout& layout = alias.layout;
  const auto reverse = [&](int axis) {
    if (layout.empty() || layout.shape[axis] == 1) return;
    alias.offset += (layout.shape[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
  };
  if (orientation.reverse_rows) reverse(rows);
  if (orientation.reverse_columns) reverse(rows + 1);
  if (orientation.swap) {
    std::swap(layout.shape[rows], layout.shape[rows + 1]);
    std::swap(layout.strides[rows], layout.strides[rows + 1]);
  }
  return alias;
}

absl::Status Infer(Problem& problem, Orientation orientation) {
  const View& src = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const int rows = RowAxis(problem);
  Dims shape = src.shape;
  if (shape[rows] == 0 || shape[rows + 1] == 0) return InvalidError("the source is empty: ", shape);
  if (orientation.swap) std::swap(shape[rows], shape[rows + 1]);
  problem.SetOutput(0, src.dtype, shape);
  SetParams(problem, orientation);
  return absl::OkStatus();
}

absl::Status InferFlip(Problem& problem) {
  const std::string_view direction = problem.op->String("direction");
  return Infer(problem, {direction != "horizontal", direction != "vertical"});
}

absl::Status InferQuarterTurn(Problem& problem) {
  return Infer(problem, Orientation::Turned(problem.op->Int("turns")));
}

constexpr OpDef kOrientationOps[] = {
    {.name = "Flip",
     .summary = "Mirrors an image left to right, top to bottom, or both.",
     .inputs = {{"src"}},
     .outputs = {{"dst"}},
     .attributes = {{"direction", AttributeType::kString, "horizontal", "horizontal,vertical,both"},
                    kTwoFormatsSpec},
     .infer = InferFlip,
     .alias = Reoriented,
     .traits = kExact},
    {.name = "QuarterTurn",
     .summary = "Turns an image clockwise by a multiple of 90 degrees.",
     .inputs = {{"src"}},
     .outputs = {{"dst"}},
     .attributes = {{"turns", AttributeType::kInt, "1"}, kTwoFormatsSpec},
     .infer = InferQuarterTurn,
     .alias = Reoriented,
     .traits = kExact},
};

}  // namespace

Orientation Orientation::Turned(int64_t clockwise) {
  const int64_t turns = clockwise & 3;
  return {turns == 1 || turns == 2, turns >= 2, turns % 2 == 1};
}

Orientation Orientation::OfSensor(const Operator& op) {
  Orientation orientation = Turned(op.Int("turns"));
  bool& sideways = orientation.swap ? orientation.reverse_rows : orientation.reverse_columns;
  sideways = sideways != op.Flag("mirror");
  return orientation;
}

Matrix3 Orientation::ToSource(ImageSize source) const {
  const double x = reverse_columns ? 1 : 0;
  const double y = reverse_rows ? 1 : 0;
  const auto width = static_cast<double>(source.width);
  const auto height = static_cast<double>(source.height);
  const Matrix3 reversal = {{1 - 2 * x, 0, x * width, 0, 1 - 2 * y, y * height, 0, 0, 1}};
  return swap ? reversal * Matrix3{{0, 1, 0, 1, 0, 0, 0, 0, 1}} : reversal;
}

std::span<const OpDef> OrientationOps() { return kOrientationOps; }

}  // namespace tenon

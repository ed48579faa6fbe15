#include "core/ops/image/orientation.h"

#include <algorithm>
#include <utility>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

// The source's axes are reversed first, and swapped afterwards.
struct Orientation {
  bool reverse_rows = false;
  bool reverse_columns = false;
  bool swap = false;
  int row_axis = 1;
};

std::optional<Alias> Reoriented(const Problem& problem, size_t /*output*/) {
  const auto& orientation = problem.params<Orientation>();
  const int rows = orientation.row_axis;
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
  const int rows = orientation.row_axis = problem.op->String("format") == "nchw" ? 2 : 1;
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
  const int64_t turns = problem.op->Int("turns") & 3;
  return Infer(problem, {turns == 1 || turns == 2, turns >= 2, turns % 2 == 1});
}

constexpr AttributeSpec kFormat = {"format", AttributeType::kString, "nhwc", "nhwc,nchw"};

constexpr OpDef kOrientationOps[] = {
    {.name = "Flip",
     .summary = "Mirrors an image left to right, top to bottom, or both.",
     .inputs = {{"src"}},
     .outputs = {{"dst"}},
     .attributes = {{"direction", AttributeType::kString, "horizontal", "horizontal,vertical,both"},
                    kFormat},
     .infer = InferFlip,
     .alias = Reoriented,
     .traits = kExact},
    {.name = "QuarterTurn",
     .summary = "Turns an image clockwise by a multiple of 90 degrees.",
     .inputs = {{"src"}},
     .outputs = {{"dst"}},
     .attributes = {{"turns", AttributeType::kInt, "1"}, kFormat},
     .infer = InferQuarterTurn,
     .alias = Reoriented,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> OrientationOps() { return kOrientationOps; }

}  // namespace tenon

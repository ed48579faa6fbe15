#include "core/ops/image/maps.h"

#include <algorithm>

#include "core/ops/image/orientation.h"
#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

absl::Status CheckCoefficients(const View& coefficients, LensModel model) {
  const int64_t count = coefficients.count();
  const bool is_list = coefficients.rank() <= 2 && coefficients.shape.contains(count);
  const bool fisheye = model == LensModel::kFisheye;
  if (is_list && (fisheye ? count == 4 : Dims{4, 5, 8, 12, 14}.contains(count))) {
    return absl::OkStatus();
  }
  return InvalidError("input 'coefficients' must be a list of ",
                      fisheye ? "4 for a fisheye" : "4, 5, 8, 12 or 14 for a pinhole",
                      " lens, got the shape ", coefficients.shape);
}

absl::Status InferUndistortMap(Problem& problem) {
  const Operator& op = *problem.op;
  for (const size_t i : {0, 2, 3}) {
    const View& matrix = problem.inputs[i];
    // A projection's fourth column shifts points by their depth, which a map does not know.
    const bool may_project = i == 2;
    if (!matrix.present() || matrix.shape == Dims{3, 3} ||
        (may_project && matrix.shape == Dims{3, 4}))
      continue;
    return InvalidError("input '", op.def().input(i).name, "' must be (3, 3)",
                        may_project ? " or (3, 4)" : "", ", got ", matrix.shape);
  }
  TENON_RETURN_IF_ERROR(CheckCoefficients(problem.inputs[1], op.Choice<LensModel>("model")));
  TENON_ASSIGN_OR_RETURN(const ImageSize size, ResolveSize(op));
  problem.SetOutput(0, DType::kF32, {1, size.height, size.width, 2});
  return absl::OkStatus();
}

absl::Status InferJoinMap(Problem& problem) {
  Dims shape = problem.inputs[0].shape;
  if (shape != problem.inputs[1].shape || shape.size() < 2 || shape.size() > 3) {
    return InvalidError(
        "inputs 'x' and 'y' must both be (height, width) or (N, height, width), got ", shape,
        " and ", problem.inputs[1].shape);
  }
  if (shape.size() == 2) shape.insert(0, 1);
  shape.push_back(2);
  problem.SetOutput(0, DType::kF32, shape);
  return absl::OkStatus();
}

absl::Status InferToRawFrame(Problem& problem) {
  const Dims& points = problem.inputs[0].shape;
  if (points.size() != 2 || points[1] != 2)
    return InvalidError("input 'points' must be (N, 2), got ", points);
  const View& map = problem.inputs[1];
  if (!map.present() && !problem.op->Has("size"))
    return InvalidError("expected the input 'map' or the frame's 'size', got neither");
  TENON_ASSIGN_OR_RETURN(const ImageSize size,
                         map.present() ? ResolveLensMap(map) : ResolveSize(*problem.op));
  problem.SetOutput(0, DType::kF32, points);
  SetParams(problem, Orientation::OfSensor(*problem.op).ToSource(size));
  return absl::OkStatus();
}

// Two neighbouring pixels, and a position's distance from the first.
struct Neighbours {
  Neighbours(float position, int64_t length)
      : low(position > 0 ? std::min(static_cast<int64_t>(std::min(position, 0x1p62F)),
                                    std::max<int64_t>(length - 2, 0))
                         : 0),
        high(std::min(low + 1, length - 1)),
        share(position - static_cast<float>(low)) {}

  float Mix(float a, float b) const { return a + (b - a) * share; }

  int64_t low;
  int64_t high;
  float share;
};

constexpr DTypeSet kCalibration = {DType::kF32, DType::kF64};

constexpr OpDef kMapOps[] = {
    {.name = "JoinMap",
     .summary = "Joins separate planes of x and y into a map for Remap.",
     .inputs = {{"x", {DType::kF32}}, {"y", {DType::kF32}}},
     .outputs = {{"map"}},
     .infer = InferJoinMap,
     .traits = kExact},
    {.name = "ToRawFrame",
     .summary = "Takes points of Preprocess's upright, undistorted image onto the sensor's frame.",
     .inputs = {{"points", {DType::kF32}}, {"map", {DType::kF32}, kOptional}},
     .outputs = {{"raw_points"}},
     .attributes = {{"size", AttributeType::kInts}, kTurnsAttribute, kMirrorAttribute},
     .infer = InferToRawFrame},
    {.name = "UndistortMap",
     .summary = "The map with which Remap undoes a calibrated lens's distortion.",
     .inputs = {{"camera_matrix", kCalibration},
                {"coefficients", kCalibration},
                {"new_camera_matrix", kCalibration, kOptional},
                {"rotation", kCalibration, kOptional}},
     .outputs = {{"map"}},
     .attributes = {{"model", AttributeType::kString, "pinhole", "pinhole,fisheye"}, kSizeSpec},
     .infer = InferUndistortMap},
};

}  // namespace

absl::StatusOr<ImageSize> ResolveLensMap(const View& map) {
  if (map.rank() != 4 || map.shape[0] != 1 || map.shape[3] != 2 || map.empty()) {
    return InvalidError("input 'map' must be (1, height, width, 2) and not empty, got ", map.shape);
  }
  return ImageSize{map.shape[1], map.shape[2]};
}

std::array<float, 2> MapAt(const View& map, float x, float y) {
  const Neighbours rows(y, map.shape[1]);
  const Neighbours columns(x, map.shape[2]);
  const auto along = [&](int64_t row, int64_t axis) {
    const float* line = map.as<float>() + row * map.strides[1] + axis * map.strides[3];
    return columns.Mix(line[columns.low * map.strides[2]], line[columns.high * map.strides[2]]);
  };
  return {rows.Mix(along(rows.low, 0), along(rows.high, 0)),
          rows.Mix(along(rows.low, 1), along(rows.high, 1))};
}

std::span<const OpDef> MapOps() { return kMapOps; }

}  // namespace tenon

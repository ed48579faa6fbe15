#include "core/ops/image/maps.h"

#include "core/ops/image/sampling.h"
#include "core/ops/schema/problem.h"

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
    if (!matrix.present() || matrix.shape == Dims{3, 3}) continue;
    return InvalidError("input '", op.def().input(i).name, "' must be (3, 3), got ", matrix.shape);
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

constexpr DTypeSet kCalibration = {DType::kF32, DType::kF64};

constexpr OpDef kMapOps[] = {
    {.name = "JoinMap",
     .summary = "Joins separate planes of x and y into a map for Remap.",
     .inputs = {{"x", {DType::kF32}}, {"y", {DType::kF32}}},
     .outputs = {{"map"}},
     .infer = InferJoinMap,
     .traits = kExact},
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

std::span<const OpDef> MapOps() { return kMapOps; }

}  // namespace tenon

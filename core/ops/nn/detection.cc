#include "core/ops/nn/detection.h"

#include <algorithm>
#include <vector>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;

absl::Status InferSuppression(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 3));
  const Dims& scores = problem.inputs[1].shape;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 0, {scores[0], scores[2], 4}));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 5, {scores[0], scores[2]}));
  // An empty scalar input counts as absent.
  for (size_t input = 2; input < 5; ++input) {
    if (!problem.inputs[input].empty()) TENON_RETURN_IF_ERROR(CheckOneElement(problem, input));
  }
  const std::vector<int64_t> limit = ToIntegers(problem.inputs[2]);
  const int64_t asked = limit.empty() ? 0 : limit[0];
  const SuppressionParams params{std::clamp<int64_t>(asked, 0, scores[2])};
  problem.SetOutput(0, DType::kI64, {scores[0] * scores[1] * params.most_per_class, 3});
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferRoiAlign(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 2, 1));
  const View& x = problem.inputs[0];
  const int64_t regions = problem.inputs[2].shape[0];
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, {regions, 4}));
  if (x.shape[2] == 0 || x.shape[3] == 0) return InvalidError("the source is empty: ", x.shape);
  if (op.Int("sampling_ratio") < 0) {
    return InvalidError("'sampling_ratio' must not be negative, got ", op.Int("sampling_ratio"));
  }
  if (op.Int("sampling_ratio") > 1024)
    return LimitError("'sampling_ratio' is above the limit of 1024: ", op.Int("sampling_ratio"));
  problem.SetOutput(0, x.dtype,
                    {regions, x.shape[1], op.Int("output_height"), op.Int("output_width")});
  return absl::OkStatus();
}

absl::Status InferMaxRoiPool(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 2));
  const View& x = problem.inputs[0];
  const int64_t regions = problem.inputs[1].shape[0];
  const Dims pooled(problem.op->Ints("pooled_shape"));
  if (pooled.size() != 2 || pooled[0] < 1 || pooled[1] < 1) {
    return InvalidError("'pooled_shape' must be a positive height and width, got ", pooled);
  }
  problem.SetOutput(0, x.dtype, {regions, x.shape[1], pooled[0], pooled[1]});
  return CheckInputShape(problem, 1, {regions, 5});
}

// clang-format off
constexpr OpDef kDetectionOps[] = {
    {"MaxRoiPool", "Pools each region of interest to one size, by the largest pixel of each bin.",
     {{"X", kFloats}, {"rois", kFloats, kLikeFirst}}, {{"Y"}},
     {{"pooled_shape", AttributeType::kInts, kRequired}, {"spatial_scale", kFloat, "1"}},
     InferMaxRoiPool, nullptr, kExact},
    {"NonMaxSuppression", "For each class, the best boxes that do not overlap a better one.",
     {{"boxes", kFloats}, {"scores", kFloats},
      {"max_output_boxes_per_class", kIndices, kOptional | kShaping},
      {"iou_threshold", kFloats, kOptional}, {"score_threshold", kFloats, kOptional},
      {"labels", kIndices, kOptional}},
     {{"selected_indices"}}, {{"center_point_box", kInt, "0"}}, InferSuppression, nullptr,
     kDataDependentShape},
    {"RoiAlign", "Pools each region of interest to one size, sampling between pixels.",
     {{"X", kFloats}, {"rois", kFloats, kLikeFirst}, {"batch_indices", kIndices}}, {{"Y"}},
     {{"coordinate_transformation_mode", kString, "half_pixel", "half_pixel,output_half_pixel"},
      {"mode", kString, "avg", "avg,max"}, {"output_height", kInt, "1"},
      {"output_width", kInt, "1"}, {"sampling_ratio", kInt, "0"}, {"spatial_scale", kFloat, "1"}},
     InferRoiAlign, nullptr, kSumsProducts},
};
// clang-format on

}  // namespace

std::span<const OpDef> DetectionOps() { return kDetectionOps; }

}  // namespace tenon

#include "core/ops/image/resize.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

enum Input { kX, kRoi, kScales, kSizes };

// These two are in the order of their attributes' choices.
enum class Transform {
  kHalfPixel,
  kHalfPixelSymmetric,
  kPytorchHalfPixel,
  kAlignCorners,
  kAsymmetric,
  kCropAndResize,
  kHalfPixelForNearest,
};
enum class AspectPolicy { kStretch, kNotLarger, kNotSmaller };

// What is asked of one axis. The scale is kept as a fraction, so that ties are exact.
struct Target {
  double Scale() const { return numerator / denominator; }

  int64_t length = 0;
  double numerator = 1;
  double denominator = 1;
  double roi_start = 0;
  double roi_end = 1;
};

// Older opsets leave an input out by making it empty.
bool IsGiven(const View& input) { return input.present() && !input.empty(); }

absl::Status CheckList(std::string_view name, const View& list, int64_t count) {
  if (list.rank() == 1 && list.shape[0] == count) return absl::OkStatus();
  return InvalidError("input '", name, "' must have the shape [", count, "], got ", list.shape);
}

absl::StatusOr<int64_t> WholeLength(double length) {
  if (length <= static_cast<double>(kMaxElements)) return static_cast<int64_t>(length);
  return LimitError("an output axis of length ", length, " is above the limit of ",
                    kMaxElementsText, " elements");
}

// 3 / 0.6f is just below 5, though whoever wrote 0.6 meant the tie. So a scale is read as the first
// of its continued fractions that rounds to it.
void SetScale(float scale, Target& target) {
  std::array<double, 2> before = {0, 1};
  std::array<double, 2> now = {1, 0};
  double rest = scale;
  while (std::isfinite(rest) && now[1] < 0x1p16) {
    const double whole = std::floor(rest);
    before = std::exchange(now, {whole * now[0] + before[0], whole * now[1] + before[1]});
    if (static_cast<float>(now[0] / now[1]) == scale) break;
    rest = 1 / (rest - whole);
  }
  const bool found = static_cast<float>(now[0] / now[1]) == scale;
  target.numerator = found ? now[0] : scale;
  target.denominator = found ? now[1] : 1;
}

absl::Status FromScales(const View& scales, const Dims& lengths, std::span<Target> targets) {
  TENON_RETURN_IF_ERROR(CheckList("scales", scales, lengths.size()));
  const std::vector<double> values = ToDoubles(scales);
  for (int i = 0; i < lengths.size(); ++i) {
    if (!(values[i] > 0) || std::isinf(values[i])) {
      return InvalidError("scales must be positive and finite, got ", values[i]);
    }
    double length = values[i] * static_cast<double>(lengths[i]);
    // In f32, like ONNX's shape inference, 10 times 0.7f is 7.
    if (length < 0x1p24) length = static_cast<float>(length);
    TENON_ASSIGN_OR_RETURN(targets[i].length, WholeLength(length));
    SetScale(static_cast<float>(values[i]), targets[i]);
  }
  return absl::OkStatus();
}

absl::Status FromSizes(const View& sizes, const Dims& lengths, AspectPolicy policy,
                       std::span<Target> targets) {
  TENON_RETURN_IF_ERROR(CheckList("sizes", sizes, lengths.size()));
  const std::vector<int64_t> values = ToIntegers(sizes);
  for (int i = 0; i < lengths.size(); ++i) {
    if (values[i] < 0) return InvalidError("sizes must not be negative, got ", values[i]);
    TENON_RETURN_IF_ERROR(WholeLength(static_cast<double>(values[i])).status());
    if (lengths[i] == 0 && (values[i] != 0 || policy != AspectPolicy::kStretch)) {
      return InvalidError("the source is empty: an axis of length 0 cannot become ", values[i]);
    }
    if (lengths[i] == 0) continue;
    targets[i] = {values[i], static_cast<double>(values[i]), static_cast<double>(lengths[i])};
  }
  if (policy == AspectPolicy::kStretch) return absl::OkStatus();
  const Target common = policy == AspectPolicy::kNotLarger
                            ? std::ranges::min(targets, {}, &Target::Scale)
                            : std::ranges::max(targets, {}, &Target::Scale);
  for (int i = 0; i < lengths.size(); ++i) {
    const double length = static_cast<double>(lengths[i]) * common.numerator / common.denominator;
    targets[i] = common;
    TENON_ASSIGN_OR_RETURN(targets[i].length, WholeLength(length + 0.5));
  }
  return absl::OkStatus();
}

absl::Status ReadRoi(const View& roi, std::span<Target> targets) {
  if (!IsGiven(roi)) return InvalidError("tf_crop_and_resize needs the input 'roi'");
  TENON_RETURN_IF_ERROR(CheckList("roi", roi, 2 * std::ssize(targets)));
  const std::vector<double> values = ToDoubles(roi);
  for (const double value : values) {
    if (!std::isfinite(static_cast<float>(value))) {
      return InvalidError("roi must be finite, got ", value);
    }
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    targets[i].roi_start = values[i];
    targets[i].roi_end = values[targets.size() + i];
  }
  return absl::OkStatus();
}

// Spreads the outputs from one source position to another, both included.
void SpanCorners(double from, double to, double length, AxisFilter& filter) {
  filter.step = to - from;
  filter.divisor = length - 1;
  filter.start = from * filter.divisor;
}

void Place(Transform transform, const Target& target, AxisFilter& filter) {
  const auto source = static_cast<double>(filter.source_length);
  const auto whole_length = static_cast<double>(target.length);
  const auto at_one_position = [&](double position) {
    filter.step = 0;
    filter.start = position;
    filter.divisor = 1;
  };
  filter.length = target.length;
  filter.spacing = target.denominator / target.numerator;
  filter.step = target.denominator;
  filter.divisor = target.numerator;
  filter.start = (target.denominator - target.numerator) / 2;
  const bool single = target.length <= 1;
  const double from = target.roi_start * (source - 1);
  const double to = target.roi_end * (source - 1);
  switch (transform) {
    case Transform::kHalfPixel:
      break;
    case Transform::kHalfPixelSymmetric:
      filter.start += (source * target.numerator - whole_length * target.denominator) / 2;
      break;
    case Transform::kPytorchHalfPixel:
      if (single) at_one_position(0);
      break;
    case Transform::kAlignCorners:
    case Transform::kCropAndResize:
      filter.extrapolate = transform == Transform::kCropAndResize;
      SpanCorners(from, to, whole_length, filter);
      if (single) at_one_position(filter.extrapolate ? (from + to) / 2 : 0);
      break;
    case Transform::kAsymmetric:
      filter.start = 0;
      break;
    case Transform::kHalfPixelForNearest:
      filter.start = target.denominator / 2;
      break;
  }
}

NearestRule RuleFor(const Operator& op, const Target& target) {
  if (op.String("nearest_mode") != "opset_10") return op.Choice<NearestRule>("nearest_mode");
  return target.Scale() < 1 ? NearestRule::kCeil : NearestRule::kFloor;
}

absl::StatusOr<std::vector<Target>> Targets(const Problem& problem, const Dims& axes) {
  const std::vector<View>& inputs = problem.inputs;
  if (IsGiven(inputs[kScales]) == IsGiven(inputs[kSizes])) {
    return InvalidError("expected one of the inputs 'scales' and 'sizes', got ",
                        IsGiven(inputs[kSizes]) ? "both" : "neither");
  }
  Dims lengths;
  for (const int64_t axis : axes) lengths.push_back(inputs[kX].shape[axis]);
  std::vector<Target> targets(axes.size());
  const auto policy = problem.op->Choice<AspectPolicy>("keep_aspect_ratio_policy");
  TENON_RETURN_IF_ERROR(IsGiven(inputs[kScales])
                            ? FromScales(inputs[kScales], lengths, targets)
                            : FromSizes(inputs[kSizes], lengths, policy, targets));
  if (problem.op->String("coordinate_transformation_mode") == "tf_crop_and_resize") {
    TENON_RETURN_IF_ERROR(ReadRoi(inputs[kRoi], targets));
  }
  return targets;
}

// When Pillow, from version 13, begins with the vertical pass.
bool LosesMostlyRows(const Dims& from, const Dims& to) {
  Dims losses;
  for (int axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != to[axis]) losses.push_back(from[axis] - to[axis]);
  }
  return losses.size() == 2 && losses[0] > 0 && losses[0] > 2 * losses[1];
}

absl::Status InferResize(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[kX];
  ResizeParams params;
  params.kind = op.Choice<FilterKind>("mode");
  params.extrapolation_value = op.Float("extrapolation_value");
  params.round_passes = op.String("round_passes") != "none" && kIntegers.contains(x.dtype);
  if (x.dtype == DType::kBool && params.kind != FilterKind::kNearest) {
    return InvalidError("bool can be resized only in the mode nearest, got ", op.String("mode"));
  }
  if (!std::isfinite(op.Float("cubic_coeff_a"))) {
    return InvalidError("cubic_coeff_a must be finite, got ", op.Float("cubic_coeff_a"));
  }
  const Dims listed = op.Ints("axes").empty() ? AllAxes(x.rank()) : Dims(op.Ints("axes"));
  TENON_ASSIGN_OR_RETURN(const Dims axes, NormalizeAxes(listed, x.rank()));
  TENON_ASSIGN_OR_RETURN(const std::vector<Target> targets, Targets(problem, axes));

  Dims shape = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis)
    params.axes[axis] = AxisFilter::Unchanged(shape[axis]);
  for (int i = 0; i < axes.size(); ++i) {
    const Target& target = targets[i];
    if (target.Scale() == 1 && target.roi_start == 0 && target.roi_end == 1) continue;
    AxisFilter& filter = params.axes[axes[i]];
    filter.kind = params.kind;
    filter.nearest_rule = RuleFor(op, target);
    filter.cubic_a = op.Float("cubic_coeff_a");
    filter.antialias = op.Flag("antialias");
    filter.exclude_outside = op.Flag("exclude_outside");

    Place(op.Choice<Transform>("coordinate_transformation_mode"), target, filter);
    if (target.length != 0) TENON_RETURN_IF_ERROR(filter.CheckReach());
    shape[axes[i]] = target.length;
  }
  params.rows_first = op.String("round_passes") == "pillow" && LosesMostlyRows(x.shape, shape);
  const bool has_negative_weights =
      params.kind == FilterKind::kCubic || params.kind >= FilterKind::kLanczos3;
  if (params.round_passes && SizeOf(x.dtype) == 1 && !has_negative_weights) {
    params.tie_breaker = 1 + 0x1p-19;
  }
  problem.SetOutputLike(0, x.dtype, shape, x);
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kResizeOps[] = {
    {.name = "Resize",
     .summary = "Resamples axes to new lengths, given as scales or sizes.",
     .inputs = {{"X"},
                {"roi", kFloats, kOptional | kShaping},
                {"scales", {DType::kF32}, kOptional | kShaping},
                {"sizes", {DType::kI64}, kOptional | kShaping}},
     .outputs = {{"Y"}},
     .attributes = {{"antialias", AttributeType::kInt, "0"},
                    {"axes", AttributeType::kInts},
                    {"coordinate_transformation_mode", AttributeType::kString, "half_pixel",
                     "half_pixel,half_pixel_symmetric,pytorch_half_pixel,align_corners,asymmetric,"
                     "tf_crop_and_resize,tf_half_pixel_for_nn"},
                    {"cubic_coeff_a", AttributeType::kFloat, "-0.75"},
                    {"exclude_outside", AttributeType::kInt, "0"},
                    {"extrapolation_value", AttributeType::kFloat, "0"},
                    {"keep_aspect_ratio_policy", AttributeType::kString, "stretch",
                     "stretch,not_larger,not_smaller"},
                    {"mode", AttributeType::kString, "nearest",
                     "nearest,linear,cubic,area,lanczos3,lanczos4"},
                    {"nearest_mode", AttributeType::kString, "round_prefer_floor",
                     "round_prefer_floor,round_prefer_ceil,floor,ceil,opset_10"},
                    {"round_passes", AttributeType::kString, "none", "none,columns_first,pillow"}},
     .infer = InferResize,
     .traits = kSumsProducts | kRoundsToCodes},
};

}  // namespace

std::span<const OpDef> ResizeOps() { return kResizeOps; }

}  // namespace tenon

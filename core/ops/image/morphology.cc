#include "core/ops/image/morphology.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

// In the order of the attribute's choices.
enum class Element { kRectangle, kEllipse, kCross };

constexpr int64_t kMaxKernel = 1023;

absl::Status InferThreshold(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const int64_t value = op.Int("value");
  if (value < 0 || value > 255) return InvalidError("value must be 0 to 255, got ", value);
  if (std::isnan(op.Float("threshold"))) return InvalidError("threshold must not be NaN");
  ThresholdParams params = {op.Float("threshold"), static_cast<uint8_t>(value), 0,
                            op.Choice<ImageFormat>("format")};
  if (op.Flag("invert")) std::swap(params.above, params.otherwise);
  problem.SetOutputLike(0, DType::kU8, problem.inputs[0].shape, problem.inputs[0]);
  SetParams(problem, params);
  return absl::OkStatus();
}

// How far row `y` reaches each way, within a box that reaches `radius`.
int64_t Reach(Element element, int64_t y, ImageSize radius) {
  if (element == Element::kRectangle || y == 0) return radius.width;
  if (element == Element::kCross) return 0;
  const double sine = static_cast<double>(y) / static_cast<double>(radius.height);
  return std::llround(static_cast<double>(radius.width) * std::sqrt(1 - sine * sine));
}

template <bool kDilates>
absl::Status InferMorphology(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const std::span<const int64_t> size = op.Ints("kernel_shape");
  if (size.empty() || size.size() > 2 || std::ranges::min(size) < 1) {
    return InvalidError("kernel_shape must be one positive number, or a height and a width");
  }
  if (std::ranges::max(size) > kMaxKernel) {
    return LimitError("a side of the kernel is at most ", kMaxKernel, ", got ",
                      std::ranges::max(size));
  }
  MorphologyParams params = {.dilates = kDilates, .format = op.Choice<ImageFormat>("format")};
  const ImageSize radius = {size.front() / 2, size.back() / 2};
  for (int64_t y = -radius.height; y < size.front() - radius.height; ++y) {
    const int64_t reach = Reach(op.Choice<Element>("element"), y, radius);
    params.element.push_back({y, -reach, std::min(reach, size.back() - 1 - radius.width)});
  }
  SetOutputLikeInput(problem);
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr std::initializer_list<OperandSpec> kCodes = {{"src", {DType::kU8, DType::kU16}}};

constexpr std::initializer_list<AttributeSpec> kElement = {
    {"kernel_shape", AttributeType::kInts, "3"},
    {"element", AttributeType::kString, "rectangle", "rectangle,ellipse,cross"},
    kTwoFormatsSpec};

constexpr OpDef kMorphologyOps[] = {
    {.name = "Dilate",
     .summary = "Gives each pixel the largest value around it.",
     .inputs = kCodes,
     .outputs = {{"dst"}},
     .attributes = kElement,
     .infer = InferMorphology<true>,
     .traits = kExact},
    {.name = "Erode",
     .summary = "Gives each pixel the least value around it.",
     .inputs = kCodes,
     .outputs = {{"dst"}},
     .attributes = kElement,
     .infer = InferMorphology<false>,
     .traits = kExact},
    {.name = "Threshold",
     .summary = "Makes a u8 mask of the values that are above a threshold.",
     .inputs = {{"src", kPixels}},
     .outputs = {{"mask"}},
     .attributes = {{"threshold", AttributeType::kFloat, kRequired},
                    {"value", AttributeType::kInt, "255"},
                    {"invert", AttributeType::kInt, "0"},
                    kTwoFormatsSpec},
     .infer = InferThreshold,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> MorphologyOps() { return kMorphologyOps; }

}  // namespace tenon

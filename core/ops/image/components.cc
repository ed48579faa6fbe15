#include "core/ops/image/components.h"

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

// Beyond these, f32 cannot hold a pixel's centre, and i32 cannot count a contour's points.
constexpr int64_t kMaxSide = int64_t{1} << 22;
constexpr int64_t kMaxPixels = int64_t{1} << 29;

absl::StatusOr<ImageLayout> ResolveMask(Problem& problem, bool joins_corners) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const View& mask = problem.inputs[0];
  const ComponentParams params = {problem.op->Choice<ImageFormat>("format"), joins_corners};
  const ImageLayout image = ImageLayout::Of(mask, params.format);
  if (image.batch != 1 || image.channels != 1) {
    return InvalidError("input 'mask' must be one image of one channel in ",
                        problem.op->String("format"), ", got ", mask.shape);
  }
  if (image.height > kMaxSide || image.width > kMaxSide || mask.count() > kMaxPixels) {
    return LimitError("a mask has at most 2^29 pixels, and 2^22 along a side, got ", mask.shape);
  }
  SetParams(problem, params);
  return image;
}

absl::Status InferComponents(Problem& problem) {
  const int64_t connectivity = problem.op->Int("connectivity");
  if (connectivity != 4 && connectivity != 8)
    return InvalidError("connectivity must be 4 or 8, got ", connectivity);
  TENON_ASSIGN_OR_RETURN(const ImageLayout image, ResolveMask(problem, connectivity == 8));
  const Dims& shape = problem.inputs[0].shape;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, shape));
  const int64_t most = connectivity == 8
                           ? CeilDiv<int64_t>(image.height, 2) * CeilDiv<int64_t>(image.width, 2)
                           : CeilDiv<int64_t>(image.height * image.width, 2);
  problem.SetOutput(0, DType::kF64, {most, kMeanValue + (problem.inputs[1].present() ? 1 : 0)});
  problem.SetOutput(1, DType::kI32, shape);
  return absl::OkStatus();
}

absl::Status InferContours(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const ImageLayout image, ResolveMask(problem, true));
  const int64_t pixels = image.height * image.width;
  // Each point of a contour passes a side of a pixel that no other passes.
  problem.SetOutput(0, DType::kF32, {2 * pixels + image.height + image.width, 2});
  problem.SetOutput(1, DType::kI32, {pixels});
  problem.SetOutput(2, DType::kBool, {pixels});
  return absl::OkStatus();
}

constexpr OperandSpec kMask = {"mask", {DType::kU8, DType::kBool}};

constexpr OpDef kComponentOps[] = {
    {.name = "ConnectedComponents",
     .summary = "Measures and labels the connected parts of a mask.",
     .inputs = {kMask, {"values", {DType::kF32}, kOptional}},
     .outputs = {{"statistics"}, {"labels", kPlainDTypes, kOptional}},
     .attributes = {{"connectivity", AttributeType::kInt, "8"}, kTwoFormatsSpec},
     .infer = InferComponents,
     .traits = kDataDependentShape},
    {.name = "FindContours",
     .summary = "Follows the borders of a mask's parts and holes.",
     .inputs = {kMask},
     .outputs = {{"points"}, {"lengths"}, {"holes", kPlainDTypes, kOptional}},
     .attributes = {{"which", AttributeType::kString, "components", "components,outermost,all"},
                    {"simplify", AttributeType::kInt, "1"},
                    kTwoFormatsSpec},
     .infer = InferContours,
     .traits = kExact | kDataDependentShape},
};

}  // namespace

std::span<const OpDef> ComponentOps() { return kComponentOps; }

}  // namespace tenon

#include "core/ops/image/remap.h"

#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

absl::Status InferRemap(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const SamplingParams params, ResolveSampling(problem, 0));
  const int64_t batch = problem.inputs[0].shape[0];
  TENON_ASSIGN_OR_RETURN(const ImageSize size, ResolveMap(problem.inputs[1].shape, batch));
  return SetSampledOutput(problem, params, batch, size);
}

// Validates the map and `dy`, which are the last two inputs, against the source's shape.
absl::Status ResolveGradient(Problem& problem, const SamplingParams& params, const Dims& source) {
  const size_t dy = problem.inputs.size() - 1;
  TENON_ASSIGN_OR_RETURN(const ImageSize size, ResolveMap(problem.inputs[dy - 1].shape, source[0]));
  const Dims sampled = WithSize(source, params.format, size);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, dy, sampled));
  SetParams(problem, params);
  return CheckHasPixels(source, sampled);
}

absl::Status InferBackwardData(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const SamplingParams params, ResolveSampling(problem, 1));
  TENON_ASSIGN_OR_RETURN(const ImageSize size, ResolveSize(*problem.op));
  const View& dy = problem.inputs[1];
  const Dims source = WithSize(dy.shape, params.format, size);
  problem.SetOutputLike(0, dy.dtype, source, dy);
  return ResolveGradient(problem, params, source);
}

absl::Status InferBackwardMap(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const SamplingParams params, ResolveSampling(problem, 0));
  problem.SetOutput(0, DType::kF32, problem.inputs[1].shape);
  return ResolveGradient(problem, params, problem.inputs[0].shape);
}

constexpr DTypeSet kGradients = kHalfFloats | DTypeSet{DType::kF32};

constexpr OpDef kRemapOps[] = {
    {.name = "Remap",
     .summary = "Samples an image at the (x, y) positions of a map.",
     .inputs = {{"src", kPixels}, {"map", {DType::kF32}}, kDestinationSpec},
     .outputs = {{"output"}},
     .attributes = {kBorderSpec, kBorderValueSpec, kFormatSpec, kInterpolationSpec},
     .infer = InferRemap,
     .traits = kSamplingTraits},
    {.name = "RemapBackwardData",
     .summary = "The gradient of Remap by its source, whose height and width are `size`.",
     .inputs = {{"map", {DType::kF32}}, {"dy", kGradients}},
     .outputs = {{"dsrc"}},
     .attributes = {kBorderSpec, kBorderValueSpec, kFormatSpec, kInterpolationSpec, kSizeSpec},
     .infer = InferBackwardData,
     .traits = kSumsProducts},
    {.name = "RemapBackwardMap",
     .summary = "The gradient of Remap by its map.",
     .inputs = {{"src", kGradients}, {"map", {DType::kF32}}, {"dy", kGradients, kLikeFirst}},
     .outputs = {{"dmap"}},
     .attributes = {kBorderSpec, kBorderValueSpec, kFormatSpec, kInterpolationSpec},
     .infer = InferBackwardMap,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> RemapOps() { return kRemapOps; }

}  // namespace tenon

#include "core/ops/nn/patches.h"

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

absl::Status InferCol2Im(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 3));
  const View& input = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims image, ReadDims(problem, 1));
  TENON_ASSIGN_OR_RETURN(const Dims block, ReadDims(problem, 2));
  TENON_RETURN_IF_ERROR(Within("input 'image_shape'", CheckShape(image)));
  TENON_ASSIGN_OR_RETURN(const Window window, ResolveWindow(*problem.op, image, block));
  const int64_t channels = input.shape[1] / block.product();
  TENON_RETURN_IF_ERROR(CheckInputShape(
      problem, 0, {input.shape[0], channels * block.product(), window.output.product()}));
  Dims shape = {input.shape[0], channels};
  shape.append(image);
  problem.SetOutput(0, input.dtype, shape);
  SetParams(problem, ConvParams{.window = window});
  return absl::OkStatus();
}

absl::Status InferDeformConv(Problem& problem) {
  TENON_RETURN_IF_ERROR(ResolveConv(problem, 1));
  const auto& params = problem.params<ConvParams>();
  const int64_t groups = problem.op->Int("offset_group");
  if (groups < 1 || params.input_channels % groups != 0) {
    return InvalidError("'offset_group' must be positive and divide the ", params.input_channels,
                        " input channels, got ", groups);
  }
  Dims shape = problem.outputs[0].shape;
  shape[1] = SaturatingMul(groups, params.window.kernel.product());
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 4, shape));
  shape[1] = SaturatingMul(shape[1], params.window.rank());
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, shape));
  return CheckInputShape(problem, 3, {params.output_channels});
}

// clang-format off
constexpr OpDef kPatchOps[] = {
    {"Col2Im", "Adds columns of patches back into an image.",
     {{"input", kNumbers}, {"image_shape", {DType::kI64}, kShaping},
      {"block_shape", {DType::kI64}, kShaping}},
     {{"output"}}, {{"dilations", kInts}, {"pads", kInts}, {"strides", kInts}}, InferCol2Im,
     nullptr, kSumsProducts},
    {"DeformConv", "Convolution whose taps are moved by offsets, and sampled linearly.",
     {{"X", kFloats}, {"W", kFloats, kWeight | kLikeFirst}, {"offset", kFloats, kLikeFirst},
      {"B", kFloats, kOptional | kWeight | kLikeFirst}, {"mask", kFloats, kOptional | kLikeFirst}},
     {{"Y"}},
     {{"dilations", kInts}, {"group", kInt, "1"}, {"kernel_shape", kInts},
      {"offset_group", kInt, "1"}, {"pads", kInts}, {"strides", kInts}},
     InferDeformConv, nullptr, kSumsProducts},
};
// clang-format on

}  // namespace

std::span<const OpDef> PatchOps() { return kPatchOps; }

}  // namespace tenon

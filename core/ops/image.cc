#include "core/ops/image.h"

#include <algorithm>

#include "core/ops/validation.h"

namespace tenon {
namespace {

using AttributeType::kString;

constexpr int64_t kChannelBlock = 4;

struct ImageAxes {
  int row;
  int column;
  int channel;  // Within a block, in nhwcd4.
};

ImageAxes AxesOf(ImageFormat format) {
  if (format == ImageFormat::kNchw) return {.row = 2, .column = 3, .channel = 1};
  if (format == ImageFormat::kNhwc) return {.row = 1, .column = 2, .channel = 3};
  return {.row = 1, .column = 3, .channel = 4};
}

// Validates input 0 as the image to sample.
absl::StatusOr<SamplingParams> ResolveSampling(const Problem& problem) {
  const Operator& op = *problem.op;
  const View& src = problem.inputs[0];
  const SamplingParams params = {.interpolation = op.Choice<Interpolation>("interpolation"),
                                 .border = op.Choice<Border>("border"),
                                 .format = op.Choice<ImageFormat>("format"),
                                 .border_values = op.Floats("border_value")};
  const bool blocked = params.format == ImageFormat::kNhwcd4;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, blocked ? 5 : 4));
  if (blocked && src.shape.back() != kChannelBlock) {
    return InvalidError("an nhwcd4 image must have shape (N, H, C/4, W, 4), got ", src.shape);
  }
  const int64_t channels = ImageLayout::Of(src, params.format).channels;
  if (const auto given = std::ssize(params.border_values); given != 1 && given != channels) {
    return InvalidError("'border_value' must have 1 or ", channels, " values, got ", given);
  }
  return params;
}

absl::Status InferRemap(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const SamplingParams params, ResolveSampling(problem));
  const View& src = problem.inputs[0];
  const Dims& map = problem.inputs[1].shape;
  if (map.size() != 4 || map[3] != 2 || (map[0] != 1 && map[0] != src.shape[0])) {
    return InvalidError("input 'map' must have shape (N, height, width, 2) with N = 1 or the ",
                        "source's ", src.shape[0], ", got ", map);
  }
  Dims shape = src.shape;
  shape[AxesOf(params.format).row] = map[1];
  shape[AxesOf(params.format).column] = map[2];
  if (src.empty() && !shape.contains(0)) {
    return InvalidError("there is no pixel to sample in a source of shape ", src.shape);
  }
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, shape));
  problem.SetOutputLike(0, src.dtype, shape, src);
  problem.updates_output = params.border == Border::kTransparent;
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr DTypeSet kPixels =
    kHalfFloats | DTypeSet{DType::kF32, DType::kU8, DType::kI8, DType::kU16};

constexpr OpDef kOps[] = {
    {.name = "Remap",
     .summary = "Samples an image at the (x, y) positions of a map.",
     .inputs = {{"src", kPixels}, {"map", {DType::kF32}},
                {"dst", kPixels, kOptional | kLikeFirst | kDestination}},
     .outputs = {{"output"}},
     .attributes = {{"border", kString, "replicate",
                     "replicate,constant,reflect,reflect_101,wrap,transparent"},
                    {"border_value", AttributeType::kFloats, "0"},
                    {"format", kString, "nhwc", "nhwc,nchw,nhwcd4"},
                    {"interpolation", kString, "linear", "nearest,linear,cubic"}},
     .infer = InferRemap,
     .traits = kSumsProducts | kNeedsFiniteInput | kRoundsToCodes},
};

}  // namespace

ImageLayout ImageLayout::Of(const Layout& layout, ImageFormat format) {
  const ImageAxes axes = AxesOf(format);
  ImageLayout image = {.batch = layout.shape[0],
                       .height = layout.shape[axes.row],
                       .width = layout.shape[axes.column],
                       .channels = layout.shape[axes.channel],
                       .batch_stride = layout.strides[0],
                       .row_stride = layout.strides[axes.row],
                       .column_stride = layout.strides[axes.column],
                       .channel_stride = layout.strides[axes.channel],
                       .block = std::max<int64_t>(layout.shape[axes.channel], 1)};
  if (format == ImageFormat::kNhwcd4) {
    image.channels *= layout.shape[2];
    image.block_stride = layout.strides[2];
  }
  return image;
}

std::span<const OpDef> ImageOps() { return kOps; }

}  // namespace tenon

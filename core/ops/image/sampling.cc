#include "core/ops/image/sampling.h"

#include "absl/strings/str_join.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

constexpr int64_t kChannelBlock = 4;
// Beyond this, f32 cannot tell one pixel from the next.
constexpr int64_t kMaxSide = 1 << 24;

}  // namespace

absl::StatusOr<SamplingParams> ResolveSampling(const Problem& problem, size_t image) {
  const Operator& op = *problem.op;
  const View& src = problem.inputs[image];
  const SamplingParams params = {.interpolation = op.Choice<Interpolation>("interpolation"),
                                 .border = op.Choice<Border>("border"),
                                 .format = op.Choice<ImageFormat>("format"),
                                 .border_values = op.Floats("border_value")};
  const bool blocked = params.format == ImageFormat::kNhwcd4;
  TENON_RETURN_IF_ERROR(CheckRank(problem, image, blocked ? 5 : 4));
  if (blocked && src.shape.back() != kChannelBlock) {
    return InvalidError("an nhwcd4 image must have shape (N, H, C/4, W, 4), got ", src.shape);
  }
  const int64_t channels = ImageLayout::Of(src, params.format).channels;
  if (const auto given = std::ssize(params.border_values); given != 1 && given != channels) {
    return InvalidError("'border_value' must have 1 or ", channels, " values, got ", given);
  }
  return params;
}

absl::StatusOr<ImageSize> ResolveSize(const Operator& op) {
  const std::span<const int64_t> size = op.Ints("size");
  if (size.size() != 2 || size[0] < 0 || size[1] < 0 || size[0] > kMaxSide || size[1] > kMaxSide) {
    return InvalidError("'size' must be a height and a width from 0 to ", kMaxSide, ", got [",
                        absl::StrJoin(size, ", "), "]");
  }
  return ImageSize{.height = size[0], .width = size[1]};
}

absl::StatusOr<ImageSize> ResolveMap(const Dims& map, int64_t batch) {
  if (map.size() != 4 || map[3] != 2 || (map[0] != 1 && map[0] != batch)) {
    return InvalidError("input 'map' must have shape (N, height, width, 2) with N = 1 or the ",
                        "source's ", batch, ", got ", map);
  }
  return ImageSize{.height = map[1], .width = map[2]};
}

absl::Status CheckHasPixels(const Dims& source, const Dims& sampled) {
  if (!source.contains(0) || sampled.contains(0)) return absl::OkStatus();
  return InvalidError("there is no pixel to sample in a source of shape ", source);
}

absl::Status SetSampledOutput(Problem& problem, const SamplingParams& params, int64_t batch,
                              ImageSize size) {
  const View& src = problem.inputs[0];
  Dims shape = WithSize(src.shape, params.format, size);
  shape[0] = batch;
  TENON_RETURN_IF_ERROR(CheckHasPixels(src.shape, shape));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, problem.inputs.size() - 1, shape));
  problem.SetOutputLike(0, src.dtype, shape, src);
  problem.updates_output = params.border == Border::kTransparent;
  SetParams(problem, params);
  return absl::OkStatus();
}

}  // namespace tenon

#include "core/ops/image/blur.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

constexpr int64_t kMaxKernel = 4095;

// What OpenCV takes for a short kernel without a sigma; empty for longer ones.
CountedWhenLong<double> CustomaryWeights(int64_t size) {
  if (size == 3) return {1, 2, 1};
  if (size == 5) return {1, 4, 6, 4, 1};
  if (size == 7) return {2, 7, 14, 18, 14, 7, 2};
  if (size == 9) return {4, 13, 30, 51, 60, 51, 30, 13, 4};
  return {};
}

// Either of `size` and `sigma` may be 0, and then follows from the other.
absl::StatusOr<CountedWhenLong<double>> Weights(int64_t size, double sigma, DType dtype) {
  if (!(sigma >= 0 && sigma <= kMaxKernel)) {
    return InvalidError("sigma must be 0 to ", kMaxKernel, ", got ", sigma);
  }
  if (size == 0 && sigma == 0) return InvalidError("expected kernel_shape or sigma, got neither");
  if (size == 0) size = std::llround(sigma * (SizeOf(dtype) == 1 ? 6 : 8) + 1) | 1;
  if (size < 0 || size % 2 == 0) return InvalidError("kernel_shape must be odd, got ", size);
  if (size > kMaxKernel)
    return LimitError("a kernel has at most ", kMaxKernel, " taps, got ", size);

  const int64_t radius = size / 2;
  CountedWhenLong<double> weights = sigma == 0 ? CustomaryWeights(size) : CountedWhenLong<double>();
  if (sigma == 0) sigma = 0.3 * static_cast<double>(radius - 1) + 0.8;
  for (int64_t tap = std::ssize(weights); tap < size; ++tap) {
    const double distance = static_cast<double>(tap - radius) / sigma;
    weights.push_back(std::exp(-distance * distance / 2));
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

absl::StatusOr<CountedWhenLong<double>> GivenWeights(const Operator& op, std::string_view name) {
  const std::span<const float> given = op.Floats(name);
  if (given.empty()) return InvalidError(name, " must not be empty");
  if (std::ssize(given) > kMaxKernel)
    return LimitError("a kernel has at most ", kMaxKernel, " taps, got ", given.size());
  for (const float weight : given) {
    if (!std::isfinite(weight)) return InvalidError(name, " must be finite, got ", weight);
  }
  return CountedWhenLong<double>(given.begin(), given.end());
}

// All but the weights.
absl::StatusOr<BlurParams> ResolveImage(const Problem& problem) {
  const Operator& op = *problem.op;
  const View& src = problem.inputs[0];
  BlurParams params;
  params.border = op.Choice<Border>("border");
  params.format = op.Choice<ImageFormat>("format");
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const ImageLayout image = ImageLayout::Of(src, params.format);
  if (image.height == 0 || image.width == 0)
    return InvalidError("the source is empty: ", src.shape);
  return params;
}

absl::Status InferSeparableFilter(Problem& problem) {
  const Operator& op = *problem.op;
  const View& src = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(BlurParams params, ResolveImage(problem));
  TENON_ASSIGN_OR_RETURN(params.y_weights, GivenWeights(op, "y_weights"));
  TENON_ASSIGN_OR_RETURN(params.x_weights, GivenWeights(op, "x_weights"));
  const DType dtype = op.Has("dtype") ? op.Type("dtype") : src.dtype;
  if (!kPixels.contains(dtype))
    return UnsupportedError("dtype must be one of ", kPixels.ToString(), ", got ", dtype);
  problem.SetOutputLike(0, dtype, src.shape, src);
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

absl::Status InferBlur(Problem& problem) {
  const Operator& op = *problem.op;
  const View& src = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(BlurParams params, ResolveImage(problem));
  const std::span<const int64_t> size = op.Ints("kernel_shape");
  const std::span<const float> sigma = op.Floats("sigma");
  if (size.empty() || size.size() > 2 || sigma.empty() || sigma.size() > 2) {
    return InvalidError("kernel_shape and sigma must each have one value, or one for the height ",
                        "and one for the width, got ", size.size(), " and ", sigma.size());
  }
  TENON_ASSIGN_OR_RETURN(params.y_weights, Weights(size.front(), sigma.front(), src.dtype));
  TENON_ASSIGN_OR_RETURN(params.x_weights, Weights(size.back(), sigma.back(), src.dtype));
  SetOutputLikeInput(problem);
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr AttributeSpec kBorder = {"border", AttributeType::kString, "reflect_101",
                                   "replicate,constant,reflect,reflect_101,wrap"};

constexpr OpDef kBlurOps[] = {
    {.name = "GaussianBlur",
     .summary = "Blurs an image with a Gaussian kernel.",
     .inputs = {{"src", kPixels}},
     .outputs = {{"dst"}},
     .attributes = {{"kernel_shape", AttributeType::kInts, "0"},
                    {"sigma", AttributeType::kFloats, "0"},
                    kBorder,
                    kTwoFormatsSpec},
     .infer = InferBlur,
     .traits = kSumsProducts | kRoundsToCodes},
    {.name = "SeparableFilter",
     .summary = "Correlates an image with one list of weights down it, and another across it.",
     .inputs = {{"src", kPixels}},
     .outputs = {{"dst"}},
     .attributes = {{"y_weights", AttributeType::kFloats, "1"},
                    {"x_weights", AttributeType::kFloats, "1"},
                    kBorder,
                    kTwoFormatsSpec,
                    {"dtype", AttributeType::kDType}},
     .infer = InferSeparableFilter,
     .traits = kSumsProducts | kRoundsToCodes},
};

}  // namespace

std::span<const OpDef> BlurOps() { return kBlurOps; }

}  // namespace tenon

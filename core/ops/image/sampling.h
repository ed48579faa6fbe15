// What the definitions of Remap, its gradients and the warps share.
#ifndef TENON_CORE_OPS_IMAGE_SAMPLING_H_
#define TENON_CORE_OPS_IMAGE_SAMPLING_H_

#include <cstdint>

#include "core/ops/image/image.h"
#include "core/ops/schema/problem.h"

namespace tenon {

inline constexpr DTypeSet kPixels =
    kHalfFloats | DTypeSet{DType::kF32, DType::kU8, DType::kI8, DType::kU16};

inline constexpr OperandSpec kDestinationSpec = {"dst", kPixels,
                                                 kOptional | kLikeFirst | kDestination};

inline constexpr AttributeSpec kBorderSpec = {
    "border", AttributeType::kString, "replicate",
    "replicate,constant,reflect,reflect_101,wrap,transparent"};
inline constexpr AttributeSpec kBorderValueSpec = {"border_value", AttributeType::kFloats, "0"};
inline constexpr AttributeSpec kFormatSpec = {"format", AttributeType::kString, "nhwc",
                                              "nhwc,nchw,nhwcd4"};
inline constexpr AttributeSpec kInterpolationSpec = {"interpolation", AttributeType::kString,
                                                     "linear", "nearest,linear,cubic"};
inline constexpr AttributeSpec kSizeSpec = {"size", AttributeType::kInts, kRequired};

inline constexpr uint32_t kSamplingTraits = kSumsProducts | kRoundsToCodes;

// Validates the attributes, and one input as an image in their format.
absl::StatusOr<SamplingParams> ResolveSampling(const Problem& problem, size_t image);

// The attribute `size`.
absl::StatusOr<ImageSize> ResolveSize(const Operator& op);

// Validates a map for a batch of images.
absl::StatusOr<ImageSize> ResolveMap(const Dims& map, int64_t batch);

// Refuses a source without pixels, unless nothing is sampled from it.
absl::Status CheckHasPixels(const Dims& source, const Dims& sampled);

// For an operator that samples input 0: sets the output and the parameters, and validates `dst`,
// its last input.
absl::Status SetSampledOutput(Problem& problem, const SamplingParams& params, int64_t batch,
                              ImageSize size);

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_SAMPLING_H_

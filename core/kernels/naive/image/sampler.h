// Reads an image at any position: the taps, their weights, the border and the rounding that every
// warp shares. A warp only says where each output pixel comes from.
#ifndef TENON_CORE_KERNELS_NAIVE_IMAGE_SAMPLER_H_
#define TENON_CORE_KERNELS_NAIVE_IMAGE_SAMPLER_H_

#include <array>
#include <cstdint>

#include "core/kernels/naive/common/border.h"
#include "core/kernels/naive/common/elements.h"
#include "core/ops/image/image.h"

namespace tenon::naive {

struct Pixel {
  int64_t image = 0;
  int64_t row = 0;
  int64_t column = 0;
};

int64_t OffsetOf(const ImageLayout& layout, const Pixel& pixel, int64_t channel);

struct AxisTap {
  int64_t index = kOutside;
  double weight = 0;
  double slope = 0;  // The weight's derivative by the position.
};

// Those that an interpolation does not use have no weight.
inline constexpr int kMaxTaps = 4;
using AxisTaps = std::array<AxisTap, kMaxTaps>;

// For a finite position on an axis that is not empty.
AxisTaps TapsAt(const SamplingParams& params, double position, int64_t length);

// Whether a transparent border leaves the pixel of this position as it was.
bool IsSkipped(const SamplingParams& params, const ImageLayout& source, double x, double y);

class Sampler {
 public:
  // Both images have the format of `params`, which must outlive the sampler.
  Sampler(const SamplingParams& params, const View& source, const View& destination);

  const ImageLayout& destination() const { return destination_layout_; }

  // Writes every channel of a pixel from the position (x, y) in one of the source's images.
  void Sample(int64_t image, double x, double y, const Pixel& pixel) const;

 private:
  // As the destination would hold it.
  double Rounded(double value) const;

  const SamplingParams& params_;
  Reals source_;
  Reals destination_;
  ImageLayout source_layout_;
  ImageLayout destination_layout_;
};

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_IMAGE_SAMPLER_H_

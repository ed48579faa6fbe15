// Reads an image at any position: the taps, their weights, the border and the rounding that every
// warp shares. A warp only says where each output pixel comes from.
#ifndef TENON_CORE_KERNELS_NAIVE_SAMPLER_H_
#define TENON_CORE_KERNELS_NAIVE_SAMPLER_H_

#include <cstdint>

#include "core/kernels/naive/elements.h"
#include "core/ops/image.h"

namespace tenon::naive {

struct Pixel {
  int64_t image = 0;
  int64_t row = 0;
  int64_t column = 0;
};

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

#endif  // TENON_CORE_KERNELS_NAIVE_SAMPLER_H_

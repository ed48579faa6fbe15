// Combines any number of weighted pixels into one, a batch at a time.
#ifndef TENON_CORE_KERNELS_SIMD_SAMPLING_PIXEL_MIXER_H_
#define TENON_CORE_KERNELS_SIMD_SAMPLING_PIXEL_MIXER_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/common/pixel_rows.h"

namespace tenon::simd {

class PixelMixer {
 public:
  // It takes their sum, or else the largest.
  PixelMixer(int64_t channels, bool takes_maximum)
      : channels_(channels), takes_maximum_(takes_maximum) {}

  void Begin(float* to) {
    to_ = to;
    count_ = 0;
  }

  void Add(const float* pixel, float weight) {
    if (count_ == kBatch) {
      Finish();
      pixels_[0] = to_;
      weights_[0] = 1;
      count_ = 1;
    }
    pixels_[count_] = pixel;
    weights_[count_++] = weight;
  }

  // No pixel at all gives 0. The factor is for a sum.
  void Finish(float factor = 1) const {
    if (takes_maximum_ && count_ != 0)
      return LargestOfPixels(pixels_.data(), weights_.data(), count_, channels_, to_);
    BlendPixels(pixels_.data(), weights_.data(), count_, factor, channels_, to_);
  }

 private:
  static constexpr int64_t kBatch = 64;

  int64_t channels_;
  bool takes_maximum_;
  float* to_ = nullptr;
  int64_t count_ = 0;
  std::array<const float*, kBatch> pixels_{};
  std::array<float, kBatch> weights_{};
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_SAMPLING_PIXEL_MIXER_H_

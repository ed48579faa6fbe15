#include "core/ops/nn/regions.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/element.h"

namespace tenon {

RoiAlignParams RoiAlignParams::Of(const Operator& op) {
  return {op.String("coordinate_transformation_mode") == "half_pixel", op.String("mode") == "max",
          op.Float("spatial_scale"), op.Int("sampling_ratio")};
}

RoiBin::RoiBin(const RoiAlignParams& params, double from, double to, int64_t bins, int64_t bin,
               int64_t length)
    : length_(length) {
  const double extent = (to - from) * params.scale;
  const double size =
      (params.half_pixel ? extent : std::max(extent, 1.0)) / static_cast<double>(bins);
  count = params.sampling_ratio > 0 ? static_cast<double>(params.sampling_ratio)
                                    : std::max(std::ceil(static_cast<float>(size)), 0.0F);
  step_ = size / count;
  start_ = from * params.scale - (params.half_pixel ? 0.5 : 0) + static_cast<double>(bin) * size +
           step_ / 2;
  end = std::isfinite(count) ? ConvertElement<int64_t>(count) : 0;
  if (step_ > 0) {
    begin = std::clamp<int64_t>(ConvertElement<int64_t>((-1 - start_) / step_), 0, end);
    end = std::clamp<int64_t>(
        ConvertElement<int64_t>((static_cast<double>(length) - start_) / step_ + 2), begin, end);
  }
}

RoiBin::Taps RoiBin::At(int64_t sample) const {
  const double position = start_ + static_cast<double>(sample) * step_;
  if (!(position >= -1 && position <= static_cast<double>(length_))) return {};
  const double inside = std::clamp(position, 0.0, static_cast<double>(length_ - 1));
  const auto low = static_cast<int64_t>(inside);
  const double fraction = inside - static_cast<double>(low);
  return {{low, std::min(low + 1, length_ - 1)}, {1 - fraction, fraction}};
}

// As in Fast R-CNN, the edges are worked out in f32, and a region is at least one pixel long.
PixelRange PixelsOfBin(float from, float to, float scale, int64_t bins, int64_t bin,
                       int64_t length) {
  const float start = std::round(from * scale);
  const float size = std::max(std::round(to * scale) - start + 1, 1.0F) / static_cast<float>(bins);
  const auto inside = [&](float offset) {
    return std::clamp<int64_t>(ConvertElement<int64_t>(start + offset), 0, length);
  };
  const int64_t first = inside(std::floor(static_cast<float>(bin) * size));
  const int64_t end = inside(std::ceil(static_cast<float>(bin + 1) * size));
  return {first, std::max<int64_t>(end - first, 0)};
}

}  // namespace tenon

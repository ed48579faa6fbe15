#include "core/kernels/naive/image/frame.h"

#include <cmath>

#include "core/tensor/element.h"

namespace tenon::naive {

double RoundToCode(double value) { return std::round(value + std::copysign(1e-9, value)); }

void StorePixel(const View& image, int64_t offset, double value) {
  const bool rounds = kIntegers.contains(image.dtype);
  StorerFor<double>(image.dtype)(image.data, offset, rounds ? RoundToCode(value) : value);
}

Color ColorAt(const ColorParams& params, std::span<const View> planes, int64_t frame, int64_t y,
              int64_t x) {
  Color color = {params.matrix[0][3], params.matrix[1][3], params.matrix[2][3]};
  for (size_t i = 0; i < 3; ++i) {
    const Component& component = params.source().components[i];
    const View& plane = planes[component.plane];
    const int64_t element = (x >> component.x_shift) * component.step + component.offset;
    const int64_t channels = plane.shape[3];
    const int64_t offset =
        plane.OffsetOf({frame, y >> component.y_shift, element / channels, element % channels});
    const double sample =
        params.IsDeep() ? plane.as<uint16_t>()[offset] : plane.as<uint8_t>()[offset];
    for (size_t c = 0; c < 3; ++c) color[c] += params.matrix[c][i] * sample;
  }
  return color;
}

}  // namespace tenon::naive

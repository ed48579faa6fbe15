// What the kernels that resample images and convert colours share.
#ifndef TENON_CORE_KERNELS_NAIVE_IMAGE_FRAME_H_
#define TENON_CORE_KERNELS_NAIVE_IMAGE_FRAME_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/ops/image/color.h"
#include "core/tensor/view.h"

namespace tenon::naive {

// Half away from zero. A sum of thirds that is meant to be a tie may fall just short of it.
double RoundToCode(double value);

// Rounds and saturates for an integer dtype.
void StorePixel(const View& image, int64_t offset, double value);

using Color = std::array<double, 3>;

// A pixel of the frame in the result's channels, neither rounded nor clipped.
Color ColorAt(const ColorParams& params, std::span<const View> planes, int64_t frame, int64_t y,
              int64_t x);

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_IMAGE_FRAME_H_

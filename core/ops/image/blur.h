// SeparableFilter(src) and GaussianBlur(src): weights along an image's height, and along its width.
#ifndef TENON_CORE_OPS_IMAGE_BLUR_H_
#define TENON_CORE_OPS_IMAGE_BLUR_H_

#include <span>

#include "core/base/counted.h"
#include "core/ops/image/image.h"

namespace tenon {

struct BlurParams {
  // Weight i of n is for the pixel that lies i - n / 2 further on.
  CountedWhenLong<double> y_weights;
  CountedWhenLong<double> x_weights;
  Border border = Border::kReflect101;  // A constant one is 0.
  ImageFormat format = ImageFormat::kNhwc;
};

std::span<const OpDef> BlurOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_BLUR_H_

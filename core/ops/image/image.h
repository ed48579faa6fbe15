// What the image operators share: formats, sizes, borders and interpolation.
#ifndef TENON_CORE_OPS_IMAGE_IMAGE_H_
#define TENON_CORE_OPS_IMAGE_IMAGE_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// These three are in the order of their attributes' choices.
enum class Interpolation { kNearest, kLinear, kCubic };
enum class Border { kReplicate, kConstant, kReflect, kReflect101, kWrap, kTransparent };
enum class ImageFormat { kNhwc, kNchw, kNhwcd4 };

inline constexpr AttributeSpec kTwoFormatsSpec = {"format", AttributeType::kString, "nhwc",
                                                  "nhwc,nchw"};

// An image of any format, by its axes' meanings. Strides count elements.
struct ImageLayout {
  static ImageLayout Of(const Layout& layout, ImageFormat format);

  int64_t ChannelOffset(int64_t channel) const {
    return channel / block * block_stride + channel % block * channel_stride;
  }

  int64_t batch = 0;
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  int64_t batch_stride = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
  int64_t channel_stride = 0;
  // Channels lie in blocks: of 4 in nhwcd4, and otherwise one block holds them all.
  int64_t block = 1;
  int64_t block_stride = 0;
};

struct ImageSize {
  int64_t height = 0;
  int64_t width = 0;
};

// An image's shape with another height and width.
Dims WithSize(Dims image, ImageFormat format, ImageSize size);

// How an image is read at a position between or outside its pixels.
struct SamplingParams {
  // Not yet rounded to the dtype.
  float BorderValue(int64_t channel) const {
    return border_values[border_values.size() == 1 ? 0 : channel];
  }

  Interpolation interpolation = Interpolation::kLinear;
  Border border = Border::kReplicate;
  ImageFormat format = ImageFormat::kNhwc;
  std::span<const float> border_values;  // The Operator's: one, or one for each channel.
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_IMAGE_H_

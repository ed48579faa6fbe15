#include "core/ops/image/image.h"

#include <algorithm>

namespace tenon {
namespace {

struct ImageAxes {
  int row;
  int column;
  int channel;  // Within a block, in nhwcd4.
};

ImageAxes AxesOf(ImageFormat format) {
  if (format == ImageFormat::kNchw) return {.row = 2, .column = 3, .channel = 1};
  if (format == ImageFormat::kNhwc) return {.row = 1, .column = 2, .channel = 3};
  return {.row = 1, .column = 3, .channel = 4};
}

}  // namespace

ImageLayout ImageLayout::Of(const Layout& layout, ImageFormat format) {
  const ImageAxes axes = AxesOf(format);
  ImageLayout image = {.batch = layout.shape[0],
                       .height = layout.shape[axes.row],
                       .width = layout.shape[axes.column],
                       .channels = layout.shape[axes.channel],
                       .batch_stride = layout.strides[0],
                       .row_stride = layout.strides[axes.row],
                       .column_stride = layout.strides[axes.column],
                       .channel_stride = layout.strides[axes.channel],
                       .block = std::max<int64_t>(layout.shape[axes.channel], 1)};
  if (format == ImageFormat::kNhwcd4) {
    image.channels *= layout.shape[2];
    image.block_stride = layout.strides[2];
  }
  return image;
}

Dims WithSize(Dims image, ImageFormat format, ImageSize size) {
  image[AxesOf(format).row] = size.height;
  image[AxesOf(format).column] = size.width;
  return image;
}

}  // namespace tenon

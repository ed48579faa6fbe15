#include "core/kernels/simd/image/frame.h"

#include <algorithm>
#include <tuple>

#include "core/kernels/simd/image/plane_stack.h"

namespace tenon::simd {
namespace {

Packing PackingOf(const ColorParams& params) {
  const FormatInfo& format = params.source();
  if (params.IsDeep()) return Packing::kDeep;
  if (format.planes > 1) return format.planes == 2 ? Packing::kSemiPlanar : Packing::kPlanar;
  if (format.IsYuv()) return params.from == PixelFormat::kYuyv ? Packing::kYuyv : Packing::kUyvy;
  if (format.channels == 1) return Packing::kGray;
  return format.channels == 3 ? Packing::kThreeChannels : Packing::kFourChannels;
}

}  // namespace

FrameFormat FrameFormat::Of(const ColorParams& params) {
  const std::array<Component, 3>& components = params.source().components;
  std::array<int, 4> order = {0, 1, 2, 3};
  std::ranges::sort(std::span(order).first(3), {}, [&](int i) {
    return std::tuple(components[i].x_shift, components[i].plane, components[i].offset, i);
  });
  FrameFormat format = {PackingOf(params)};
  for (size_t c = 0; c < 3; ++c) {
    format.components[c] = components[order[c]];
    for (size_t i = 0; i < 4; ++i)
      format.matrix[c][i] = static_cast<float>(params.matrix[c][order[i]]);
  }
  return format;
}

Frame Frame::Of(std::span<const View> planes, int64_t index) {
  Frame frame;
  for (int i = 0; i < kMaxPlanes; ++i) {
    const View& plane = planes[planes[i].present() ? i : 0];
    const auto size = static_cast<int64_t>(SizeOf(plane.dtype));
    frame.data[i] = plane.as<uint8_t>() + index * plane.strides[0] * size;
    frame.pitch[i] = plane.shape[1] > 1 ? plane.strides[1] * size : 0;
  }
  return frame;
}

void PackPlanes(Problem& problem) {
  for (int i = 0; i < kMaxPlanes; ++i) PackRows(problem.inputs[i]);
}

}  // namespace tenon::simd

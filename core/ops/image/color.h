// Pixel formats, and ConvertColor(src, plane1?, plane2?). Each plane of a frame is an input of its
// own, a u8 or u16 (N, height, width, channels) view, and so has its own address and row stride.
#ifndef TENON_CORE_OPS_IMAGE_COLOR_H_
#define TENON_CORE_OPS_IMAGE_COLOR_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// In the order of the attributes' choices.
enum class PixelFormat {
  kRgb,
  kBgr,
  kGray,
  kRgba,
  kBgra,
  kNv12,
  kNv21,
  kI420,
  kYuyv,
  kUyvy,
  kP010
};

inline constexpr int kMaxPlanes = 3;

// Where one of a frame's components lies: R, G or B, or else Y, U or V. The sample of the pixel
// (x, y) is in the plane's row y >> y_shift, at its element (x >> x_shift) * step + offset.
struct Component {
  int plane = 0;
  int offset = 0;
  int step = 1;
  int x_shift = 0;
  int y_shift = 0;
};

struct FormatInfo {
  static const FormatInfo& Of(PixelFormat format);
  bool IsYuv() const { return components[1].x_shift != 0; }

  int planes;
  int channels;                         // Of the first plane. A fourth is alpha.
  std::array<Component, 3> components;  // Gray has the same one three times.
};

// A channel of the result, before it is clipped: the weights of the three components, and a bias.
using ColorRow = std::array<double, 4>;

struct ColorParams {
  const FormatInfo& source() const { return FormatInfo::Of(from); }
  const FormatInfo& target() const { return FormatInfo::Of(to); }
  int channels() const { return target().channels; }
  bool IsDeep() const { return dtype == DType::kU16; }

  PixelFormat from = PixelFormat::kRgb;
  PixelFormat to = PixelFormat::kRgb;
  int64_t batch = 0;
  int64_t height = 0;
  int64_t width = 0;
  DType dtype = DType::kU8;  // The source's.
  // To 8-bit codes, in the result's order or as Y, U and V. Gray has the same row three times.
  std::array<ColorRow, 3> matrix{};
  double alpha_scale = 1;
};

inline constexpr DTypeSet kFrameSamples = {DType::kU8, DType::kU16};

// Attributes that every operator which reads a frame has, beside `to`.
inline constexpr AttributeSpec kFromAttribute = {
    "from", AttributeType::kString, kRequired,
    "rgb,bgr,gray,rgba,bgra,nv12,nv21,i420,yuyv,uyvy,p010"};
inline constexpr AttributeSpec kYuvMatrixAttribute = {"yuv_matrix", AttributeType::kString, "bt601",
                                                      "bt601,bt709,bt2020"};
inline constexpr AttributeSpec kYuvRangeAttribute = {"yuv_range", AttributeType::kString, "limited",
                                                     "limited,full"};
// Of a u16 sample, counted from the lowest. 0 is all of them.
inline constexpr AttributeSpec kBitsAttribute = {"bits", AttributeType::kInt, "0"};
// A YUYV or UYVY row always holds whole pairs of pixels; this says that the last pixel is only
// padding.
inline constexpr AttributeSpec kOddWidthAttribute = {"odd_width", AttributeType::kInt, "0"};

// Validates the planes, which are the first three inputs.
absl::StatusOr<ColorParams> ResolveColor(const Problem& problem);

std::span<const OpDef> ColorOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_COLOR_H_

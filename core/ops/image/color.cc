#include "core/ops/image/color.h"

#include <cmath>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using ColorMatrix = std::array<ColorRow, 3>;

constexpr Component kLuma;
constexpr auto kFormats = std::to_array<FormatInfo>({
    {1, 3, {{{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}}},              // rgb
    {1, 3, {{{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}}},              // bgr
    {1, 1, {{kLuma, kLuma, kLuma}}},                          // gray
    {1, 4, {{{0, 0, 4}, {0, 1, 4}, {0, 2, 4}}}},              // rgba
    {1, 4, {{{0, 2, 4}, {0, 1, 4}, {0, 0, 4}}}},              // bgra
    {2, 1, {{kLuma, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}}}},      // nv12
    {2, 1, {{kLuma, {1, 1, 2, 1, 1}, {1, 0, 2, 1, 1}}}},      // nv21
    {3, 1, {{kLuma, {1, 0, 1, 1, 1}, {2, 0, 1, 1, 1}}}},      // i420
    {1, 2, {{{0, 0, 2}, {0, 1, 4, 1, 0}, {0, 3, 4, 1, 0}}}},  // yuyv
    {1, 2, {{{0, 1, 2}, {0, 0, 4, 1, 0}, {0, 2, 4, 1, 0}}}},  // uyvy
    {2, 1, {{kLuma, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}}}},      // p010
});

// The shares of red, green and blue in luma.
ColorRow LumaRow(const Operator& op) {
  if (op.String("yuv_matrix") == "bt709") return {0.2126, 0.7152, 0.0722, 0};
  if (op.String("yuv_matrix") == "bt2020") return {0.2627, 0.678, 0.0593, 0};
  return {0.299, 0.587, 0.114, 0};
}

ColorMatrix YuvToRgb(const Operator& op, bool luma_only) {
  const auto [red, green, blue, unused] = LumaRow(op);
  const bool full = op.String("yuv_range") == "full";
  const double luma_gain = full ? 1 : 255.0 / 219;
  const double chroma_gain = luma_only ? 0 : (full ? 1 : 255.0 / 224);
  const double v_to_red = 2 * (1 - red) * chroma_gain;
  const double u_to_blue = 2 * (1 - blue) * chroma_gain;
  ColorMatrix matrix = {{{luma_gain, 0, v_to_red},
                         {luma_gain, -u_to_blue * blue / green, -v_to_red * red / green},
                         {luma_gain, u_to_blue, 0}}};
  for (ColorRow& row : matrix) row[3] = -luma_gain * (full ? 0 : 16) - 128 * (row[1] + row[2]);
  return matrix;
}

ColorMatrix RgbToYuv(const Operator& op) {
  const auto [red, green, blue, unused] = LumaRow(op);
  const bool full = op.String("yuv_range") == "full";
  const double y = full ? 1 : 219.0 / 255;
  const double u = (full ? 1 : 224.0 / 255) / (2 * (1 - blue));
  const double v = (full ? 1 : 224.0 / 255) / (2 * (1 - red));
  return {{{y * red, y * green, y * blue, full ? 0.0 : 16.0},
           {-u * red, -u * green, u * (1 - blue), 128},
           {v * (1 - red), -v * green, -v * blue, 128}}};
}

// Between 8-bit codes.
ColorMatrix MatrixFor(const Operator& op, const ColorParams& params) {
  ColorMatrix matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  if (params.target().IsYuv()) return params.source().IsYuv() ? matrix : RgbToYuv(op);
  if (params.source().IsYuv()) {
    matrix = YuvToRgb(op, params.to == PixelFormat::kGray);
  } else if (params.from == PixelFormat::kGray) {
    matrix.fill({1, 0, 0, 0});
  } else if (params.to == PixelFormat::kGray) {
    matrix.fill(LumaRow(op));
  }
  if (params.to == PixelFormat::kBgr || params.to == PixelFormat::kBgra)
    std::swap(matrix[0], matrix[2]);
  return matrix;
}

// Limited range gains its further bits at the bottom. Full range spans all of its codes.
absl::Status ScaleForDepth(const Operator& op, ColorParams& params) {
  const bool p010 = params.from == PixelFormat::kP010;
  if (p010 && !params.IsDeep()) return InvalidError("p010 has samples of u16, got ", params.dtype);
  const int64_t most = p010 ? 10 : BitsOf(params.dtype);
  const int64_t least = p010 ? 10 : 8;
  const int64_t bits = op.Int("bits") == 0 ? most : op.Int("bits");
  if (bits < least || bits > most) {
    return InvalidError("bits must be 0, or from ", least, " to ", most, " for ", op.String("from"),
                        " of ", params.dtype, ", got ", bits);
  }
  const double step = p010 ? 64 : 1;  // Its bits are the highest.
  const double codes = std::ldexp(1, static_cast<int>(bits));
  const bool limited = params.source().IsYuv() && op.String("yuv_range") == "limited";
  const double scale = (limited ? 256 / codes : 255 / (codes - 1)) / step;
  const double chroma_shift = params.source().IsYuv() ? 128 - codes / 2 * step * scale : 0;
  for (ColorRow& row : params.matrix) {
    row[3] += (row[1] + row[2]) * chroma_shift;
    for (size_t i = 0; i < 3; ++i) row[i] *= scale;
  }
  params.alpha_scale = scale;
  return absl::OkStatus();
}

Dims ChromaShape(const ColorParams& params, const FormatInfo& format) {
  return {params.batch, CeilDiv<int64_t>(params.height, 2), CeilDiv<int64_t>(params.width, 2),
          format.components[1].step};
}

absl::Status CheckPlane(const Problem& problem, int index, const Dims& expected) {
  const View& plane = problem.inputs[index];
  const std::string_view name = problem.op->def().input(index).name;
  const std::string_view format = problem.op->String("from");
  if (!plane.present()) {
    return InvalidError(format, " needs the input '", name, "', of shape ", expected);
  }
  if (plane.shape != expected) {
    return InvalidError("for ", format, ", input '", name, "' must have the shape ", expected,
                        ", got ", plane.shape);
  }
  return absl::OkStatus();
}

absl::Status InferConvertColor(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const ColorParams params, ResolveColor(problem));
  const int planes = params.target().planes;
  if (std::ssize(problem.outputs) != planes) {
    return InvalidError(problem.op->String("to"), " has ", planes,
                        " plane(s), one for each output, ", "but ", problem.outputs.size(),
                        " were asked for");
  }
  problem.SetOutput(0, DType::kU8, {params.batch, params.height, params.width, params.channels()});
  for (int plane = 1; plane < planes; ++plane)
    problem.SetOutput(plane, DType::kU8, ChromaShape(params, params.target()));
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kColorOps[] = {
    {.name = "ConvertColor",
     .summary = "Converts a frame's planes to RGB, BGR, RGBA, BGRA, gray or 4:2:0 YUV.",
     .inputs = {{"src", kFrameSamples},
                {"plane1", kFrameSamples, kOptional | kLikeFirst},
                {"plane2", kFrameSamples, kOptional | kLikeFirst}},
     .outputs = {{"dst"}, {"dst1", kPlainDTypes, kOptional}, {"dst2", kPlainDTypes, kOptional}},
     .attributes = {kFromAttribute,
                    {"to", AttributeType::kString, kRequired,
                     "rgb,bgr,gray,rgba,bgra,nv12,nv21,i420"},
                    kYuvMatrixAttribute,
                    kYuvRangeAttribute,
                    kOddWidthAttribute,
                    kBitsAttribute},
     .infer = InferConvertColor,
     .traits = kRoundsToCodes},
};

}  // namespace

const FormatInfo& FormatInfo::Of(PixelFormat format) {
  return kFormats[static_cast<size_t>(format)];
}

absl::StatusOr<ColorParams> ResolveColor(const Problem& problem) {
  const Operator& op = *problem.op;
  const Dims& shape = problem.inputs[0].shape;
  if (shape.size() != 4) {
    return InvalidError("input 'src' must be (N, height, width, channels), got ", shape);
  }
  ColorParams params = {
      op.Choice<PixelFormat>("from"), op.Choice<PixelFormat>("to"), shape[0], shape[1], shape[2],
      problem.inputs[0].dtype};
  const FormatInfo& format = params.source();
  TENON_RETURN_IF_ERROR(CheckPlane(problem, 0, {shape[0], shape[1], shape[2], format.channels}));
  if (params.height == 0 || params.width == 0) return InvalidError("the source is empty: ", shape);
  for (int plane = 1; plane < kMaxPlanes; ++plane) {
    if (plane < format.planes) {
      TENON_RETURN_IF_ERROR(CheckPlane(problem, plane, ChromaShape(params, format)));
    } else if (problem.inputs[plane].present()) {
      return InvalidError(op.String("from"), " has ", format.planes, " plane(s), but input '",
                          op.def().input(plane).name, "' was given");
    }
  }
  const bool in_pairs = format.IsYuv() && format.planes == 1;
  if (!in_pairs && op.Flag("odd_width")) {
    return InvalidError("odd_width is for yuyv and uyvy; the planes of ", op.String("from"),
                        " give their own width");
  }
  if (in_pairs && params.width % 2 != 0) {
    return InvalidError(op.String("from"), " rows hold whole pairs of pixels: for a width of ",
                        params.width, ", give a view of width ", params.width + 1,
                        " and set odd_width");
  }
  if (op.Flag("odd_width")) --params.width;
  params.matrix = MatrixFor(op, params);
  TENON_RETURN_IF_ERROR(ScaleForDepth(op, params));
  return params;
}

std::span<const OpDef> ColorOps() { return kColorOps; }

}  // namespace tenon

#include "core/ops/image/color.h"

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
});

// The shares of red, green and blue in luma.
ColorRow LumaRow(const Operator& op) {
  if (op.String("yuv_matrix") == "bt709") return {0.2126, 0.7152, 0.0722, 0};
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

ColorMatrix MatrixFor(const Operator& op, PixelFormat from, PixelFormat to) {
  ColorMatrix matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  if (FormatInfo::Of(from).IsYuv()) {
    matrix = YuvToRgb(op, to == PixelFormat::kGray);
  } else if (from == PixelFormat::kGray) {
    matrix.fill({1, 0, 0, 0});
  } else if (to == PixelFormat::kGray) {
    matrix.fill(LumaRow(op));
  }
  if (to == PixelFormat::kBgr || to == PixelFormat::kBgra) std::swap(matrix[0], matrix[2]);
  return matrix;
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
  problem.SetOutput(0, DType::kU8, {params.batch, params.height, params.width, params.channels()});
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kColorOps[] = {
    {.name = "ConvertColor",
     .summary = "Converts a frame's planes to RGB, BGR, RGBA, BGRA or gray.",
     .inputs = {{"src", {DType::kU8}},
                {"plane1", {DType::kU8}, kOptional},
                {"plane2", {DType::kU8}, kOptional}},
     .outputs = {{"dst"}},
     .attributes = {kFromAttribute,
                    {"to", AttributeType::kString, kRequired, "rgb,bgr,gray,rgba,bgra"},
                    kYuvMatrixAttribute,
                    kYuvRangeAttribute,
                    kOddWidthAttribute},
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
  ColorParams params = {op.Choice<PixelFormat>("from"), op.Choice<PixelFormat>("to"), shape[0],
                        shape[1], shape[2]};
  const FormatInfo& format = params.source();
  TENON_RETURN_IF_ERROR(CheckPlane(problem, 0, {shape[0], shape[1], shape[2], format.channels}));
  if (params.height == 0 || params.width == 0) return InvalidError("the source is empty: ", shape);
  const Dims chroma = {params.batch, CeilDiv<int64_t>(params.height, 2),
                       CeilDiv<int64_t>(params.width, 2), format.components[1].step};
  for (int plane = 1; plane < kMaxPlanes; ++plane) {
    if (plane < format.planes) {
      TENON_RETURN_IF_ERROR(CheckPlane(problem, plane, chroma));
    } else if (problem.inputs[plane].present()) {
      return InvalidError(op.String("from"), " has ", format.planes, " plane(s), but input '",
                          op.def().input(plane).name, "' was given");
    }
  }
  if (params.from != PixelFormat::kYuyv && op.Flag("odd_width")) {
    return InvalidError("odd_width is for yuyv; the planes of ", op.String("from"),
                        " give their own width");
  }
  if (params.from == PixelFormat::kYuyv && params.width % 2 != 0) {
    return InvalidError("yuyv rows hold whole pairs of pixels: for a width of ", params.width,
                        ", give a view of width ", params.width + 1, " and set odd_width");
  }
  if (op.Flag("odd_width")) --params.width;
  params.matrix = MatrixFor(op, params.from, params.to);
  return params;
}

std::span<const OpDef> ColorOps() { return kColorOps; }

}  // namespace tenon

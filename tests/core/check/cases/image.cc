#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

struct Image {
  Dims Shape() const {
    if (format == "nchw") return {batch, channels, height, width};
    if (format == "nhwc") return {batch, height, width, channels};
    return {batch, height, channels / 4, width, 4};
  }

  std::string format;
  int64_t batch;
  int64_t channels;
  int64_t height;
  int64_t width;
};

Image DrawSize(Draw& draw, const std::string& format) {
  const int64_t channels =
      format == "nhwcd4" ? 4 * draw.Int(1, 2) : draw.Pick({1, 1, 2, 3, 3, 4, 4, 9});
  return {format, draw.Int(1, 2), channels, draw.Length(draw.large() ? 90 : 9),
          draw.Length(draw.large() ? 130 : 35)};
}

void DrawRemap(Draw& draw) {
  const Image source = DrawSize(draw, draw.Choice("format"));
  Image output = DrawSize(draw, source.format);
  output.batch = source.batch;
  output.channels = source.channels;
  draw.Data(source.Shape()).batched = true;
  // Some maps stay inside, where kernels skip the border; the others go two pixels past it.
  const bool inside = draw.OneIn(3);
  const Generator points = inside
                               ? Generator::Uniform(0, std::min(source.height, source.width) - 1)
                               : Generator::Uniform(-2, std::max(source.height, source.width) + 1);
  const int64_t maps = draw.OneIn(3) ? 1 : source.batch;
  draw.Data({maps, output.height, output.width, 2}, points, DType::kF32).batched =
      maps == source.batch;
  if (draw.Choice("border") == "transparent" && draw.OneIn(2))
    draw.Data(output.Shape()).batched = true;
  // Whole numbers, which the f32 reference rounds no differently.
  std::vector<float> border(draw.OneIn(2) ? 1 : source.channels);
  for (float& value : border) value = static_cast<float>(draw.Int(-3, 20));
  draw.Set("border_value", border);
}

void DrawBlur(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  draw.SetInts("kernel_shape", Dims{2 * draw.Int(0, 5) + 1, 2 * draw.Int(0, 5) + 1});
  if (draw.OneIn(2))
    draw.Set("sigma", std::vector<float>{static_cast<float>(draw.Uniform(0.3, 3))});
}

void DrawOrientation(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  if (draw.Is("QuarterTurn")) draw.Set("turns", draw.Int(-1, 4));
}

void DrawResize(Draw& draw) {
  const Image source = DrawSize(draw, draw.OneIn(2) ? "nchw" : "nhwc");
  draw.Data(source.Shape()).batched = true;
  draw.SetInts("axes", source.format == "nchw" ? Dims{2, 3} : Dims{1, 2});
  draw.Flag("antialias");
  draw.Flag("exclude_outside");
  if (draw.OneIn(4)) draw.Flag("round_passes");
  if (draw.Choice("coordinate_transformation_mode") == "tf_crop_and_resize") {
    draw.Exact({4}, Generator::Uniform(-0.2, 1.2), DType::kF32);
  } else {
    draw.Absent();
  }
  if (draw.OneIn(2)) {
    draw.Exact({2}, Generator::Values({draw.Pick({0.5, 2.0, 0.7, 1.5})}), DType::kF32);
    return;
  }
  draw.Absent();
  draw.List(Dims{draw.Int(1, 2 * source.height), draw.Int(1, 2 * source.width)});
  draw.Set("keep_aspect_ratio_policy", "stretch");
}

// The three inputs that hold a frame's planes.
Image DrawFrame(Draw& draw, bool batched) {
  const std::string from = draw.Choice("from");
  Image frame = DrawSize(draw, "nhwc");
  const int chroma_planes = from == "i420" ? 2 : (from.starts_with("nv") ? 1 : 0);
  frame.channels = chroma_planes > 0 || from == "gray" ? 1 : std::ssize(from);
  if (!batched) frame.batch = 1;
  if (from == "yuyv") {
    frame.channels = 2;
    frame.width += frame.width % 2;
    draw.Flag("odd_width");
  }
  draw.Data(frame.Shape()).batched = batched;
  for (int plane = 0; plane < 2; ++plane) {
    if (plane < chroma_planes) {
      draw.Data({frame.batch, (frame.height + 1) / 2, (frame.width + 1) / 2, 2 / chroma_planes})
          .batched = batched;
    } else {
      draw.Absent();
    }
  }
  return frame;
}

void DrawConvertColor(Draw& draw) { DrawFrame(draw, true); }

void DrawPreprocess(Draw& draw) {
  const bool has_regions = draw.OneIn(3);
  const Image frame = DrawFrame(draw, !has_regions);
  const auto width = static_cast<double>(frame.width);
  const auto height = static_cast<double>(frame.height);
  if (has_regions) {
    const std::vector<double> boxes = {-1.5, -1, width / 2, height + 2, 0.25, 0, width, height};
    draw.Exact({draw.Int(1, 2), 4}, Generator::Values(boxes), DType::kF32);
  } else {
    draw.Absent();
  }
  if (draw.OneIn(4)) {
    draw.Exact({1, frame.height, frame.width, 2}, Generator::Uniform(-2, std::max(width, height)),
               DType::kF32);
  }
  const Image output = DrawSize(draw, "nhwc");
  draw.SetInts("size", Dims{output.height, output.width});
  draw.Flag("antialias");
  draw.Set("mean", std::vector<float>{draw.Pick({0.0F, 117.3F})});
  draw.Set("scale", std::vector<float>{draw.Pick({1.0F, 0.017F})});
  draw.Set("pad_value", std::vector<float>{114});
  draw.Set("dtype", static_cast<int64_t>(draw.Pick(
                        {DType::kF32, DType::kF32, DType::kF16, DType::kU8, DType::kI8})));
  draw.Outputs(draw.Int(1, 2));
}

}  // namespace

CaseGenerators ImageCases() {
  return {{{"ConvertColor"}, DrawConvertColor},
          {{"Flip", "QuarterTurn"}, DrawOrientation},
          {{"GaussianBlur"}, DrawBlur},
          {{"Preprocess"}, DrawPreprocess},
          {{"Remap"}, DrawRemap},
          {{"Resize"}, DrawResize}};
}

}  // namespace tenon::test

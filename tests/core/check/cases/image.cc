#include <algorithm>
#include <cmath>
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

Image DrawOutput(Draw& draw, const Image& source) {
  Image output = DrawSize(draw, source.format);
  output.batch = source.batch;
  output.channels = source.channels;
  return output;
}

// With the destination, which is the next input.
void DrawBorder(Draw& draw, const Image& output) {
  if (draw.Choice("border") == "transparent" && draw.OneIn(2))
    draw.Data(output.Shape()).batched = true;
  // Whole numbers, which the f32 reference rounds no differently.
  std::vector<float> border(draw.OneIn(2) ? 1 : output.channels);
  for (float& value : border) value = static_cast<float>(draw.Int(-3, 20));
  draw.Set("border_value", border);
}

void DrawRemap(Draw& draw) {
  const Image source = DrawSize(draw, draw.Choice("format"));
  const Image output = DrawOutput(draw, source);
  draw.Data(source.Shape()).batched = true;
  // Some maps stay inside, where kernels skip the border; the others go two pixels past it.
  const bool inside = draw.OneIn(3);
  const Generator points = inside
                               ? Generator::Uniform(0, std::min(source.height, source.width) - 1)
                               : Generator::Uniform(-2, std::max(source.height, source.width) + 1);
  const int64_t maps = draw.OneIn(3) ? 1 : source.batch;
  draw.Data({maps, output.height, output.width, 2}, points, DType::kF32).batched =
      maps == source.batch;
  DrawBorder(draw, output);
}

CheckInput& DrawMatrices(Draw& draw, int64_t count, int64_t rows) {
  std::vector<double> entries;
  for (int64_t i = 0; i < std::max<int64_t>(count, 1); ++i) {
    const double angle = draw.OneIn(2) ? draw.Uniform(-0.3, 0.3) : draw.Uniform(-3, 3);
    const double cosine = draw.Uniform(0.5, 1.5) * std::cos(angle);
    entries.insert(entries.end(), {cosine, -std::sin(angle), draw.Uniform(-2, 5), std::sin(angle),
                                   cosine, draw.Uniform(-2, 5)});
    if (rows == 3)
      entries.insert(entries.end(), {draw.Uniform(-0.02, 0.02), draw.Uniform(-0.02, 0.02), 1});
  }
  return draw.Exact({count, rows, 3}, Generator::Values(entries), DType::kF32);
}

void DrawWarp(Draw& draw) {
  const Image source = DrawSize(draw, draw.Choice("format"));
  const Image output = DrawOutput(draw, source);
  draw.SetInts("size", Dims{output.height, output.width});
  draw.Flag("invert");
  const bool indexed = draw.OneIn(3);
  draw.Data(source.Shape()).batched = !indexed;
  const int64_t rows = draw.Is("WarpAffine") ? 2 : 3;
  const int64_t count = indexed || draw.OneIn(2) ? source.batch : 1;
  DrawMatrices(draw, count, rows).batched = count == source.batch;
  if (indexed) {
    draw.Exact({count}, Generator::Uniform(0, source.batch - 1), draw.DTypeFor(2)).batched = true;
  } else {
    draw.Absent();
  }
  DrawBorder(draw, output);
}

void DrawRemapGradient(Draw& draw) {
  const Image source = DrawSize(draw, draw.Choice("format"));
  const Image output = DrawOutput(draw, source);
  const DType dtype = draw.Is("RemapBackwardMap") ? draw.dtype() : draw.DTypeFor(1);
  if (draw.Is("RemapBackwardMap")) {
    draw.Data(source.Shape()).batched = true;
  } else {
    draw.SetInts("size", Dims{source.height, source.width});
  }
  const Generator points = Generator::Uniform(-2, std::max(source.height, source.width) + 1);
  draw.Data({source.batch, output.height, output.width, 2}, points, DType::kF32).batched = true;
  draw.Data(output.Shape(), {}, dtype).batched = true;
}

void DrawGridSample(Draw& draw) {
  const Image source = DrawSize(draw, "nchw");
  const Image output = DrawOutput(draw, source);
  Dims shape = source.Shape();
  Dims grid = {source.batch, output.height, output.width};
  if (draw.OneIn(6)) {
    shape = shape.slice(0, 3);
    grid = grid.slice(0, 2);
  } else if (draw.OneIn(6)) {
    shape.push_back(2);
    grid.push_back(2);
  }
  grid.push_back(shape.size() - 2);
  draw.Data(shape).batched = true;
  draw.Data(grid, Generator::Uniform(-1.3, 1.3), draw.OneIn(4) ? draw.DTypeFor(1) : DType::kF32)
      .batched = true;
  draw.Flag("align_corners");
}

void DrawSensorPose(Draw& draw) {
  draw.Set("turns", draw.Int(-1, 3));
  draw.Flag("mirror");
}

void DrawMap(Draw& draw) {
  const Dims size = {draw.Length(9), draw.Length(35)};
  if (draw.Is("JoinMap")) {
    draw.Data(size);
    draw.Data(size);
    return;
  }
  if (draw.Is("ToRawFrame")) {
    draw.Data({draw.Int(0, 9), 2}, Generator::Uniform(-3, 40));
    if (draw.OneIn(2)) draw.Data({1, size[0], size[1], 2});
    DrawSensorPose(draw);
    return draw.SetInts("size", size);
  }
  draw.SetInts("size", size);
  draw.Exact({3, 3}, Generator::Values({30, 0, 17, 0, 28, 4, 0, 0, 1}), draw.dtype());
  const int64_t count = draw.Choice("model") == "fisheye" ? 4 : draw.Pick({4, 5, 8, 12, 14});
  draw.Exact({count}, Generator::Uniform(-0.1, 0.1), draw.DTypeFor(1));
}

void DrawBlur(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  draw.SetInts("kernel_shape", Dims{2 * draw.Int(0, 5) + 1, 2 * draw.Int(0, 5) + 1});
  if (draw.OneIn(2))
    draw.Set("sigma", std::vector<float>{static_cast<float>(draw.Uniform(0.3, 3))});
}

void DrawSeparableFilter(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  for (const char* name : {"y_weights", "x_weights"}) {
    std::vector<float> weights(draw.Int(1, 8));
    for (float& weight : weights) weight = static_cast<float>(draw.Uniform(-0.3, 0.6));
    draw.Set(name, weights);
  }
  if (draw.OneIn(3)) draw.Set("dtype", static_cast<int64_t>(DType::kF32));
}

void DrawMorphology(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  if (draw.Is("Threshold")) {
    draw.Set("threshold", draw.Pick({-1.0F, 0.0F, 0.3F, 100.0F, 127.5F, 300.0F}));
    draw.Set("value", draw.Int(0, 255));
    draw.Flag("invert");
  } else {
    draw.SetInts("kernel_shape", Dims{draw.Int(1, 18), draw.Int(1, 18)});
  }
}

void DrawMask(Draw& draw) {
  const Dims shape = Image{draw.Choice("format"), 1, 1, draw.Length(40), draw.Length(140)}.Shape();
  // Sparse masks have islands, and dense ones holes.
  const double share = draw.Uniform(0, 1);
  std::vector<double> pixels(shape.product());
  for (double& pixel : pixels) pixel = draw.Uniform(0, 1) < share ? 1 : 0;
  draw.Exact(shape, Generator::Values(pixels), draw.dtype());
  if (draw.Is("FindContours")) {
    draw.Flag("simplify");
    return draw.Outputs(draw.Int(2, 3));
  }
  if (draw.OneIn(2)) draw.Data(shape, Generator::Uniform(0, 1), DType::kF32);
  draw.Set("connectivity", draw.Pick<int64_t>({4, 8}));
  draw.Outputs(draw.Int(1, 2));
}

void DrawPoints(Draw& draw) {
  if (draw.Is("FitTransform")) {
    const Dims shape = {draw.Int(1, 3), 4, 2};
    for (int side = 0; side < 2; ++side) {
      // Near the corners of a square, so that no three lie on a line.
      std::vector<double> corners = {0, 0, 50, 0, 50, 50, 0, 50};
      for (double& number : corners) number += draw.Uniform(-10, 10);
      draw.Exact(shape, Generator::Values(corners), DType::kF32).batched = true;
    }
    return;
  }
  const Dims lengths = {draw.Int(1, 40), draw.Int(1, 4)};
  draw.Exact({lengths[0] + lengths[1], 2}, Generator::Uniform(-50, 50), DType::kF32);
  if (draw.OneIn(2)) {
    draw.List(lengths, draw.DTypeFor(1));
    // Only constants keep their shapes, and the lengths must go on adding up to the points.
    for (CheckInput& input : draw.spec().inputs) input.constant = true;
  }
  if (draw.Is("ConvexHull")) draw.Outputs(draw.Int(1, 2));
}

void DrawOrientation(Draw& draw) {
  draw.Data(DrawSize(draw, draw.Choice("format")).Shape()).batched = true;
  if (draw.Is("QuarterTurn")) draw.Set("turns", draw.Int(-1, 4));
}

void DrawResizeOfAnyAxes(Draw& draw) {
  const Dims shape = draw.Shape(1, 5);
  const Dims axes = draw.SomeAxes(shape.size());
  Dims sizes;
  for (int i = 0; i < axes.size(); ++i) sizes.push_back(draw.Int(1, draw.large() ? 4 : 12));
  draw.Data(shape);
  draw.Absent();
  draw.Absent();
  draw.List(sizes);
  draw.SetInts("axes", axes);
  draw.Flag("antialias");
  draw.Set("keep_aspect_ratio_policy", "stretch");
  draw.Set("round_passes", "none");
}

void DrawResize(Draw& draw) {
  const Image source = DrawSize(draw, draw.OneIn(2) ? "nchw" : "nhwc");
  if (draw.OneIn(5)) return DrawResizeOfAnyAxes(draw);
  draw.Data(source.Shape()).batched = true;
  draw.SetInts("axes", source.format == "nchw" ? Dims{2, 3} : Dims{1, 2});
  draw.Flag("antialias");
  draw.Flag("exclude_outside");
  if (!draw.OneIn(4)) draw.Set("round_passes", "none");
  if (draw.Choice("coordinate_transformation_mode") == "tf_crop_and_resize") {
    // Given as values, since they decide which algorithms apply.
    std::vector<double> roi(4);
    for (double& edge : roi) edge = draw.Uniform(-0.1, 1.1);
    draw.Exact({4}, Generator::Values(roi), DType::kF32);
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

int ChromaPlanes(const std::string& format) {
  if (format == "i420") return 2;
  return format.starts_with("nv") || format == "p010" ? 1 : 0;
}

// The three inputs that hold a frame's planes.
Image DrawFrame(Draw& draw, bool batched) {
  const std::string from = draw.Choice("from");
  Image frame = DrawSize(draw, "nhwc");
  const int chroma_planes = ChromaPlanes(from);
  if (draw.dtype() == DType::kU16 && from != "p010")
    draw.Set("bits", draw.Pick<int64_t>({0, 0, 15}));
  frame.channels = chroma_planes > 0 || from == "gray" ? 1 : std::ssize(from);
  if (!batched) frame.batch = 1;
  if (from == "yuyv" || from == "uyvy") {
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

void DrawConvertColor(Draw& draw) {
  DrawFrame(draw, true);
  draw.Outputs(1 + ChromaPlanes(draw.Choice("to")));
}

void DrawPreprocess(Draw& draw) {
  const bool has_regions = draw.OneIn(3);
  const bool has_matrices = draw.OneIn(3);
  const int64_t count = draw.Int(1, 2);
  const Image frame = DrawFrame(draw, !has_regions && !has_matrices);
  const auto width = static_cast<double>(frame.width);
  const auto height = static_cast<double>(frame.height);
  if (has_regions) {
    const std::vector<double> boxes = {-1.5, -1, width / 2, height + 2, 0.25, 0, width, height};
    draw.Exact({count, 4}, Generator::Values(boxes), DType::kF32);
  } else {
    draw.Absent();
  }
  if (draw.OneIn(4)) {
    draw.Exact({1, frame.height, frame.width, 2}, Generator::Uniform(-2, std::max(width, height)),
               DType::kF32);
  } else {
    draw.Absent();
  }
  if (has_matrices) {
    DrawMatrices(draw, count, draw.Int(2, 3));
    draw.Set("interpolation", draw.Pick({"nearest", "linear"}));
  } else {
    draw.Flag("antialias");
  }
  if (draw.OneIn(2)) DrawSensorPose(draw);
  const Image output = DrawSize(draw, "nhwc");
  draw.SetInts("size", Dims{output.height, output.width});
  if (draw.Choice("fit") == "crop") draw.Set("crop_fraction", draw.Pick({1.0F, 0.875F, 0.1F}));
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
          {{"GridSample"}, DrawGridSample},
          {{"JoinMap", "ToRawFrame", "UndistortMap"}, DrawMap},
          {{"SeparableFilter"}, DrawSeparableFilter},
          {{"Dilate", "Erode", "Threshold"}, DrawMorphology},
          {{"ConnectedComponents", "FindContours"}, DrawMask},
          {{"ConvexHull", "FitTransform", "MinAreaRect"}, DrawPoints},
          {{"Remap"}, DrawRemap},
          {{"RemapBackwardData", "RemapBackwardMap"}, DrawRemapGradient},
          {{"WarpAffine", "WarpPerspective"}, DrawWarp},
          {{"Resize"}, DrawResize}};
}

}  // namespace tenon::test

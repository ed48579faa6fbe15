#include <algorithm>
#include <cstdint>
#include <string>

#include "tests/core/check/cases/families.h"
#include "tests/core/check/cases/programs.h"

namespace tenon::test {
namespace {

// Returns the kernel. Fast kernels are written for the plain windows, so half of all are plain.
Dims DrawWindow(Draw& draw, int rank, bool has_dilations) {
  const bool plain = draw.OneIn(2);
  const int64_t side = draw.Pick({1, 2, 3, 3, 3, 5});
  const int64_t stride = draw.Pick({1, 1, 2});
  Dims kernel;
  Dims strides;
  Dims dilations;
  std::vector<int64_t> pads;
  for (int axis = 0; axis < rank; ++axis) {
    kernel.push_back(plain ? side : draw.Int(1, 4));
    strides.push_back(plain ? stride : draw.Int(1, 3));
    dilations.push_back(plain || !has_dilations ? 1 : draw.Pick({1, 1, 2, 3}));
  }
  for (int i = 0; i < 2 * rank; ++i)
    pads.push_back(plain ? side / 2 : draw.Int(0, kernel[i % rank]));
  draw.SetInts("strides", strides);
  draw.SetInts("dilations", dilations);
  if (draw.OneIn(3)) return kernel;  // With any `auto_pad`.
  draw.Set("auto_pad", "NOTSET");
  draw.SetInts("pads", pads);
  return kernel;
}

// Often smaller than the window.
void DrawImage(Draw& draw, int rank, int64_t channels) {
  Dims shape = {draw.large() ? 2 : draw.Pick<int64_t>({1, 1, 2, 2, 3, draw.Int(0, 1)}), channels};
  const int64_t longest = rank == 1 ? 40 : (rank == 2 ? 12 : 5);
  for (int axis = 0; axis < rank; ++axis)
    shape.push_back(draw.Length(draw.large() ? 2 * longest : longest));
  draw.Data(shape).batched = true;
}

int DrawRank(Draw& draw) { return draw.large() ? 2 : draw.Pick({1, 2, 2, 2, 2, 3}); }

// Now and then `output_padding` or `output_shape`.
void DrawTransposedExtent(Draw& draw, int rank) {
  Dims lengths;
  for (int axis = 0; axis < rank; ++axis) lengths.push_back(draw.Int(0, 1));
  if (draw.OneIn(3)) draw.SetInts("output_padding", lengths);
  for (int64_t& length : lengths) length = draw.Length(12);
  if (draw.OneIn(6)) draw.SetInts("output_shape", lengths);
}

void DrawConv(Draw& draw) {
  const int rank = DrawRank(draw);
  const bool depthwise = draw.OneIn(4);
  const int64_t groups = depthwise ? draw.Length(40) : draw.Pick({1, 1, 1, 2, 3});
  const int64_t inputs = depthwise ? 1 : draw.Length(36 / groups);
  const int64_t outputs = groups * (depthwise ? draw.Pick({1, 1, 2}) : draw.Length(36 / groups));
  DrawImage(draw, rank, groups * inputs);
  const bool transposed = draw.Is("ConvTranspose");
  if (transposed) DrawTransposedExtent(draw, rank);
  Dims weights = transposed ? Dims{groups * inputs, outputs / groups} : Dims{outputs, inputs};
  if (rank == 2 && groups == 1 && draw.OneIn(2)) {
    // Winograd's window, with any padding.
    weights.append(Dims{3, 3});
    draw.Set("auto_pad", "NOTSET");
    draw.SetInts("pads", Dims{draw.Int(0, 3), draw.Int(0, 3), draw.Int(0, 3), draw.Int(0, 3)});
  } else {
    weights.append(DrawWindow(draw, rank, true));
  }
  draw.Data(weights);
  if (!draw.OneIn(3)) draw.Data({outputs});
  draw.Set("group", groups);
  if (!draw.Is("FusedConv")) return;
  draw.Activation();
  draw.Residual();
}

void DrawBottleneck(Draw& draw) {
  const bool expands = !draw.OneIn(3);
  const int64_t wide = draw.Length(40);
  const int64_t narrow = expands ? draw.Length(20) : wide;
  const auto pointwise = [&](bool given, int64_t from, int64_t to) {
    given ? static_cast<void>(draw.Data({to, from, 1, 1})) : draw.Absent();
    given&& draw.OneIn(2) ? static_cast<void>(draw.Data({to})) : draw.Absent();
  };
  DrawImage(draw, 2, narrow);
  Dims weights = {wide, 1};
  weights.append(DrawWindow(draw, 2, true));
  draw.Data(weights);
  draw.Data({wide});
  draw.Absent();
  pointwise(expands, narrow, wide);
  pointwise(!expands || draw.OneIn(2), wide, draw.Length(20));
  draw.Set("group", wide);
  draw.Set("expand_min", 0.0F);
  if (draw.OneIn(3)) draw.Set("expand_program", ActivationProgram(AnyCurve(draw)));
  if (draw.OneIn(2)) draw.Set("filter_max", 0.75F);
  if (draw.OneIn(3)) draw.Set("filter_program", ActivationProgram(AnyCurve(draw)));
  draw.Activation();
  draw.Residual();
}

void DrawCol2Im(Draw& draw) {
  Dims block;
  Dims image;
  Dims strides;
  Dims dilations;
  Dims pads;
  int64_t patches = 1;
  for (int64_t left = draw.Pick({1, 2, 2, 3}); left > 0; --left) {
    const int64_t count = draw.Length(left == 1 ? 20 : 6);
    patches *= count;
    block.push_back(draw.Int(1, 3));
    strides.push_back(draw.Pick({1, 1, 2, 3}));
    dilations.push_back(draw.Pick({1, 1, 2}));
    const int64_t covered =
        (count - 1) * strides.back() + (block.back() - 1) * dilations.back() + 1;
    pads.push_back(draw.Int(0, std::min<int64_t>((covered - 1) / 2, 2)));
    image.push_back(covered - 2 * pads.back());
  }
  draw.Data({draw.Int(1, 2), draw.Int(1, draw.large() ? 12 : 3) * block.product(), patches})
      .batched = true;
  draw.List(image);
  draw.List(block);
  draw.SetInts("strides", strides);
  draw.SetInts("dilations", dilations);
  pads.append(Dims(pads));
  draw.SetInts("pads", pads);
}

void DrawDeformConv(Draw& draw) {
  const Dims size = {draw.Length(6), draw.Length(6)};
  draw.Data({2, 4, size[0] + 1, size[1] + 2}).batched = true;
  draw.Data({6, 2, 2, 3});
  draw.Data({2, 24, size[0], size[1]}).batched = true;
  draw.Data({6});
  if (draw.OneIn(2)) draw.Data({2, 12, size[0], size[1]}).batched = true;
  draw.Set("group", int64_t{2});
  draw.Set("offset_group", int64_t{2});
}

void DrawAffineGrid(Draw& draw) {
  const int64_t axes = draw.Int(2, 3);
  draw.Data({2, axes, axes + 1});
  draw.List(Dims{2, 1, draw.Length(7), draw.Length(7), draw.Length(7)}.slice(
      0, static_cast<int>(axes) + 2));
  draw.Flag("align_corners");
}

void DrawPool(Draw& draw) {
  const int rank = DrawRank(draw);
  DrawImage(draw, rank, draw.Length(70));
  const bool is_norm = draw.def().name.ends_with("LpPool");
  if (is_norm) draw.Set("p", draw.Int(1, 3));
  if (draw.def().name.starts_with("Global")) return;
  draw.SetInts("kernel_shape", DrawWindow(draw, rank, draw.OneIn(2)));
  draw.Flag("ceil_mode");
  if (!is_norm) draw.Flag(draw.Is("MaxPool") ? "storage_order" : "count_include_pad");
  if (draw.Is("MaxPool") && draw.OneIn(4)) {
    draw.Outputs(2);
    draw.spec().inputs[0].batched = false;  // The indices count from the first sample.
  }
}

void DrawUnpool(Draw& draw) {
  const Dims shape = draw.Shape(3, 4);
  const Dims twos = Dims::Filled(shape.size() - 2, 2);
  Dims larger = shape;
  for (int axis = 2; axis < shape.size(); ++axis) larger[axis] *= 2;
  draw.Data(shape);
  const auto last = static_cast<double>(std::max<int64_t>(larger.product() - 1, 0));
  draw.Exact(shape, Generator::Uniform(0, last), DType::kI64);
  larger.back() += draw.Int(0, 2);
  if (draw.OneIn(3)) draw.List(larger);
  draw.SetInts("kernel_shape", twos);
  draw.SetInts("strides", twos);
}

}  // namespace

CaseGenerators WindowCases() {
  return {{{"Conv", "ConvTranspose", "FusedConv"}, DrawConv},
          {{"FusedBottleneck"}, DrawBottleneck},
          {{"Col2Im"}, DrawCol2Im},
          {{"DeformConv"}, DrawDeformConv},
          {{"AffineGrid"}, DrawAffineGrid},
          {{"LpPool", "GlobalLpPool"}, DrawPool},
          {{"MaxUnpool"}, DrawUnpool},
          {{"AveragePool", "MaxPool", "GlobalAveragePool", "GlobalMaxPool"}, DrawPool}};
}

}  // namespace tenon::test

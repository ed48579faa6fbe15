#include <cstdint>

#include "core/base/arithmetic.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void Scale(Draw& draw, const Dims& shape, double most) {
  draw.Exact(shape, Generator::Uniform(most / 4, most), DType::kF32);
}

void DrawScaled(Draw& draw) {
  const Dims shape = draw.Data(draw.Shape()).layout.shape;
  Dims scales;
  if (!shape.empty() && draw.OneIn(2)) {
    const int64_t axis = draw.Int(0, shape.size() - 1);
    const int64_t block = draw.Pick({0, 0, 2, 3});
    scales = block == 0 ? Dims{shape[axis]} : shape;
    if (block != 0) scales[axis] = CeilDiv(shape[axis], block);
    draw.Set("axis", draw.Spelled(axis, shape.size()));
    draw.Set("block_size", block);
  }
  Scale(draw, scales, 0.05);
  if (!draw.OneIn(3))
    draw.Exact(scales, {}, draw.Is("QuantizeLinear") ? draw.DTypeFor(2) : draw.dtype());
}

void DrawDynamic(Draw& draw) {
  draw.Data(draw.Shape());
  draw.Outputs(3);
}

// `each` is the shape of the right operand's zero point and scale.
void DrawOperands(Draw& draw, const Dims& left, const Dims& right, const Dims& each) {
  const DType codes = draw.Pick({DType::kU8, DType::kI8});
  const bool scaled = draw.def().name.starts_with("QLinear");
  draw.Data(left).batched = left.size() > 1 && left.size() >= right.size();
  if (scaled) {
    Scale(draw, {}, 0.05);
    draw.Exact({}, {}, draw.dtype());
  }
  draw.Data(right, {}, codes);
  if (!scaled && draw.OneIn(4)) return;
  if (scaled) {
    Scale(draw, each, 0.05);
  } else {
    draw.Exact({}, {}, draw.dtype());
  }
  draw.Exact(each, {}, codes);
  if (!scaled) return;
  Scale(draw, {}, 1);
  draw.Exact({}, {}, draw.Pick({DType::kU8, DType::kI8}));
}

void DrawProduct(Draw& draw) {
  const int64_t k = draw.Length(70);
  const int64_t n = draw.Length(70);
  const Dims left =
      draw.OneIn(2) ? Dims{draw.Length(20), k} : Dims{draw.Int(1, 3), draw.Length(20), k};
  DrawOperands(draw, left, {k, n}, draw.OneIn(2) ? Dims{n} : Dims{});
}

void DrawConv(Draw& draw) {
  const int64_t groups = draw.Pick({1, 1, 2, 5});
  const int64_t depth = draw.Length(10);
  const int64_t outputs = groups * draw.Length(10);
  const int64_t side = draw.Int(1, 3);
  DrawOperands(draw, {draw.Int(1, 2), groups * depth, draw.Int(3, 8), draw.Int(3, 8)},
               {outputs, depth, side, side}, draw.OneIn(2) ? Dims{outputs} : Dims{});
  if (draw.Is("QLinearConv") && draw.OneIn(2))
    draw.Exact({outputs}, Generator::Uniform(-9999, 9999), DType::kI32);
  draw.Set("group", groups);
  draw.SetInts("strides", Dims{draw.Int(1, 2), draw.Int(1, 2)});
}

}  // namespace

CaseGenerators QuantizeCases() {
  return {{{"QuantizeLinear", "DequantizeLinear"}, DrawScaled},
          {{"DynamicQuantizeLinear"}, DrawDynamic},
          {{"MatMulInteger", "QLinearMatMul"}, DrawProduct},
          {{"ConvInteger", "QLinearConv"}, DrawConv}};
}

}  // namespace tenon::test

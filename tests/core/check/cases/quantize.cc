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
  const bool scaled = draw.def().name.starts_with("QLinear") || draw.Is("com.microsoft.QGemm");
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
  if (draw.Is("com.microsoft.QGemm")) {
    draw.Exact(each, Generator::Uniform(-9999, 9999), DType::kI32);
    draw.Floats(0.5, 2);
    if (draw.OneIn(2)) return;
  }
  Scale(draw, {}, 1);
  draw.Exact({}, {}, draw.Pick({DType::kU8, DType::kI8}));
}

void DrawProduct(Draw& draw) {
  const int64_t k = draw.Length(70);
  const int64_t n = draw.Length(70);
  const Dims left =
      draw.OneIn(2) ? Dims{draw.Length(20), k} : Dims{draw.Int(1, 3), draw.Length(20), k};
  const bool transposed = draw.Is("com.microsoft.QGemm") && draw.Flag("transB");
  DrawOperands(draw, left, transposed ? Dims{n, k} : Dims{k, n}, draw.OneIn(2) ? Dims{n} : Dims{});
}

void DrawConv(Draw& draw) {
  int64_t groups = draw.Pick({1, 1, 2, 5});
  const bool depthwise = groups != 1 && draw.OneIn(2);
  if (depthwise) groups = draw.Length(40);
  const int64_t depth = depthwise ? 1 : draw.Length(10);
  const int64_t outputs = depthwise ? groups : groups * draw.Length(20);
  const int64_t side = draw.Int(1, 3);
  DrawOperands(draw, {draw.Int(1, 2), groups * depth, draw.Int(3, 8), draw.Int(3, 8)},
               {outputs, depth, side, side}, draw.OneIn(2) ? Dims{outputs} : Dims{});
  if (draw.Is("QLinearConv") && draw.OneIn(2))
    draw.Exact({outputs}, Generator::Uniform(-9999, 9999), DType::kI32);
  draw.Set("group", groups);
  draw.SetInts("strides", Dims{draw.Int(1, 2), draw.Int(1, 2)});
  if (draw.OneIn(3)) return;
  draw.Set("auto_pad", "NOTSET");
  draw.SetInts("pads", Dims{draw.Int(0, 2), draw.Int(0, 2), draw.Int(0, 2), draw.Int(0, 2)});
}

void DrawProductToFloat(Draw& draw) {
  const int64_t m = draw.Length(20);
  const int64_t k = draw.Length(70);
  const int64_t n = draw.Length(70);
  const DType codes = draw.Pick({DType::kU8, DType::kI8});
  const Dims by_row = draw.OneIn(3) ? Dims{m} : Dims{};
  draw.Data({2, m, k}).batched = true;
  draw.Data({k, n}, {}, codes);
  const DType reals = draw.OneIn(5) ? DType::kF16 : DType::kF32;
  for (const Dims& shape : {by_row, draw.Narrowed({n})})
    draw.Exact(shape, Generator::Uniform(0.0125, 0.05), reals);
  draw.Exact(by_row, {}, draw.dtype());
  draw.Exact(draw.Narrowed({n}), {}, codes);
  if (draw.OneIn(2)) draw.Exact({n}, {}, reals);
}

void DrawBinary(Draw& draw) {
  const Dims shape = draw.Shape();
  for (int i = 0; i < 3; ++i) {
    if (i < 2) draw.Data(draw.OneIn(3) ? draw.Narrowed(shape) : shape);
    Scale(draw, {}, 0.05);
    draw.OneIn(4) ? draw.Absent() : static_cast<void>(draw.Exact({}, {}, draw.dtype()));
  }
}

void DrawBlockProduct(Draw& draw) {
  const int64_t k = draw.Length(draw.large() ? 600 : 70);
  const int64_t n = draw.Length(40);
  const int64_t bits = draw.Pick({2, 4, 4, 8});
  const int64_t size = draw.Pick({16, 32, 512});
  const int64_t blocks = CeilDiv(k, size);
  const bool gathers = draw.Is("GatherBlockColumns");
  const DType real = gathers ? DType::kF32 : draw.dtype();
  if (gathers) {
    const auto limit = static_cast<double>(n);
    draw.Exact({draw.Int(1, 3), draw.Length(9)}, Generator::Uniform(-limit - 1, limit),
               draw.dtype())
        .batched = true;
  } else {
    draw.Data({draw.Int(1, 3), draw.Length(9), k}).batched = true;
  }
  draw.Data({n, blocks, size * bits / 8}, {}, DType::kU8);
  // The first suit bf16, and the second only f16.
  const Generator scales[] = {Generator::Values({0x3p-7, -0x5p-8}),
                              Generator::Values({0x3p-7, 0x201p-14}),
                              Generator::Uniform(0.01, 0.05)};
  draw.Exact({n * blocks}, scales[draw.Int(0, 2)], real);
  if (draw.OneIn(3)) {
    draw.Absent();
  } else if (!gathers && draw.OneIn(2)) {
    draw.Exact({n, blocks}, Generator::Uniform(0, 3), draw.dtype());
  } else {
    draw.Exact({n, CeilDiv<int64_t>(blocks * bits, 8)}, {}, DType::kU8);
  }
  if (draw.OneIn(5)) {
    draw.Exact({k}, Generator::Uniform(0, static_cast<double>(blocks - 1)), DType::kI32);
  } else {
    draw.Absent();
  }
  if (draw.OneIn(2)) draw.Data({n}, {}, real);
  draw.Set("K", k);
  draw.Set("N", n);
  draw.Set("bits", bits);
  draw.Set("block_size", size);
  draw.Set("accuracy_level", draw.Pick<int64_t>({0, 4}));
}

void DrawBlockGather(Draw& draw) {
  const bool is_bytes = draw.dtype() == DType::kU8;
  const int64_t bits = is_bytes ? draw.Pick({2, 4, 8}) : 8;
  Dims shape = {draw.Length(9), draw.Int(1, 2), draw.Length(70)};
  if (draw.OneIn(2)) shape.erase(1);
  const int64_t axis = is_bytes || draw.OneIn(2) ? 0 : draw.Int(0, shape.size() - 1);
  const int64_t block_axis = draw.OneIn(4) ? draw.Int(0, shape.size() - 1) : shape.size() - 1;
  const int64_t size = draw.Pick({16, 32});
  draw.Data(shape);
  const auto limit = static_cast<double>(shape[axis]);
  draw.Exact({draw.Length(9)}, Generator::Uniform(-limit - 1, limit), draw.DTypeFor(1));
  shape.back() *= 8 / bits;
  shape[block_axis] = CeilDiv(shape[block_axis], size);
  draw.Exact(shape, Generator::Uniform(0.01, 0.05), draw.DTypeFor(2));
  shape.back() = CeilDiv(shape.back(), 8 / bits);
  if (!kStorageFloats.contains(draw.dtype()) && draw.OneIn(2)) draw.Data(shape);
  draw.Set("bits", bits);
  draw.Set("block_size", size);
  draw.Set("gather_axis", draw.Spelled(axis, shape.size()));
  draw.Set("quantize_axis", draw.Spelled(block_axis, shape.size()));
}

void DrawBnb4Product(Draw& draw) {
  const int64_t k = draw.Length(70);
  const int64_t n = draw.Length(40);
  const int64_t size = draw.Pick({16, 64});
  draw.Data({draw.Int(1, 3), draw.Length(9), k}).batched = true;
  draw.Data({CeilDiv<int64_t>(k * n, 2)}, {}, DType::kU8);
  draw.Exact({CeilDiv(k * n, size)}, Generator::Uniform(0.1, 0.5), draw.dtype());
  draw.Set("K", k);
  draw.Set("N", n);
  draw.Set("block_size", size);
  draw.Flag("quant_type");
}

}  // namespace

CaseGenerators QuantizeCases() {
  return {{{"QuantizeLinear", "DequantizeLinear"}, DrawScaled},
          {{"DynamicQuantizeLinear"}, DrawDynamic},
          {{"MatMulInteger", "QLinearMatMul", "com.microsoft.QGemm"}, DrawProduct},
          {{"com.microsoft.MatMulIntegerToFloat"}, DrawProductToFloat},
          {{"com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"}, DrawBinary},
          {{"com.microsoft.MatMulNBits", "GatherBlockColumns"}, DrawBlockProduct},
          {{"com.microsoft.GatherBlockQuantized"}, DrawBlockGather},
          {{"com.microsoft.MatMulBnb4"}, DrawBnb4Product},
          {{"ConvInteger", "QLinearConv"}, DrawConv}};
}

}  // namespace tenon::test

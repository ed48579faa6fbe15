#include <cstdint>
#include <string>

#include "core/base/arithmetic.h"
#include "core/ops/quantized/block_formats.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawBits(Draw& draw) {
  Dims shape = draw.Shape(1, 3);
  const int64_t axis = draw.Int(0, shape.size() - 1);
  draw.Set("axis", draw.Spelled(axis, shape.size()));
  const bool ternary = draw.OneIn(3);
  const int64_t group_size = ternary ? 5 : 1;
  const int64_t group_bits = ternary ? 8 : draw.Int(1, 8);
  if (ternary) {
    draw.Set("radix", int64_t{3});
    draw.Set("group_size", group_size);
  } else {
    draw.Set("bits", group_bits);
  }
  if (draw.Is("Pack")) {
    draw.Exact(shape, Generator::Uniform(0, ternary ? 2 : (1 << group_bits) - 1), DType::kU8);
    draw.Set("output_type", static_cast<int64_t>(draw.Pick({DType::kU8, DType::kU32})));
    return;
  }
  const int64_t count = shape[axis];
  shape[axis] = CeilDiv<int64_t>(CeilDiv(count, group_size) * group_bits, BitsOf(draw.dtype()));
  draw.Data(shape);
  draw.List(Dims{count});
}

void DrawBlocks(Draw& draw) {
  const BlockFormat& format = BlockFormats()[draw.Int(0, std::ssize(BlockFormats()) - 1)];
  const int64_t rows = draw.Int(0, 3);
  const int64_t blocks = draw.Int(1, 2);
  draw.Data({rows * blocks * format.bytes});
  draw.Set("format", std::string(format.name));
  draw.SetInts("shape", Dims{rows, blocks * format.elements});
  draw.Set("output_dtype", static_cast<int64_t>(draw.Pick({DType::kF32, DType::kF16})));
}

}  // namespace

CaseGenerators PackingCases() {
  return {{{"Pack", "Unpack"}, DrawBits}, {{"DequantizePacked"}, DrawBlocks}};
}

}  // namespace tenon::test

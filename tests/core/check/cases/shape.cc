#include <cstdint>
#include <memory>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawConstantOfShape(Draw& draw) {
  draw.List(draw.Shape());
  if (draw.OneIn(4)) return;
  const DType dtype =
      draw.Pick({DType::kF32, DType::kF16, DType::kBF16, DType::kI64, DType::kBool});
  const double value = draw.Uniform(-9, 9);
  draw.Set("value",
           Tensor::FromDoubles(std::make_shared<Allocator>(), dtype, {1}, {&value, 1}).value());
}

void DrawNonZero(Draw& draw) { draw.Data(draw.Shape(), Generator::Values({0, 1, 0, 0, 2, 1, 0})); }

void DrawRange(Draw& draw) {
  for (const int64_t value :
       {draw.Int(-40, 40), draw.Int(-40, 40), draw.Pick<int64_t>({1, 3, -2})}) {
    draw.Exact({}, Generator::Values({static_cast<double>(value)}), draw.dtype());
  }
}

void DrawShape(Draw& draw) {
  draw.Data(draw.Shape());
  if (draw.Is("Size")) return;
  draw.Set("start", draw.Int(-3, 3));
  if (draw.OneIn(2)) draw.Set("end", draw.Int(-3, 6));
}

}  // namespace

CaseGenerators ShapeCases() {
  return {{{"ConstantOfShape"}, DrawConstantOfShape},
          {{"NonZero"}, DrawNonZero},
          {{"Range"}, DrawRange},
          {{"Shape", "Size"}, DrawShape}};
}

}  // namespace tenon::test

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawLike(Draw& draw) {
  draw.Data(draw.Shape());
  draw.Floats(-2, 2);
  if (!kFloats.contains(draw.dtype())) draw.Set("dtype", static_cast<int64_t>(DType::kF32));
}

void DrawMultinomial(Draw& draw) {
  draw.Exact({draw.Int(0, 3), draw.Length(20)}, {}, draw.dtype());
  draw.Set("sample_size", draw.Length(9));
}

void DrawDropout(Draw& draw) {
  draw.Data(draw.Shape());
  draw.Exact({}, Generator::Values({0.5}), DType::kF32);
  draw.Exact({}, {}, DType::kBool);
  draw.Outputs(draw.Int(1, 2));
}

}  // namespace

CaseGenerators RandomCases() {
  return {{{"RandomNormalLike", "RandomUniformLike"}, DrawLike},
          {{"Multinomial"}, DrawMultinomial},
          {{"Dropout"}, DrawDropout}};
}

}  // namespace tenon::test

#include <cstdint>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawDft(Draw& draw) {
  draw.Data({draw.Int(1, 3), draw.Int(1, 20), draw.Int(1, 9), draw.Int(1, 2)}).batched = true;
  if (draw.OneIn(2)) {
    draw.List(Dims{draw.Int(1, 24)}, draw.DTypeFor(1));
    draw.List(Dims{draw.Spelled(draw.Int(1, 2), 4)});
  }
  draw.Flag("inverse");
  draw.Flag("onesided");
}

void DrawStft(Draw& draw) {
  const int64_t length = draw.Int(1, 16);
  const Dims signal = {draw.Int(1, 3), draw.Int(8, 50), draw.Flag("onesided") ? 1 : draw.Int(1, 2)};
  draw.Data(signal.slice(0, draw.Pick({2, 3}))).batched = true;
  draw.List(Dims{draw.Int(1, 9)});
  if (draw.OneIn(2)) {
    draw.Data({length});
    return;
  }
  draw.Absent();
  draw.List(Dims{length});
}

void DrawMel(Draw& draw) {
  for (const int64_t value : Dims{draw.Int(1, 9), draw.Int(1, 64), 8000})
    draw.List(Dims{value}, draw.dtype());
  draw.Exact({}, Generator::Uniform(0, 500), DType::kF32);
  draw.Exact({}, Generator::Uniform(500, 4000), DType::kF32);
}

}  // namespace

CaseGenerators SignalCases() {
  return {{{"DFT"}, DrawDft}, {{"STFT"}, DrawStft}, {{"MelWeightMatrix"}, DrawMel}};
}

}  // namespace tenon::test

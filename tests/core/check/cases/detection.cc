#include <cstdint>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawSuppression(Draw& draw) {
  const int64_t batch = draw.Int(1, 2);
  const int64_t boxes = draw.Int(0, 30);
  draw.Data({batch, boxes, 4}, Generator::Uniform(0, 8));
  draw.Data({batch, draw.Int(1, 3), boxes}, Generator::Uniform(0, 1));
  draw.List(Dims{draw.Int(0, 10)});
  draw.Exact({}, Generator::Uniform(0, 1), DType::kF32);
  if (draw.OneIn(2)) {
    draw.Exact({1}, Generator::Uniform(0, 1), DType::kF32);
  } else {
    draw.Absent();
  }
  if (draw.OneIn(2)) draw.Exact({batch, boxes}, Generator::Uniform(-1, 2), draw.DTypeFor(5));
  draw.Flag("center_point_box");
}

void DrawRoiAlign(Draw& draw) {
  const int64_t batch = draw.Int(1, 2);
  const int64_t regions = draw.Int(0, 4);
  draw.Data({batch, draw.Length(5), draw.Length(12), draw.Length(12)});
  draw.Exact({regions, 4}, Generator::Uniform(-4, 16), draw.dtype());
  draw.Exact({regions}, Generator::Uniform(0, static_cast<double>(batch - 1)), DType::kI64);
  draw.Set("output_height", draw.Int(1, 4));
  draw.Set("output_width", draw.Int(1, 4));
  draw.Set("sampling_ratio", draw.Int(0, 2));
  draw.Floats(0.25, 2);
}

void DrawMaxRoiPool(Draw& draw) {
  // Any coordinate may stand where a region names its image.
  draw.Data({9, draw.Length(5), draw.Length(12), draw.Length(12)});
  draw.Exact({draw.Int(0, 4), 5}, Generator::Uniform(0, 8), draw.dtype());
  draw.SetInts("pooled_shape", Dims{draw.Int(1, 4), draw.Int(1, 4)});
  draw.Floats(0.25, 2);
}

}  // namespace

CaseGenerators DetectionCases() {
  return {{{"NonMaxSuppression"}, DrawSuppression},
          {{"MaxRoiPool"}, DrawMaxRoiPool},
          {{"RoiAlign"}, DrawRoiAlign}};
}

}  // namespace tenon::test

#include <cstdint>

#include "tests/core/check/cases/families.h"
#include "tests/core/check/cases/programs.h"

namespace tenon::test {
namespace {

// A mean far from 0 shows a variance or an exponential that is computed the unstable way.
Generator Activations(Draw& draw) {
  return Generator::Normal(draw.Pick({0, 0, 100}), draw.Pick({1, 10}));
}

void DrawSoftmax(Draw& draw) {
  const Dims shape = draw.Shape(1);
  const int64_t axis = draw.OneIn(2) ? shape.size() - 1 : draw.Int(0, shape.size() - 1);
  draw.Data(shape, Activations(draw)).batched = axis > 0;
  draw.Set("axis", draw.Spelled(axis, shape.size()));
}

void DrawBatchNormalization(Draw& draw) {
  const Dims shape = draw.Shape(1);
  const bool training = draw.OneIn(3) && draw.Flag("training_mode");
  draw.Data(shape).batched = !training;
  const Dims channels = {shape.size() == 1 ? 1 : shape[1]};
  const DType dtype = draw.OneIn(4) ? draw.DTypeFor(1) : draw.dtype();
  for (int i = 0; i < 3; ++i) draw.Exact(channels, {}, dtype);
  draw.Exact(channels, Generator::Uniform(0.1, 2), dtype);
  draw.Floats(0.001, 0.9);
  if (training) draw.Outputs(3);
}

void DrawLayerNormalization(Draw& draw) {
  const Dims shape = draw.Shape(1);
  const auto axis =
      static_cast<int>(draw.OneIn(2) ? shape.size() - 1 : draw.Int(0, shape.size() - 1));
  draw.Data(shape, Activations(draw)).batched = axis > 0;
  for (int64_t left = draw.Int(1, 2); left > 0; --left) {
    draw.Exact(draw.OneIn(4) ? draw.Narrowed(shape.slice(axis)) : shape.slice(axis), {},
               draw.dtype());
  }
  draw.Set("axis", draw.Spelled(axis, shape.size()));
  draw.Floats(1e-6, 0.1);
  draw.Outputs(draw.Pick({1, 1, 2, 3}));
}

void DrawGroupNormalization(Draw& draw) {
  Dims shape = draw.Shape(2);
  const bool fused = draw.Is("FusedGroupNormalization");
  if (fused && !draw.OneIn(4)) draw.Set("program", ActivationProgram(AnyCurve(draw)));
  if (draw.Is("GroupNormalization") || (fused && draw.OneIn(2))) {
    const int64_t groups = draw.Int(1, 4);
    shape[1] = (shape[1] + groups - 1) / groups * groups;
    draw.Set("num_groups", groups);
  }
  draw.Data(shape, Activations(draw)).batched = true;
  Dims weights = Dims::Filled(fused && draw.OneIn(2) ? shape.size() - 1 : 1, 1);
  weights[0] = shape[1];
  for (int i = 0; i < 2; ++i) draw.Exact(weights, {}, draw.dtype());
  draw.Floats(1e-6, 0.1);
}

void DrawRmsNormalization(Draw& draw) {
  const Dims shape = draw.Shape(1);
  const int64_t axis = draw.OneIn(2) ? shape.size() - 1 : draw.Int(0, shape.size() - 1);
  draw.Data(shape, Activations(draw)).batched = axis > 0;
  draw.Exact(draw.Narrowed(shape.slice(static_cast<int>(axis))), {},
             draw.OneIn(4) ? draw.DTypeFor(1) : draw.dtype());
  draw.Set("axis", draw.Spelled(axis, shape.size()));
  draw.Floats(1e-6, 0.1);
}

void DrawLpNormalization(Draw& draw) {
  DrawSoftmax(draw);
  draw.Set("p", draw.Int(1, 2));
}

void DrawMeanVarianceNormalization(Draw& draw) {
  const Dims shape = draw.Shape(1);
  draw.Data(shape, Activations(draw));
  draw.SetInts("axes", draw.SomeAxes(shape.size()));
}

void DrawLrn(Draw& draw) {
  draw.Data(draw.Shape(2)).batched = true;
  draw.Set("size", draw.Int(1, 6));
  draw.Floats(0.1, 2);
}

}  // namespace

CaseGenerators NormalizationCases() {
  return {{{"Softmax", "LogSoftmax", "Hardmax"}, DrawSoftmax},
          {{"FusedGroupNormalization", "GroupNormalization", "InstanceNormalization"},
           DrawGroupNormalization},
          {{"RMSNormalization"}, DrawRmsNormalization},
          {{"LpNormalization"}, DrawLpNormalization},
          {{"MeanVarianceNormalization"}, DrawMeanVarianceNormalization},
          {{"LRN"}, DrawLrn},
          {{"BatchNormalization"}, DrawBatchNormalization},
          {{"LayerNormalization"}, DrawLayerNormalization}};
}

}  // namespace tenon::test

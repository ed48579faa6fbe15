#include <cstdint>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawMoveAxis(Draw& draw) {
  const int rank = draw.Data(draw.Shape(1)).layout.rank();
  for (const char* name : {"from", "to"}) draw.Set(name, draw.Int(-rank, rank - 1));
}

void DrawSplitHeads(Draw& draw) {
  Dims shape = draw.Shape(3, 4);
  const int64_t heads = shape.size() == 4 ? shape[1] : draw.Int(1, 3);
  if (shape.size() == 3) shape[2] *= heads;
  draw.Data(shape);
  draw.Set("num_heads", heads);
}

void DrawKeyMask(Draw& draw) {
  const int64_t batch = draw.Int(1, 3);
  const int64_t queries = draw.Length(9);
  const int64_t past = draw.Int(0, 3);
  const int64_t keys = past + queries;
  draw.Exact(draw.Pick<Dims>({{batch}, {2 * batch}, {1, 1}, {batch, keys}, {batch, queries, keys}}),
             Generator::Uniform(-2, 5), DType::kI32);
  for (const int64_t length : {queries, queries, past})
    draw.Exact({batch, length, 2}, {}, DType::kF32);
  draw.Flag("causal");
  draw.Set("filter", -10000.0F);
}

}  // namespace

CaseGenerators RecipePartCases() {
  return {
      {{"MoveAxis"}, DrawMoveAxis}, {{"SplitHeads"}, DrawSplitHeads}, {{"KeyMask"}, DrawKeyMask}};
}

}  // namespace tenon::test

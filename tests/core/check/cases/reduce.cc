#include <cstdint>

#include "core/ops/tensor/reduce.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

Generator Terms(Draw& draw) {
  // Anything else would soon take a product to 0 or to infinity, and a logarithm below 0.
  if (draw.Is("ReduceProd")) return Generator::Normal(1, 0.01);
  if (draw.Is("ReduceLogSum")) return Generator::Uniform(1, 5);
  return draw.OneIn(4) ? Generator::Values({1, 3, 0, 3, 2, 0, 1}) : Generator();  // With ties.
}

void DrawReduce(Draw& draw) {
  const bool picks = draw.def().name.starts_with("Arg");
  const Dims shape = draw.Shape(picks ? 1 : 0);
  Dims axes = picks ? Dims{draw.Int(0, shape.size() - 1)} : draw.SomeAxes(shape.size());
  draw.Data(shape, Terms(draw)).batched = !axes.empty() && !axes.contains(0);
  for (int64_t& axis : axes) axis = draw.Spelled(axis, shape.size());
  draw.Flag("keepdims");
  draw.Flag(picks ? "select_last_index" : "noop_with_empty_axes");
  if (picks) {
    draw.Set("axis", axes[0]);
  } else if (!axes.empty() || draw.OneIn(2)) {
    draw.List(axes);
  }
}

}  // namespace

CaseGenerators ReduceCases() { return {{NamesOf(ReduceOps()), DrawReduce}}; }

}  // namespace tenon::test

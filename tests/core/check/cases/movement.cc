#include <algorithm>
#include <cstdint>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawConcat(Draw& draw) {
  Dims shape = draw.Shape(1);
  const int64_t axis = draw.Int(0, shape.size() - 1);
  const int64_t longest = shape[axis];
  for (int64_t left = draw.Int(1, 4); left > 0; --left) {
    draw.Data(shape).batched = axis > 0;
    shape[axis] = draw.Int(0, longest);
  }
  draw.Set("axis", draw.Spelled(axis, shape.size()));
}

void DrawGather(Draw& draw) {
  Dims shape = draw.Shape(1, 4);
  const int64_t axis = draw.Int(0, shape.size() - 1);
  const int64_t length = shape[axis] = std::max<int64_t>(shape[axis], 1);
  Dims indices = draw.Narrowed({draw.Int(1, 3), draw.Int(0, std::min<int64_t>(2 * length, 40))});
  if (draw.Is("GatherElements")) {
    indices = shape;
    for (int64_t& each : indices) each = draw.OneIn(4) ? draw.Int(0, each) : each;
    indices[axis] = draw.Int(1, length + 2);
  }
  draw.Data(shape);
  draw.Exact(indices, Generator::Uniform(-length, length - 1), draw.DTypeFor(1));
  draw.Set("axis", draw.Spelled(axis, shape.size()));
}

// Pads may crop, or be longer than the axis.
void DrawPad(Draw& draw) {
  const Dims shape = draw.Shape(0, 4);
  const bool listed = draw.OneIn(2);
  const Dims axes = draw.SomeAxes(shape.size());
  std::vector<int64_t> pads(2 * (listed ? axes.size() : shape.size()));
  const int64_t least = draw.OneIn(3) ? -2 : 0;
  for (int64_t& pad : pads) pad = draw.OneIn(2) ? 0 : draw.Int(least, 4);
  draw.Data(shape);
  draw.List(pads);
  if (draw.OneIn(2)) {
    draw.Data({});
  } else {
    draw.Absent();
  }
  if (listed) draw.List(axes, draw.DTypeFor(3));
}

void DrawRelayout(Draw& draw) {
  Dims shape = draw.Shape();
  draw.Data(shape);
  if (draw.OneIn(2)) return;
  std::ranges::reverse(shape);
  draw.spec().outputs[0] =
      Layout::Dense(draw.dtype(), draw.OneIn(2) ? shape : Dims{shape.product()});
}

void DrawTile(Draw& draw) {
  Dims repeats = draw.Data(draw.Shape(0, 4)).layout.shape;
  for (int64_t& count : repeats)
    count = draw.OneIn(20) ? 0 : draw.Pick({1, 1, 2, draw.large() ? 1 : 3});
  draw.List(repeats);
}

}  // namespace

CaseGenerators MovementCases() {
  return {{{"Concat"}, DrawConcat},

          {{"Gather", "GatherElements"}, DrawGather},
          {{"Pad"}, DrawPad},
          {{"Relayout"}, DrawRelayout},
          {{"Tile"}, DrawTile}};
}

}  // namespace tenon::test

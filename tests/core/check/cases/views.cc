#include <algorithm>
#include <cstdint>
#include <utility>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawIdentity(Draw& draw) { draw.Data(draw.Shape(0, kMaxRank)); }

void DrawExpand(Draw& draw) {
  const Dims shape = draw.Shape();
  draw.Data(draw.Narrowed(shape));
  draw.List(shape);
}

void DrawFlatten(Draw& draw) {
  const int rank = draw.Data(draw.Shape()).layout.rank();
  draw.Set("axis", draw.Int(-rank, rank));
}

void DrawReshape(Draw& draw) {
  Dims shape = draw.Data(draw.Shape()).layout.shape;
  if (draw.OneIn(2)) std::ranges::reverse(shape);
  if (shape.size() > 1 && draw.OneIn(2)) {
    shape.erase(0);
    shape[0] = -1;
  }
  draw.Flag("allowzero");
  draw.List(shape);
}

void DrawSqueeze(Draw& draw) {
  Dims shape = draw.Shape(0, 4);
  const int64_t axis = draw.Int(0, shape.size());
  const Dims axes = {draw.Spelled(axis, shape.size() + 1)};
  if (draw.Is("Squeeze")) shape.insert(static_cast<int>(axis), 1);
  draw.Data(shape);
  if (draw.Is("Unsqueeze") || draw.OneIn(2)) draw.List(axes);
}

void DrawTranspose(Draw& draw) {
  const int rank = draw.Data(draw.Shape()).layout.rank();
  Dims order;
  for (int axis = 0; axis < rank; ++axis) order.insert(static_cast<int>(draw.Int(0, axis)), axis);
  if (rank > 0 && !draw.OneIn(4)) draw.SetInts("perm", order);
}

void DrawSlice(Draw& draw) {
  const Dims shape = draw.Data(draw.Shape(1)).layout.shape;
  const Dims axes = draw.SomeAxes(shape.size());
  Dims starts;
  Dims ends;
  Dims steps;
  for (const int64_t axis : axes) {
    int64_t start = draw.Int(0, shape[axis] / 2);
    int64_t end = draw.Pick<int64_t>({-1, shape[axis], INT32_MAX});
    steps.push_back(draw.Pick({1, 1, 2, 3, -1, -2}));
    if (steps.back() < 0) std::swap(start, end);
    starts.push_back(start);
    ends.push_back(end);
  }
  const DType dtype = draw.DTypeFor(1);
  for (const Dims& list : {starts, ends, axes, steps}) draw.List(list, dtype);
}

void DrawSplit(Draw& draw) {
  const Dims shape = draw.Data(draw.Shape(1)).layout.shape;
  const int64_t axis = draw.Int(0, shape.size() - 1);
  Dims lengths = {shape[axis]};
  for (int64_t cuts = draw.Int(0, 2); cuts > 0; --cuts) {
    lengths.push_back(draw.Int(0, lengths[0]));
    lengths[0] -= lengths.back();
  }
  draw.Set("axis", draw.Spelled(axis, shape.size()));
  draw.Outputs(lengths.size());
  if (draw.OneIn(2)) {
    draw.List(lengths);
  } else {
    draw.Set("num_outputs", int64_t{lengths.size()});
  }
}

}  // namespace

CaseGenerators ViewCases() {
  return {{{"Expand"}, DrawExpand},
          {{"Flatten"}, DrawFlatten},
          {{"Identity"}, DrawIdentity},
          {{"Reshape"}, DrawReshape},
          {{"Slice"}, DrawSlice},
          {{"Split"}, DrawSplit},
          {{"Squeeze", "Unsqueeze"}, DrawSqueeze},
          {{"Transpose"}, DrawTranspose}};
}

}  // namespace tenon::test

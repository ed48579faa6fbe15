#include "core/kernels/simd/image/plane_stack.h"

#include <algorithm>

#include "core/base/arithmetic.h"

namespace tenon::simd {
namespace {

std::optional<PlaneStack> Packed(const Layout& in, const Layout& out, int rows, int columns) {
  PlaneStack stack = {rows, columns, 1, out.shape};
  stack.planes[columns] = 1;
  if (rows != PlaneStack::kNone) stack.planes[rows] = 1;
  const auto steps_by_pixel = [&](int axis) {
    return (in.shape[axis] == 1 || in.strides[axis] == stack.channels) &&
           (out.shape[axis] == 1 || out.strides[axis] == stack.channels);
  };
  // Axes join the pixel, innermost first, until the columns are next.
  while (!steps_by_pixel(columns)) {
    int axis = 0;
    while (axis < in.rank() && (stack.planes[axis] == 1 || !steps_by_pixel(axis))) ++axis;
    if (axis == in.rank()) return std::nullopt;
    stack.channels *= stack.planes[axis];
    stack.planes[axis] = 1;
  }
  return stack;
}

}  // namespace

std::optional<PlaneStack> PlaneStack::Of(const Layout& in, const Layout& out, int rows, int columns,
                                         bool ordered) {
  std::optional<PlaneStack> stack = Packed(in, out, rows, columns);
  if (stack || ordered || rows == kNone) return stack;
  return Packed(in, out, columns, rows);  // NOLINT(readability-suspicious-call-argument)
}

void PlaneStack::Arrange(Layout& in, Layout& out, int rows, int columns, bool ordered) {
  const Layout in_like_out = Layout::InOrder(in.dtype, in.shape, out.StrideOrder());
  const Layout out_like_in = Layout::InOrder(out.dtype, out.shape, in.StrideOrder());
  if (Of(in, out, rows, columns, ordered)) return;
  if (Of(in, out_like_in, rows, columns, ordered)) {
    out = out_like_in;
  } else if (Of(in_like_out, out, rows, columns, ordered)) {
    in = in_like_out;
  } else {
    in = Layout::Dense(in.dtype, in.shape);
    out = Layout::Dense(out.dtype, out.shape);
  }
}

void PlaneStack::ForEachBand(const KernelArgs& args, int64_t row_cost,
                             absl::FunctionRef<void(const Band& band)> task) const {
  const View& in = args.inputs[0];
  const View& out = args.outputs[0];
  const auto size = [](const View& view) { return static_cast<int64_t>(SizeOf(view.dtype)); };
  const int64_t height = rows == kNone ? 1 : out.shape[rows];
  const auto pitch = [&](const View& view) {
    return rows == kNone || view.shape[rows] == 1 ? 0 : view.strides[rows] * size(view);
  };
  const auto bands = [&](int64_t begin, int64_t end, int thread) {
    Dims plane = IndexAt(planes, begin / height);
    for (int64_t top = begin - begin % height; top < end; top += height) {
      task({in.as<uint8_t>() + in.OffsetOf(plane) * size(in),
            out.as<uint8_t>() + out.OffsetOf(plane) * size(out), pitch(in), pitch(out),
            std::max<int64_t>(begin - top, 0), std::min(end - top, height), thread});
      NextIndex(planes, plane);
    }
  };
  args.threads.ParallelRanges(planes.product() * height, RowGrain(row_cost), bands);
}

int64_t RowGrain(int64_t row_cost) {
  constexpr int64_t kLeastCost = int64_t{1} << 17;
  return CeilDiv(kLeastCost, std::max<int64_t>(row_cost, 1));
}

void PackRows(Layout& image) {
  if (!image.present()) return;
  const Layout row = {image.dtype, image.shape.slice(2), image.strides.slice(2)};
  if (!row.IsDense()) image = Layout::Dense(image.dtype, image.shape);
}

}  // namespace tenon::simd

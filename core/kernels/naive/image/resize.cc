#include "core/ops/image/resize.h"

#include <array>
#include <cstring>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/frame.h"

namespace tenon::naive {
namespace {

struct Interpolator {
  // The result of the first `passes` passes, at an offset along the axes of the others.
  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  double Sum(int passes, int64_t offset) const {
    if (passes == 0) return x.Load(offset);
    const int axis = params.rows_first ? passes - 1 : x.view().rank() - passes;
    if (ShouldStop(std::ssize(taps[axis].weights))) return 0;
    double sum = 0;
    int64_t pixel = taps[axis].first;
    for (const double weight : taps[axis].weights) {
      if (weight != 0) sum += weight * Sum(passes - 1, offset + pixel * x.view().strides[axis]);
      ++pixel;
    }
    return params.round_passes ? x.Representable(RoundToCode(sum * params.tie_breaker)) : sum;
  }

  Reals x;
  const ResizeParams& params;
  std::array<FilterTaps, kMaxRank> taps{};
};

absl::Status RunResize(const KernelArgs& args) {
  const auto& params = args.problem.params<ResizeParams>();
  const View& x = args.inputs[0];
  const View& y = args.outputs[0];
  const auto size = static_cast<int64_t>(SizeOf(x.dtype));
  Interpolator interpolator{Reals(x), params};
  Dims index = Dims::Filled(y.rank(), 0);
  Dims tapped = Dims::Filled(y.rank(), -1);
  do {
    bool outside = false;
    int64_t first = 0;
    for (int axis = 0; axis < y.rank(); ++axis) {
      FilterTaps& taps = interpolator.taps[axis];
      if (tapped[axis] != index[axis]) params.axes[axis].TapsOf(index[axis], taps);
      outside = outside || params.axes[axis].Extrapolates(index[axis]);
      first += taps.first * x.strides[axis];
    }
    tapped = index;
    if (outside) {
      StorePixel(y, y.OffsetOf(index), params.extrapolation_value);
    } else if (params.kind == FilterKind::kNearest) {
      // Not every 64-bit integer is a double.
      std::memcpy(y.as<std::byte>() + y.OffsetOf(index) * size, x.as<std::byte>() + first * size,
                  size);
    } else {
      StorePixel(y, y.OffsetOf(index), interpolator.Sum(x.rank(), 0));
    }
  } while (NextIndex(y.shape, index) && !ShouldStop());
  return absl::OkStatus();
}

constexpr Algorithm kResizeAlgorithms[] = {
    {.name = kName, .operators = {"Resize"}, .attributes = kAttributes, .run = RunResize},
};

}  // namespace

std::span<const Algorithm> ResizeAlgorithms() { return kResizeAlgorithms; }

}  // namespace tenon::naive

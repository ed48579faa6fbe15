#include "core/ops/image/grid_sample.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/sampler.h"

namespace tenon::naive {
namespace {

template <typename Real>
double ToPixels(double coordinate, int64_t length, bool align_corners) {
  const Real from_zero = static_cast<Real>(coordinate) + 1;
  if (align_corners) return from_zero * static_cast<Real>(length - 1) / 2;
  return (from_zero * static_cast<Real>(length) - 1) / 2;
}

// Calls `visit(weight)` with `element` at each tap that has a weight and lies inside.
void ForEachTap(std::span<const AxisTaps> axes, double weight, Dims& element,
                absl::FunctionRef<void(double weight)> visit) {
  if (axes.empty()) return visit(weight);
  for (const AxisTap& tap : axes.front()) {
    if (tap.weight == 0 || tap.index == kOutside) continue;
    element[element.size() - std::ssize(axes)] = tap.index;
    ForEachTap(axes.subspan(1), weight * tap.weight, element, visit);
  }
}

absl::Status RunGridSample(const KernelArgs& args) {
  const auto& params = args.problem.params<GridSampleParams>();
  const Reals x(args.inputs[0]);
  const Reals grid(args.inputs[1]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  const int axes = shape.size() - 2;
  const auto to_pixels = grid.view().dtype == DType::kF64 ? ToPixels<double> : ToPixels<float>;
  ForEachIndex(args.threads, grid.view().shape.slice(0, axes + 1), [&](const Dims& point) {
    // A coordinate that is not finite leaves its axis without taps.
    std::array<AxisTaps, kMaxRank> taps;
    for (int axis = 0; axis < axes; ++axis) {
      Dims coordinate = point;
      coordinate.push_back(axes - 1 - axis);  // The last axis comes first.
      const double position =
          to_pixels(grid.Get(coordinate), shape[axis + 2], params.align_corners);
      if (std::isfinite(position)) taps[axis] = TapsAt(params.sampling, position, shape[axis + 2]);
    }
    Dims output = point;
    for (output.insert(1, 0); output[1] < shape[1] && !ShouldStop(1 << 2 * axes); ++output[1]) {
      Dims element = output;
      double sum = 0;
      y.Set(output, sum);
      ForEachTap(std::span(taps).first(axes), 1, element, [&](double weight) {
        // A copy keeps the 64-bit integers that a double cannot hold.
        if (params.sampling.interpolation == Interpolation::kNearest) {
          return CopyElement(x.view(), element, y.view(), output);
        }
        sum += weight * x.Get(element);
        y.Set(output, sum);
      });
    }
  });
  return absl::OkStatus();
}

absl::Status RunAffineGrid(const KernelArgs& args) {
  const bool align_corners = args.problem.op->Flag("align_corners");
  const Reals theta(args.inputs[0]);
  const Reals grid(args.outputs[0]);
  const Dims& shape = grid.view().shape;
  const int64_t axes = shape.back();
  ForEachIndex(args.threads, shape, [&](const Dims& index) {
    double sum = theta.Get({index[0], index.back(), axes});
    // A point starts with x, which runs along the last spatial axis.
    for (int64_t term = 0; term < axes; ++term) {
      const auto length = static_cast<double>(shape[axes - term]);
      const auto step = static_cast<double>(index[axes - term]);
      const double place =
          align_corners ? 2 * step / std::max(length - 1, 1.0) : (2 * step + 1) / length;
      sum += theta.Get({index[0], index.back(), term}) * (place - 1);
    }
    grid.Set(index, sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kGridSampleAlgorithms[] = {
    {.name = kName, .operators = {"GridSample"}, .attributes = kAttributes, .run = RunGridSample},
    {.name = kName, .operators = {"AffineGrid"}, .attributes = kAttributes, .run = RunAffineGrid},
};

}  // namespace

std::span<const Algorithm> GridSampleAlgorithms() { return kGridSampleAlgorithms; }

}  // namespace tenon::naive

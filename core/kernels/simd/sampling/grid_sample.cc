// GridSample over any number of axes, for the maps that the image sampler does not suit.
#include "core/ops/image/grid_sample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/image/border.h"
#include "core/kernels/simd/sampling/algorithms.h"
#include "core/kernels/simd/sampling/pixel_mixer.h"
#include "core/ops/image/axis_filter.h"

namespace tenon::simd {
namespace {

// With fewer, the image sampler's vectors of points are faster.
constexpr int64_t kLeastChannels = 16;
constexpr int kMostAxes = 3;
constexpr int kMostTaps = 4;
constexpr double kCubicA = -0.75;

// Those on one axis that have a weight and lie inside.
struct Taps {
  int count = 0;
  std::array<int64_t, kMostTaps> offsets;
  std::array<float, kMostTaps> weights;
};

void FindTaps(const GridSampleParams& params, float coordinate, int64_t length, int64_t stride,
              Taps& taps) {
  const float from_zero = coordinate + 1;
  const double position = params.align_corners ? from_zero * static_cast<float>(length - 1) / 2
                                               : (from_zero * static_cast<float>(length) - 1) / 2;
  taps.count = 0;
  if (!std::isfinite(position)) return;
  const Border border = params.sampling.border;
  const Interpolation interpolation = params.sampling.interpolation;
  double whole =
      interpolation == Interpolation::kNearest ? std::rint(position) : std::floor(position);
  const double fraction = position - whole;
  if (std::abs(whole) > static_cast<double>(length + kMostTaps)) {
    const auto period = static_cast<double>(Period(border, length));
    whole = period > 0 ? std::fmod(whole, period) : std::copysign(length + kMostTaps, whole);
  }
  const auto add = [&](int step, double weight) {
    const int64_t index = static_cast<int64_t>(whole) + step;
    const bool inside = index >= 0 && index < length;
    if (weight == 0 || (!inside && border == Border::kConstant)) return;
    taps.offsets[taps.count] = (inside ? index : Fold(index, length, border)) * stride;
    taps.weights[taps.count++] = static_cast<float>(weight);
  };
  if (interpolation == Interpolation::kNearest) {
    add(0, 1);
  } else if (interpolation == Interpolation::kLinear) {
    add(0, 1 - fraction);
    add(1, fraction);
  } else {
    for (int step = -1; step <= 2; ++step)
      add(step, CubicWeight(std::abs(step - fraction), kCubicA));
  }
}

absl::Status RunGridSample(const KernelArgs& args) {
  const auto& params = args.problem.params<GridSampleParams>();
  const View& x = args.inputs[0];
  const View& y = args.outputs[0];
  const int axes = x.rank() - 2;
  const int64_t channels = x.shape[1];
  const int64_t points = y.shape.slice(2).product();
  const auto sample = [&](int64_t begin, int64_t end, int /*thread*/) {
    // Innermost first, as in the grid. An axis that is not there has one tap.
    std::array<Taps, kMostAxes> taps;
    taps.fill({1, {0}, {1}});
    const auto& [across, down, deep] = taps;
    PixelMixer mixer(channels, /*takes_maximum=*/false);
    InterruptPoller poller;
    for (int64_t point = begin; point < end && !poller.Interrupted(channels); ++point) {
      const float* image = x.as<float>() + point / points * x.strides[0];
      for (int i = 0; i < axes; ++i) {
        const int axis = x.rank() - 1 - i;
        FindTaps(params, args.inputs[1].as<float>()[point * axes + i], x.shape[axis],
                 x.strides[axis], taps[i]);
      }
      mixer.Begin(y.as<float>() + point * channels);
      for (int k = 0; k < deep.count; ++k) {
        for (int j = 0; j < down.count; ++j) {
          for (int i = 0; i < across.count; ++i) {
            mixer.Add(image + deep.offsets[k] + down.offsets[j] + across.offsets[i],
                      deep.weights[k] * down.weights[j] * across.weights[i]);
          }
        }
      }
      mixer.Finish();
    }
  };
  args.threads.ParallelRanges(y.shape[0] * points, /*grain=*/256, sample);
  return absl::OkStatus();
}

bool Applies(const Problem& problem) {
  const View& x = problem.inputs[0];
  return IsF32(problem) && problem.inputs[1].dtype == DType::kF32 && x.rank() <= 2 + kMostAxes &&
         (x.rank() != 4 || x.shape[1] >= kLeastChannels);
}

void Arrange(Problem& problem) {
  ArrangeDense(problem);
  ArrangeChannelsLast(problem);
}

}  // namespace

constexpr Algorithm kFeatureSample = {
    .name = "simd.feature_sample",
    .operators = {"GridSample"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .run = RunGridSample,
};

}  // namespace tenon::simd

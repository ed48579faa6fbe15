#include "core/ops/nn/patches.h"

#include <array>
#include <cmath>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

// The row-major number of the patch whose tap lies on a pixel, or -1.
int64_t PatchAt(const Window& window, const Dims& tap, const Dims& pixel) {
  int64_t patch = 0;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const int64_t distance = pixel[axis] - window.Source(axis, 0, tap[axis]);
    const int64_t position = distance / window.strides[axis];
    if (distance < 0 || distance % window.strides[axis] != 0 || position >= window.output[axis])
      return -1;
    patch = patch * window.output[axis] + position;
  }
  return patch;
}

absl::Status RunCol2Im(const KernelArgs& args) {
  const Window& window = args.problem.params<ConvParams>().window;
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    const Elements<Wrapping<Wide>> input(args.inputs[0]);
    const Elements<Wrapping<Wide>> output(args.outputs[0]);
    ForEachIndex(args.threads, output.view().shape, [&](const Dims& index) {
      Wrapping<Wide> sum = 0;
      int64_t row = index[1] * window.kernel.product();
      ForEachIndex(window.kernel, [&](const Dims& tap) {
        const int64_t patch = PatchAt(window, tap, index.slice(2));
        if (patch >= 0) sum += input.Get({index[0], row, patch});
        ++row;
      });
      output.Set(index, sum);
    });
  });
  return absl::OkStatus();
}

// Blends the corners around a point in the plane that `index` names. Outside it lie zeros.
double Sample(const Reals& x, Dims index, const std::array<double, kMaxRank>& point) {
  const int rank = index.size() - 2;
  double sum = 0;
  for (int corner = 0; corner < 1 << rank; ++corner) {
    double weight = 1;
    for (int axis = 0; axis < rank && weight != 0; ++axis) {
      const double place = std::floor(point[axis]) + ((corner >> axis) & 1);
      const bool inside = place >= 0 && place < static_cast<double>(x.view().shape[2 + axis]);
      weight = inside ? weight * (1 - std::abs(point[axis] - place)) : 0;
      index[2 + axis] = inside ? static_cast<int64_t>(place) : 0;
    }
    if (weight != 0) sum += weight * x.Get(index);
  }
  return sum;
}

absl::Status RunDeformConv(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const Window& window = params.window;
  const Reals x(args.inputs[0]);
  const Reals w(args.inputs[1]);
  const Reals offsets(args.inputs[2]);
  const Reals bias(args.inputs[3]);
  const Reals mask(args.inputs[4]);
  const Reals y(args.outputs[0]);
  const int64_t sharing = params.input_channels / args.problem.op->Int("offset_group");
  const int64_t taps = window.kernel.product();
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const int64_t first = index[1] / params.group_output_channels() * params.group_input_channels();
    double sum = bias.GetOr({index[1]}, 0);
    for (int64_t term = 0; term < params.group_input_channels() * taps; ++term) {
      if (ShouldStop(1 << window.rank())) return;
      const int64_t channel = first + term / taps;
      Dims weight = IndexAt(w.view().shape, term);
      weight[0] = index[1];
      const int64_t slot = channel / sharing * taps + term % taps;
      Dims at = index;
      std::array<double, kMaxRank> point{};
      for (int axis = 0; axis < window.rank(); ++axis) {
        at[1] = slot * window.rank() + axis;
        point[axis] = static_cast<double>(window.Source(axis, index[2 + axis], weight[2 + axis])) +
                      offsets.Get(at);
      }
      at[1] = slot;
      const double factor = w.Get(weight) * mask.GetOr(at, 1);
      at[1] = channel;
      sum += factor * Sample(x, at, point);
    }
    y.Set(index, sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kPatchAlgorithms[] = {
    {.name = kName, .operators = {"Col2Im"}, .attributes = kAttributes, .run = RunCol2Im},
    {.name = kName, .operators = {"DeformConv"}, .attributes = kAttributes, .run = RunDeformConv},
};

}  // namespace

std::span<const Algorithm> PatchAlgorithms() { return kPatchAlgorithms; }

}  // namespace tenon::naive

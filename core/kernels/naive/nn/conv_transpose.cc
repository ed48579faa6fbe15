#include "core/ops/nn/conv_transpose.h"

#include <cstdint>

#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

// Sets the spatial axes of `source` to the element of X that reaches Y's `index` through a tap.
// False if there is none.
bool FindSource(const Window& window, const Dims& index, const Dims& tap, Dims& source) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const int64_t distance = index[2 + axis] - window.Source(axis, 0, tap[2 + axis]);
    if (distance < 0 || distance % window.strides[axis] != 0) return false;
    source[2 + axis] = distance / window.strides[axis];
    if (source[2 + axis] >= window.output[axis]) return false;
  }
  return true;
}

absl::Status RunConvTranspose(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const View& x = args.inputs[0];
  const View& w = args.inputs[1];
  const Reals bias(args.inputs[2]);
  const Reals y(args.outputs[0]);
  const DotFunction<double> dot = RealDotFor(x.dtype);
  const int64_t depth = params.group_input_channels();
  const int64_t width = params.group_output_channels();
  const Dims taps = depth == 0 ? Dims{0} : Collapsed(w.shape, {0, 1});
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    Dims source = index;
    source[1] = index[1] / width * depth;
    const int64_t w_origin = source[1] * w.strides[0] + index[1] % width * w.strides[1];
    double sum = bias.GetOr({index[1]}, 0);
    ForEachIndex(taps, [&](const Dims& tap) {
      if (!FindSource(params.window, index, tap, source)) return;
      sum += dot({x.data, x.OffsetOf(source), x.strides[1]},
                 {w.data, w_origin + w.OffsetOf(tap), w.strides[0]}, depth);
    });
    y.Set(index, sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kConvTransposeAlgorithms[] = {
    {.name = kName,
     .operators = {"ConvTranspose"},
     .attributes = kAttributes,
     .run = RunConvTranspose},
};

}  // namespace

std::span<const Algorithm> ConvTransposeAlgorithms() { return kConvTransposeAlgorithms; }

}  // namespace tenon::naive

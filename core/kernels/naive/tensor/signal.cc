#include "core/ops/tensor/signal.h"

#include <algorithm>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

ByteCount RootBytes(const Problem& problem) {
  return problem.params<FourierParams>().length * sizeof(Complex);
}

// Sums the definition's terms, so it takes time quadratic in the length.
absl::Status RunFourier(const KernelArgs& args) {
  const auto& params = args.problem.params<FourierParams>();
  const bool framed = params.step != 0;
  const int64_t length = params.length;
  auto* const roots = reinterpret_cast<Complex*>(args.workspace);
  for (int64_t i = 0; i < length && !ShouldStop(); ++i)
    roots[i] = RootOfUnity(params.inverse ? (length - i) % length : i, length);

  const Reals x(args.inputs[0]);
  const Reals window(framed ? args.inputs[2] : View());
  const Reals y(args.outputs[0]);
  const int axis = framed ? 1 : params.axis;
  const int64_t given = x.view().shape[axis];
  const int64_t terms = std::min(given, params.half_spectrum_input ? length / 2 + 1 : length);
  const bool complex_input = x.view().rank() > axis + 1 && x.view().shape.back() == 2;
  ForEachIndex(
      args.threads, Collapsed(y.view().shape, {y.view().rank() - 1}), [&](const Dims& index) {
        Dims source = framed ? Dims{index[0], index[1] * params.step, 0} : index;
        if (!framed) source[axis] = 0;
        Complex sum;
        for (int64_t n = 0, phase = 0; n < terms && !ShouldStop();
             ++n, phase = (phase + index[params.axis]) % length) {
          const int64_t offset = x.view().OffsetOf(source) + n * x.view().strides[axis];
          // A term and its mirror image have the same real part.
          const bool mirrored = params.half_spectrum_input && n != 0 && 2 * n != length;
          const double weight = window.GetOr({n}, mirrored ? 2 : 1);
          const Complex value = {
              weight * x.Load(offset),
              complex_input ? weight * x.Load(offset + x.view().strides.back()) : 0};
          sum += value * roots[phase];
        }
        const double divisor = params.inverse ? static_cast<double>(length) : 1;
        y.Set(index, sum.real / divisor);
        if (!params.half_spectrum_input)
          y.Store(y.view().OffsetOf(index) + y.view().strides.back(), sum.imaginary / divisor);
      });
  return absl::OkStatus();
}

absl::Status RunMel(const KernelArgs& args) {
  const auto& params = args.problem.params<MelParams>();
  const Reals y(args.outputs[0]);
  ForEachIndex(y.view().shape, [&](const Dims& index) {
    y.Set(index, MelParams::Weight(static_cast<double>(index[0]), params.Edge(index[1]),
                                   params.Edge(index[1] + 1), params.Edge(index[1] + 2)));
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"DFT", "STFT"},
     .attributes = kAttributes,
     .create = WithScratch<RootBytes, RunFourier>},
    {.name = kName, .operators = {"MelWeightMatrix"}, .attributes = kAttributes, .run = RunMel},
};

}  // namespace

std::span<const Algorithm> SignalAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive

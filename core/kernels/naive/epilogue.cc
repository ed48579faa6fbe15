#include "core/kernels/naive/epilogue.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/kernels/naive/elements.h"

namespace tenon::naive {

double Activate(const Activation& activation, double x) {
  using enum Activation::Kind;
  switch (activation.kind) {
    case kClip:
      if (x < activation.min) x = activation.min;
      return x > activation.max ? activation.max : x;
    case kGelu:
      return x / 2 * std::erfc(-x / std::numbers::sqrt2);
    case kGeluTanh:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case kHardSigmoid:
      return std::clamp(activation.slope * x + activation.offset, 0.0, 1.0);
    case kHardSwish:
      return x * std::clamp(x / 6 + 0.5, 0.0, 1.0);
    case kLeakyRelu:
      return x < 0 ? activation.slope * x : x;
    case kSigmoid:
      return 1 / (1 + std::exp(-x));
    case kSwish:
      return x / (1 + std::exp(-x));
  }
  return x;
}

void StoreProduct(const KernelArgs& args, const Activation& activation, const Dims& shape,
                  absl::FunctionRef<double(const Dims& index)> product) {
  const Reals y(args.outputs[0]);
  const Reals residual(Broadcast(ResidualOf(args.inputs), y.view().shape));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    Dims own = index.slice(index.size() - shape.size());
    for (int axis = 0; axis < shape.size(); ++axis)
      own[axis] = std::min(own[axis], shape[axis] - 1);
    y.Set(index, Activate(activation, product(own) + residual.GetOr(index, 0)));
  });
}

}  // namespace tenon::naive

#include "core/kernels/naive/nn/epilogue.h"

#include <algorithm>

#include "core/kernels/naive/common/activations.h"
#include "core/kernels/naive/common/elements.h"

namespace tenon::naive {

double Activate(const Activation& activation, double x) {
  using enum Activation::Kind;
  switch (activation.kind) {
    case kClip:
      if (x < activation.min) x = activation.min;
      return x > activation.max ? activation.max : x;
    case kGelu:
      return Gelu(x);
    case kGeluTanh:
      return GeluTanh(x);
    case kHardSigmoid:
      return HardSigmoid(x, activation.slope, activation.offset);
    case kHardSwish:
      return HardSwish(x);
    case kLeakyRelu:
      return LeakyRelu(x, activation.slope);
    case kSigmoid:
      return Sigmoid(x);
    case kSwish:
      return x * Sigmoid(x);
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

#include "core/kernels/naive/nn/epilogue.h"

#include <algorithm>

#include "core/kernels/naive/common/elements.h"

namespace tenon::naive {

Activator::Activator(const Activation& activation, std::span<const View> inputs, const Dims& shape)
    : activation_(activation),
      program_(activation.program, {{Layout::Dense(DType::kF64, shape)}, inputs.subspan(1)},
               shape) {}

double Activator::operator()(const Dims& index, double sum) const {
  if (sum < activation_.min) sum = activation_.min;
  if (sum > activation_.max) sum = activation_.max;
  if (activation_.IsClamp()) return sum;
  const Cell result = program_.At(index, &sum).value_or(0);
  return LoaderFor<double>(DType::kF32)(&result, 0);
}

void StoreProduct(const KernelArgs& args, const Activation& activation, const Dims& shape,
                  absl::FunctionRef<double(const Dims& index)> product) {
  const Reals y(args.outputs[0]);
  const Reals residual(Broadcast(ResidualOf(args.inputs), y.view().shape));
  const Activator activate(activation, args.inputs, y.view().shape);
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    Dims own = index.slice(index.size() - shape.size());
    for (int axis = 0; axis < shape.size(); ++axis)
      own[axis] = std::min(own[axis], shape[axis] - 1);
    y.Set(index, activate(index, product(own) + residual.GetOr(index, 0)));
  });
}

}  // namespace tenon::naive

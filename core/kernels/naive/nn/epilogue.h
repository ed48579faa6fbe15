// The last step of a convolution or matrix product: the residual and the activation.
#ifndef TENON_CORE_KERNELS_NAIVE_NN_EPILOGUE_H_
#define TENON_CORE_KERNELS_NAIVE_NN_EPILOGUE_H_

#include "absl/functional/function_ref.h"
#include "core/kernels/algorithm.h"
#include "core/kernels/naive/common/program.h"
#include "core/ops/nn/activation.h"

namespace tenon::naive {

class Activator {
 public:
  // For a result of that shape, of an operator with these inputs.
  Activator(const Activation& activation, std::span<const View> inputs, const Dims& shape);

  double operator()(const Dims& index, double sum) const;

 private:
  Activation activation_;
  ProgramEvaluator program_;
};

// Fills output 0. `product` gives the element at an index of `shape`, which broadcasts to it.
void StoreProduct(const KernelArgs& args, const Activation& activation, const Dims& shape,
                  absl::FunctionRef<double(const Dims& index)> product);

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_NN_EPILOGUE_H_

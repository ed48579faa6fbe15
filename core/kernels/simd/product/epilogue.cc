#include "core/kernels/simd/product/epilogue.h"

#include <array>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/elementwise/activation_rows.h"
#include "core/kernels/simd/elementwise/elementwise_rows.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

void Destination::Finish(int64_t row_count, int64_t columns) const {
  if (activation.kind != Activation::Kind::kClip) Activate(activation, rows, row_count, columns);
}

absl::StatusOr<size_t> ProductKernel::Prepare(const Problem& problem) {
  plan_ = PrepareProduct(problem);
  const View residual = ResidualOf(problem.inputs);
  broadcasts_ = residual.present() && residual.shape != plan_.product.shape;
  if (!broadcasts_) return plan_.workspace_bytes;
  plan_.workspace_bytes = RoundUp(plan_.workspace_bytes, kAlignment);
  return plan_.workspace_bytes + plan_.product.bytes();
}

absl::Status ProductKernel::Run(const KernelArgs& args) {
  const View& output = args.outputs[0];
  const View residual = ResidualOf(args.inputs);
  if (!broadcasts_) {
    RunProduct(args, {{output.as<float>(), plan_.columns},
                      {residual.as<float>(), plan_.columns},
                      plan_.activation});
    return absl::OkStatus();
  }
  const View product = {plan_.product, args.workspace + plan_.workspace_bytes};
  RunProduct(args, {{product.as<float>(), plan_.columns}});
  MapRows(BinaryRow(BinaryKind::kAdd), {}, std::array{product, residual}, output, args.threads);
  Activate(plan_.activation, {output.as<float>()}, 1, output.count());
  return absl::OkStatus();
}

void ArrangeResult(Problem& problem, const Layout& product) {
  Layout& output = problem.outputs[0];
  output = output.shape == product.shape ? product : Layout::Dense(output.dtype, output.shape);
  if (const View residual = ResidualOf(problem.inputs);
      residual.present() && residual.shape == product.shape) {
    problem.inputs[kResidualInput].strides = product.strides;
  }
}

void ArrangeConv(Problem& problem) {
  View& x = problem.inputs[0];
  x.strides = Layout::ChannelsLast(x.dtype, x.shape).strides;
  ArrangeResult(problem,
                Layout::ChannelsLast(x.dtype, problem.params<ConvParams>().ProductShape()));
}

}  // namespace tenon::simd

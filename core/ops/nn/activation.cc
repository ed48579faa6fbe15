#include "core/ops/nn/activation.h"

#include "core/ops/schema/symbols.h"

namespace tenon {

Activation Activation::Of(const Operator& op, const std::string& prefix) {
  if (!op.Has(prefix + "activation")) return {};
  const auto kind = op.Choice<Kind>(prefix + "activation");
  if (kind == Kind::kClip) return {kind, op.Float(prefix + "min"), op.Float(prefix + "max")};
  return {.kind = kind, .slope = op.Float(prefix + "slope"), .offset = op.Float(prefix + "offset")};
}

absl::Status BroadcastWithResidual(Problem& problem) {
  const View residual = ResidualOf(problem.inputs);
  if (!residual.present()) return absl::OkStatus();
  const Layout product = problem.outputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims shape, Broadcast(problem, product.shape, residual.shape));
  problem.SetOutputLike(0, product.dtype, shape, product);
  return absl::OkStatus();
}

}  // namespace tenon

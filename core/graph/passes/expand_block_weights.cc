// Gives f32 weights to the products on blocks of codes that have no fast kernel.
#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/interrupt.h"
#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::pattern {
namespace {

using enum BlockProductParams::Input;

enum Slot { kProduct };

bool HasNoFastKernel(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "com.microsoft.MatMulBnb4") ||
         (Is(node, "com.microsoft.MatMulNBits") && InputOf(node, kGroups) != kNoValue);
}

constexpr Pattern kSlowProduct = Op(HasNoFastKernel).As(kProduct);

// What is not constant, or not valid, is left for the run.
Result Expanded(const Match& match) {
  Rewriter& rewriter = match.rewriter;
  const Node& node = match.node(kProduct);
  std::vector<View> inputs(node.inputs.size());
  for (size_t i = kCodes; i < inputs.size(); ++i) {
    inputs[i] = rewriter.Constant(node.inputs[i]).view();
    if (node.inputs[i] != kNoValue && !inputs[i].present()) return std::nullopt;
  }
  const absl::StatusOr<BlockProductParams> params = ResolveBlockWeights(node.op, inputs);
  if (!params.ok()) return std::nullopt;
  const auto names_block = [&](int64_t group) { return group >= 0 && group < params->blocks; };
  if (inputs.size() > kGroups && !std::ranges::all_of(ToIntegers(inputs[kGroups]), names_block))
    return std::nullopt;

  const Layout layout = Layout::Dense(DType::kF32, {params->n, params->k});
  TENON_ASSIGN_OR_RETURN(Tensor matrix, Tensor::Allocate(rewriter.allocator(), layout));
  const BlockWeights weights(*params, inputs);
  float* next = matrix.view().as<float>();
  for (int64_t column = 0; params->k != 0 && column < params->n; ++column) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    for (int64_t row = 0; row < params->k; ++row)
      *next++ = static_cast<float>(weights.At(row, column));
  }
  const ValueId expanded = rewriter.AddConstant(absl::StrCat(node.name, "/weights"), matrix);
  return Fusion{
      "FusedMatMul", {{"transB", int64_t{1}}}, {node.inputs[kA], expanded, InputOf(node, kBias)}};
}

}  // namespace

absl::Status ExpandBlockWeights(Rewriter& rewriter) {
  return FuseAll(rewriter, kSlowProduct, Expanded);
}

}  // namespace tenon::pattern

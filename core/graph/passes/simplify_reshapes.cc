// Exporters spell "keep the batch and the sequence" as Shape, Gather, Unsqueeze and Concat before
// each Reshape. A 0 in a constant says the same, and need not be worked out for each new shape.
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/passes.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

// Whether the value is a list of one length: that of `data` on that axis. Types say more, but
// only where the rank is known.
bool IsLengthOf(const Rewriter& rewriter, ValueId value, ValueId data, int64_t axis) {
  const Node* unsqueeze = rewriter.Producer(value, "Unsqueeze");
  if (unsqueeze == nullptr || rewriter.Scalar(unsqueeze->inputs[1], 1) != 0.0) return false;
  const Node* gather = rewriter.Producer(unsqueeze->inputs[0], "Gather");
  if (gather == nullptr || gather->op.Int("axis") != 0 ||
      rewriter.Scalar(gather->inputs[1], 0) != static_cast<double>(axis))
    return false;
  const Node* shape = rewriter.Producer(gather->inputs[0], "Shape");
  return shape != nullptr && shape->inputs[0] == data && shape->op.Int("start") == 0 &&
         !shape->op.Has("end");
}

std::optional<std::vector<int64_t>> ConstantTarget(const Rewriter& rewriter, const Node& reshape) {
  const ValueId data = reshape.inputs[0];
  const Node* concat = rewriter.Producer(reshape.inputs[1], "Concat");
  const std::span parts =
      concat != nullptr ? std::span(concat->inputs) : std::span(reshape.inputs).subspan(1);
  if (reshape.op.Flag("allowzero") || parts.size() > kMaxRank ||
      (concat != nullptr && concat->op.Int("axis") != 0))
    return std::nullopt;
  const Dims shape = rewriter.types().Shape(data).value_or(Dims());
  std::vector<int64_t> target;
  for (const ValueId part : parts) {
    if (IsLengthOf(rewriter, part, data, std::ssize(target))) {
      target.push_back(0);
      continue;
    }
    const std::optional<std::vector<int64_t>> elements = rewriter.types().Elements(part);
    if (!elements || rewriter.types().Shape(part).value_or(Dims()).size() != 1) return std::nullopt;
    for (const int64_t length : *elements) {
      const int64_t axis = std::ssize(target);
      if (IsSymbol(length) && (axis >= shape.size() || shape[axis] != length)) return std::nullopt;
      target.push_back(IsSymbol(length) ? 0 : length);
    }
  }
  return target;
}

}  // namespace

absl::Status SimplifyReshapes(Rewriter& rewriter) {
  for (Node& node : rewriter.nodes()) {
    if (!Is(node, "Reshape") || !node.replaced.empty() ||
        rewriter.Constant(node.inputs[1]).present())
      continue;
    const std::optional<std::vector<int64_t>> target = ConstantTarget(rewriter, node);
    if (!target) continue;
    TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::FromIntegers(rewriter.allocator(), DType::kI64,
                                                               {std::ssize(*target)}, *target));
    rewriter.Redirect(node.inputs[1],
                      rewriter.AddConstant(absl::StrCat(node.name, "/shape"), std::move(tensor)));
  }
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon

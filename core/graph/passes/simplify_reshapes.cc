// Exporters spell "keep the batch and the sequence" as Shape, Gather, Unsqueeze and Concat before
// each Reshape. A 0 in a constant says the same, and need not be worked out for each new shape.
#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

// Whether the value is a list of one length: that of `data` on that axis.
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
  const Node* concat = rewriter.Producer(reshape.inputs[1], "Concat");
  if (concat == nullptr || concat->inputs.size() > kMaxRank || concat->op.Int("axis") != 0 ||
      reshape.op.Flag("allowzero"))
    return std::nullopt;
  std::vector<int64_t> target;
  for (const ValueId part : concat->inputs) {
    const View constant = rewriter.Constant(part).view();
    if (constant.dtype == DType::kI64 && constant.rank() == 1 && constant.count() <= kMaxRank) {
      std::ranges::copy(ToIntegers(constant), std::back_inserter(target));
    } else if (IsLengthOf(rewriter, part, reshape.inputs[0], std::ssize(target))) {
      target.push_back(0);
    } else {
      return std::nullopt;
    }
  }
  return target;
}

}  // namespace

absl::Status SimplifyReshapes(Rewriter& rewriter) {
  for (Node& node : rewriter.nodes()) {
    if (!Is(node, "Reshape") || !node.replaced.empty()) continue;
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

// Finds: d = x - ReduceMean(x); y = d / Sqrt(ReduceMean(Pow(d, 2)) + epsilon) * scale + bias.
//
// Mul and Add may stretch an axis of x to fit the scale or bias. LayerNormalization refuses that,
// and the node then falls back.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

// How many last axes a ReduceMean covers and keeps; 0 if it does anything else. Axes that count
// from the front are the last ones only at one rank.
int TrailingAxes(const Rewriter& rewriter, const Node* mean) {
  if (mean == nullptr || !mean->op.Flag("keepdims")) return 0;
  const View view = rewriter.Constant(InputOf(*mean, 1)).view();
  if (view.rank() != 1 || view.count() > kMaxRank) return 0;
  std::vector<int64_t> axes = ToIntegers(view);
  if (const std::optional<Dims> shape = rewriter.types().Shape(mean->inputs[0])) {
    for (int64_t& axis : axes) axis -= axis >= 0 && axis < shape->size() ? shape->size() : 0;
  }
  std::ranges::sort(axes);
  const auto count = static_cast<int>(axes.size());
  for (int i = 0; i < count; ++i) {
    if (axes[i] != i - count) return 0;
  }
  return count;
}

Node* SquareOf(const Rewriter& rewriter, ValueId result, ValueId operand) {
  if (Node* pow = rewriter.Producer(result, "Pow")) {
    return pow->inputs[0] == operand && rewriter.Scalar(pow->inputs[1], 1) == 2.0 ? pow : nullptr;
  }
  Node* mul = rewriter.Producer(result, "Mul");
  return mul != nullptr && mul->inputs[0] == operand && mul->inputs[1] == operand ? mul : nullptr;
}

// The fast kernel needs one for each element of a row.
bool IsParameter(const Rewriter& rewriter, ValueId value, int axes) {
  const View view = rewriter.Constant(value).view();
  return view.dtype == DType::kF32 && view.rank() == axes && !view.shape.contains(1);
}

// `shift` is the Add after `mul`, or null.
absl::Status FuseAt(Rewriter& rewriter, Node& mul, Node* shift, ValueId bias) {
  const auto [div, scale] = SplitAt(rewriter, mul, "Div");
  if (div == nullptr) return absl::OkStatus();
  Node* sub = rewriter.Producer(div->inputs[0], "Sub");
  Node* sqrt = rewriter.Producer(div->inputs[1], "Sqrt");
  Node* add = sqrt != nullptr ? rewriter.Producer(sqrt->inputs[0], "Add") : nullptr;
  if (sub == nullptr || add == nullptr) return absl::OkStatus();

  Node* mean = rewriter.Producer(sub->inputs[1], "ReduceMean");
  const auto [variance, added] = SplitAt(rewriter, *add, "ReduceMean");
  const int axes = TrailingAxes(rewriter, mean);
  if (axes == 0 || TrailingAxes(rewriter, variance) != axes) return absl::OkStatus();

  Node* square = SquareOf(rewriter, variance->inputs[0], sub->outputs[0]);
  const std::optional<double> epsilon = rewriter.Scalar(added, 1);
  if (square == nullptr || !epsilon || mean->inputs[0] != sub->inputs[0] ||
      !IsParameter(rewriter, scale, axes) ||
      (shift != nullptr && !IsParameter(rewriter, bias, axes))) {
    return absl::OkStatus();
  }
  std::vector<Node*> parts = {mean, sub, square, variance, add, sqrt, div, &mul};
  if (shift != nullptr) parts.push_back(shift);
  return rewriter.Fuse(parts,
                       {"LayerNormalization",
                        {{"axis", int64_t{-axes}}, {"epsilon", static_cast<float>(*epsilon)}},
                        {sub->inputs[0], scale, bias},
                        /*falls_back=*/true});
}

}  // namespace

absl::Status FuseLayerNormalization(Rewriter& rewriter) {
  return ForEachScaleAndShift(rewriter, FuseAt);
}

}  // namespace tenon

// Finds 0.5 * x * (1 + Erf(x / sqrt(2))), with the three factors grouped in any way, and its
// approximation, in which Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)) stands for the Erf.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

// Of rank 0, as any other could add an axis to the result.
bool IsNear(const Rewriter& rewriter, ValueId value, double expected) {
  constexpr double kFewLastPlaces = 2e-7;
  const std::optional<double> scalar = rewriter.Scalar(value, 0);
  return scalar && rewriter.Constant(value).view().dtype == DType::kF32 &&
         std::abs(*scalar - expected) <= kFewLastPlaces * expected;
}

// The node that divides `x` by the root of 2 to make `result`.
Node* ScalingOf(const Rewriter& rewriter, ValueId result, ValueId x) {
  if (Node* div = rewriter.Producer(result, "Div")) {
    return div->inputs[0] == x && IsNear(rewriter, div->inputs[1], std::numbers::sqrt2) ? div
                                                                                        : nullptr;
  }
  Node* mul = rewriter.Producer(result, "Mul");
  if (mul == nullptr || (mul->inputs[0] != x && mul->inputs[1] != x)) return nullptr;
  return IsNear(rewriter, mul->inputs[mul->inputs[0] == x ? 1 : 0], std::numbers::sqrt2 / 2)
             ? mul
             : nullptr;
}

// The other input of a Mul by that number.
ValueId FactorBeside(const Rewriter& rewriter, const Node* mul, double number) {
  for (size_t side = 0; mul != nullptr && side < 2; ++side) {
    if (IsNear(rewriter, mul->inputs[side], number)) return mul->inputs[1 - side];
  }
  return kNoValue;
}

// The nodes that make the argument of the Tanh from `x`, or none.
std::vector<Node*> CubicOf(const Rewriter& rewriter, ValueId result, ValueId x) {
  Node* scaling = rewriter.Producer(result, "Mul");
  Node* sum = rewriter.Producer(
      FactorBeside(rewriter, scaling, std::numbers::sqrt2 * std::numbers::inv_sqrtpi), "Add");
  if (sum == nullptr || (sum->inputs[0] != x && sum->inputs[1] != x)) return {};
  Node* term = rewriter.Producer(sum->inputs[sum->inputs[0] == x ? 1 : 0], "Mul");
  Node* cube = rewriter.Producer(FactorBeside(rewriter, term, 0.044715), "Pow");
  if (cube == nullptr || cube->inputs[0] != x || rewriter.Scalar(cube->inputs[1], 0) != 3.0)
    return {};
  return {cube, term, sum, scaling};
}

// `outer` multiplies `third` by what `inner` makes.
absl::Status FuseAt(Rewriter& rewriter, Node& inner, Node& outer, ValueId third) {
  std::array factors = {inner.inputs[0], inner.inputs[1], third};
  std::ranges::sort(factors);
  do {
    const auto [half, x, gate] = factors;
    Node* add = rewriter.Producer(gate, "Add");
    if (add == nullptr || !IsNear(rewriter, half, 0.5)) continue;
    if (const auto [tanh, one] = SplitAt(rewriter, *add, "Tanh");
        tanh != nullptr && IsNear(rewriter, one, 1)) {
      std::vector<Node*> parts = CubicOf(rewriter, tanh->inputs[0], x);
      if (parts.empty()) continue;
      parts.insert(parts.end(), {tanh, add, &inner, &outer});
      return rewriter.Fuse(parts, {"Gelu", {{"approximate", "tanh"}}, {x}, /*falls_back=*/true});
    }
    const auto [erf, one] = SplitAt(rewriter, *add, "Erf");
    if (erf == nullptr || !IsNear(rewriter, one, 1)) continue;
    if (Node* scaling = ScalingOf(rewriter, erf->inputs[0], x)) {
      return rewriter.Fuse(std::array{scaling, erf, add, &inner, &outer},
                           {"Gelu", {}, {x}, /*falls_back=*/true});
    }
  } while (std::ranges::next_permutation(factors).found);
  return absl::OkStatus();
}

}  // namespace

absl::Status FuseGelu(Rewriter& rewriter) {
  for (Node& outer : rewriter.nodes()) {
    for (size_t side = 0; side < 2 && Is(outer, "Mul"); ++side) {
      if (Node* inner = rewriter.Producer(outer.inputs[side], "Mul")) {
        TENON_RETURN_IF_ERROR(FuseAt(rewriter, *inner, outer, outer.inputs[1 - side]));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon

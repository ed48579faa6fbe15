// Finds 0.5 * x * (1 + Erf(x / sqrt(2))), with the three factors grouped in any way.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/graph/passes.h"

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

// `outer` multiplies `third` by what `inner` makes.
absl::Status FuseAt(Rewriter& rewriter, Node& inner, Node& outer, ValueId third) {
  std::array factors = {inner.inputs[0], inner.inputs[1], third};
  std::ranges::sort(factors);
  do {
    const auto [half, x, gate] = factors;
    Node* add = rewriter.Producer(gate, "Add");
    if (add == nullptr || !IsNear(rewriter, half, 0.5)) continue;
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

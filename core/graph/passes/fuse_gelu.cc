// Finds 0.5 * x * (1 + Erf(x / sqrt(2))), with the three factors grouped in any way, and its
// approximation, in which Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)) stands for the Erf.
#include <numbers>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

enum Slot { kInput, kHalfValue, kTanh };

constexpr Pattern kX = Any(kInput);
constexpr Pattern kHalf = Number(0.5).As(kHalfValue);
constexpr Pattern kScaled = AnyOf(Op("Div", kX, Number(sqrt2)), Op("Mul", kX, Number(sqrt2 / 2)));
constexpr Pattern kCubic = Op("Add", kX, Op("Mul", Op("Pow", kX, Number(3)), Number(0.044715)));
constexpr Pattern kCurve =
    AnyOf(Op("Erf", kScaled), Op("Tanh", Op("Mul", kCubic, Number(sqrt2* inv_sqrtpi))).As(kTanh));
constexpr Pattern kGate = Op("Add", kCurve, Number(1));
constexpr Pattern kGelu = AnyOf(Op("Mul", kGate, Op("Mul", kX, kHalf)),  //
                                Op("Mul", kHalf, Op("Mul", kGate, kX)),  //
                                Op("Mul", kX, Op("Mul", kGate, kHalf)));

Result Gelu(const Match& match) {
  if (match.constant(kHalfValue).dtype != DType::kF32) return std::nullopt;
  return Fusion{.op_name = "Gelu",
                .attributes = {{"approximate", match.Has(kTanh) ? "tanh" : "none"}},
                .inputs = {match[kInput]},
                .falls_back = true};
}

}  // namespace

absl::Status FuseGelu(Rewriter& rewriter) { return FuseAll(rewriter, kGelu, Gelu); }

}  // namespace tenon::pattern

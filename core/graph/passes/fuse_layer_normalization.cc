// Finds: d = x - ReduceMean(x); y = d / Sqrt(ReduceMean(Pow(d, 2)) + epsilon) * scale + bias. RMS
// normalisation has x for d, and no bias.
//
// Mul and Add may stretch an axis of x to fit the scale or bias. LayerNormalization refuses that,
// and the node then falls back.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

enum Slot { kX, kMean, kCentred, kVariance, kEpsilon, kScale, kBias };

constexpr Pattern kD = Any(kCentred);
constexpr Pattern kSquare = AnyOf(Op("Pow", kD, Number(2, 1)), Op("Mul", kD, kD));
constexpr Pattern kDeviation =
    Op("Sqrt", Op("Add", Op("ReduceMean", kSquare).As(kVariance), Any(kEpsilon)));
constexpr Pattern kCentring = Op("Sub", Any(kX), Op("ReduceMean", Any(kX)).As(kMean)).As(kCentred);
constexpr Pattern kScaled = Op("Mul", Op("Div", kCentring, kDeviation), Any(kScale));
constexpr Pattern kShifted = Op("Add", kScaled, Any(kBias));

constexpr Pattern kInverse =
    AnyOf(Op("Div", Number(1, 1), kDeviation), Op("Reciprocal", kDeviation));
constexpr Pattern kRms =
    Op("Mul", AnyOf(Op("Div", kD, kDeviation), Op("Mul", kD, kInverse)), Any(kScale));

// How many last axes a ReduceMean covers and keeps; 0 if it does anything else. Axes that count
// from the front are the last ones only at one rank.
int TrailingAxes(const Rewriter& rewriter, const Node& mean) {
  if (!mean.op.Flag("keepdims")) return 0;
  const View view = rewriter.Constant(InputOf(mean, 1)).view();
  if (view.rank() != 1 || view.count() > kMaxRank) return 0;
  std::vector<int64_t> axes = ToIntegers(view);
  if (const std::optional<Dims> shape = rewriter.types().Shape(mean.inputs[0])) {
    for (int64_t& axis : axes) axis -= axis >= 0 && axis < shape->size() ? shape->size() : 0;
  }
  std::ranges::sort(axes);
  const auto count = static_cast<int>(axes.size());
  for (int i = 0; i < count; ++i) {
    if (axes[i] != i - count) return 0;
  }
  return count;
}

// The fast kernel needs one for each element of a row.
bool IsParameter(const View& view, int axes) {
  return view.dtype == DType::kF32 && view.rank() == axes && !view.shape.contains(1);
}

Result LayerNormalization(const Match& match) {
  const int axes = TrailingAxes(match.rewriter, match.node(kMean));
  const std::optional<double> epsilon = match.rewriter.Scalar(match[kEpsilon], 1);
  if (axes == 0 || TrailingAxes(match.rewriter, match.node(kVariance)) != axes || !epsilon ||
      !IsParameter(match.constant(kScale), axes) ||
      (match.Has(kBias) && !IsParameter(match.constant(kBias), axes)))
    return std::nullopt;
  return Fusion{.op_name = "LayerNormalization",
                .attributes = {{"axis", int64_t{-axes}}, {"epsilon", static_cast<float>(*epsilon)}},
                .inputs = {match[kX], match[kScale], match[kBias]},
                .falls_back = true};
}

Result RmsNormalization(const Match& match) {
  const int axes = TrailingAxes(match.rewriter, match.node(kVariance));
  const std::optional<double> epsilon = match.rewriter.Scalar(match[kEpsilon], 1);
  if (axes == 0 || !epsilon || !IsParameter(match.constant(kScale), axes)) return std::nullopt;
  return Fusion{.op_name = "RMSNormalization",
                .attributes = {{"axis", int64_t{-axes}}, {"epsilon", static_cast<float>(*epsilon)}},
                .inputs = {match[kCentred], match[kScale]},
                .falls_back = true};
}

}  // namespace

absl::Status FuseRmsNormalization(Rewriter& rewriter) {
  return FuseAll(rewriter, kRms, RmsNormalization);
}

absl::Status FuseLayerNormalization(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kShifted, LayerNormalization));
  return FuseAll(rewriter, kScaled, LayerNormalization);
}

}  // namespace tenon::pattern

// Folds BatchNormalization, and Mul and Add by channel, into the weights of the Conv before them.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/tensor/dispatch.h"

namespace tenon::pattern {
namespace {

constexpr DTypeSet kFoldable = {DType::kF32, DType::kF64};

// y = x * scale + shift, with one of each for every channel.
struct Affine {
  std::vector<double> scale;
  std::vector<double> shift;
};

// Empty unless the value is a float constant of shape [channels].
std::vector<double> ReadVector(const Rewriter& rewriter, ValueId value, int64_t channels) {
  const View view = rewriter.Constant(value).view();
  if (!kFloats.contains(view.dtype) || view.shape != Dims{channels}) return {};
  return ToDoubles(view);
}

std::optional<Affine> OfBatchNormalization(const Rewriter& rewriter, const Node& node,
                                           int64_t channels) {
  if (node.outputs.size() != 1 || node.op.Flag("training_mode")) return std::nullopt;
  std::array<std::vector<double>, 4> operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = ReadVector(rewriter, InputOf(node, i + 1), channels);
    if (operands[i].empty()) return std::nullopt;
  }
  auto& [scale, shift, mean, variance] = operands;
  for (int64_t c = 0; c < channels; ++c) {
    scale[c] /= std::sqrt(variance[c] + node.op.Float("epsilon"));
    shift[c] -= mean[c] * scale[c];
  }
  return Affine{std::move(scale), std::move(shift)};
}

// A Conv's output has the rank of its weights, so this holds for every shape of its input.
std::optional<Affine> OfMulOrAdd(const Node& node, const View& operand, const Layout& weights) {
  const int64_t channels = weights.shape[0];
  Dims by_channel = Dims::Filled(weights.rank(), 1);
  by_channel[1] = channels;
  if (operand.dtype != weights.dtype || !BroadcastsTo(operand.shape, by_channel))
    return std::nullopt;
  std::vector<double> values = ToDoubles(operand);
  const double first = values.front();
  values.resize(channels, first);
  if (Is(node, "Mul")) return Affine{std::move(values), std::vector<double>(channels, 0)};
  return Affine{std::vector<double>(channels, 1), std::move(values)};
}

// Scales each slice along axis 0. Absent if a result is not finite: then the order of the
// arithmetic matters, and the nodes are better left apart.
absl::StatusOr<Tensor> Scaled(const AllocatorPtr& allocator, const View& source,
                              std::span<const double> scale) {
  TENON_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(allocator, source));
  bool finite = true;
  TENON_RETURN_IF_ERROR(DispatchDType<kFoldable>(source.dtype, [&]<typename T>() {
    const int64_t slice = source.count() / source.shape[0];
    const T* from = source.as<T>();
    T* to = result.view().as<T>();
    for (const double factor : scale) {
      for (int64_t i = 0; i < slice; ++i, ++from, ++to) {
        *to = static_cast<T>(*from * factor);
        finite &= std::isfinite(*to);
      }
    }
    return absl::OkStatus();
  }));
  return finite ? result : Tensor();
}

Result Fold(Rewriter& rewriter, const Node& conv, const Node& node, const Affine& affine) {
  const Layout weights = rewriter.Weights(conv.inputs[1]);
  const int64_t channels = weights.shape[0];
  std::vector<double> bias(channels, 0);
  if (const ValueId given = InputOf(conv, 2); given != kNoValue) {
    bias = ReadVector(rewriter, given, channels);
    if (bias.empty() || rewriter.Constant(given).view().dtype != weights.dtype) return std::nullopt;
  }
  for (int64_t c = 0; c < channels; ++c) bias[c] = bias[c] * affine.scale[c] + affine.shift[c];
  TENON_ASSIGN_OR_RETURN(
      Tensor new_bias, Tensor::FromDoubles(rewriter.allocator(), weights.dtype, {channels}, bias));
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(ToDoubles(new_bias.view()), is_finite)) return std::nullopt;

  ValueId new_weights = conv.inputs[1];
  if (!Is(node, "Add")) {
    TENON_RETURN_IF_ERROR(rewriter.Widen(new_weights));
    TENON_ASSIGN_OR_RETURN(
        Tensor scaled,
        Scaled(rewriter.allocator(), rewriter.Constant(new_weights).view(), affine.scale));
    if (!scaled.present()) return std::nullopt;
    new_weights = rewriter.AddConstant(absl::StrCat(node.name, "/weights"), std::move(scaled));
  }
  const ValueId folded_bias =
      rewriter.AddConstant(absl::StrCat(node.name, "/bias"), std::move(new_bias));
  return Fusion{"Conv", conv.op.attributes(), {conv.inputs[0], new_weights, folded_bias}};
}

enum Slot { kConv, kWeights, kOperand, kLast };

constexpr Pattern kConvolution = Op("Conv", Any(), Any(kWeights)).As(kConv);
constexpr Pattern kAffine = AnyOf(Op("BatchNormalization", kConvolution),  //
                                  Op("Mul", kConvolution, Any(kOperand)),  //
                                  Op("Add", kConvolution, Any(kOperand)))
                                .As(kLast);

Result Folded(const Match& match) {
  const Layout weights = match.rewriter.Weights(match[kWeights]);
  if (!kFoldable.contains(weights.dtype) || weights.rank() < 3 || weights.empty())
    return std::nullopt;
  const Node& last = match.node(kLast);
  const std::optional<Affine> affine =
      match.Has(kOperand) ? OfMulOrAdd(last, match.constant(kOperand), weights)
                          : OfBatchNormalization(match.rewriter, last, weights.shape[0]);
  if (!affine) return std::nullopt;
  return Fold(match.rewriter, match.node(kConv), last, *affine);
}

}  // namespace

absl::Status FoldIntoConv(Rewriter& rewriter) { return FuseAll(rewriter, kAffine, Folded); }

}  // namespace tenon::pattern

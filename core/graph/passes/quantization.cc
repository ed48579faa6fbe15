#include "core/graph/passes/quantization.h"

#include <cmath>

#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

bool HasPlainAttributes(const Node& node) {
  const auto is_unset_or_f32 = [&](std::string_view name) {
    return node.op.Int(name) == 0 || node.op.Type(name) == DType::kF32;
  };
  return node.op.Int("block_size") == 0 &&
         is_unset_or_f32(Is(node, "QuantizeLinear") ? "precision" : "output_dtype");
}

}  // namespace

std::optional<TensorQuantization> TensorQuantization::Of(const Rewriter& rewriter,
                                                         const Node* node) {
  if (node == nullptr || !HasPlainAttributes(*node)) return std::nullopt;
  const DType dtype = rewriter.Constant(InputOf(*node, 2)).view().dtype;
  const std::optional<double> scale = rewriter.Scalar(node->inputs[1], 1);
  const std::optional<double> zero = rewriter.Scalar(InputOf(*node, 2), 1);
  if (!scale || !zero || !std::isnormal(static_cast<float>(*scale)) || *scale < 0 ||
      !kByteCodes.contains(dtype) ||
      rewriter.Constant(node->inputs[1]).view().dtype != DType::kF32) {
    return std::nullopt;
  }
  return TensorQuantization{dtype, *scale, *zero};
}

bool IsQuantizedConstant(const Rewriter& rewriter, const Node* node, DTypeSet codes, int axis) {
  if (node == nullptr || !HasPlainAttributes(*node)) return false;
  const View values = rewriter.Constant(node->inputs[0]).view();
  const View scale = rewriter.Constant(node->inputs[1]).view();
  const View zero = rewriter.Constant(InputOf(*node, 2)).view();
  if (!codes.contains(values.dtype) || values.rank() <= axis || scale.dtype != DType::kF32 ||
      scale.rank() > 1)
    return false;
  if (InputOf(*node, 2) != kNoValue &&
      (zero.dtype != values.dtype || zero.rank() > 1 || zero.count() != scale.count()))
    return false;
  const int64_t stated = node->op.Int("axis");
  return scale.count() == 1 || (scale.count() == values.shape[axis] &&
                                (stated == axis || stated == axis - values.rank()));
}

}  // namespace tenon

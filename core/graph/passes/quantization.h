// What the passes on quantised graphs ask of a QuantizeLinear or DequantizeLinear node.
#ifndef TENON_CORE_GRAPH_PASSES_QUANTIZATION_H_
#define TENON_CORE_GRAPH_PASSES_QUANTIZATION_H_

#include <optional>

#include "core/graph/passes/rewriter.h"

namespace tenon {

// One with 8-bit codes, and with a constant, positive f32 scale and a constant zero point for the
// whole tensor.
struct TensorQuantization {
  static std::optional<TensorQuantization> Of(const Rewriter& rewriter, const Node* node);

  bool operator==(const TensorQuantization&) const = default;

  DType dtype = DType::kUndefined;
  double scale = 0;
  double zero = 0;
};

// Whether a DequantizeLinear makes f32 from constant codes, with one scale for all or for each
// index along that axis.
bool IsQuantizedConstant(const Rewriter& rewriter, const Node* node, DTypeSet codes, int axis);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_QUANTIZATION_H_

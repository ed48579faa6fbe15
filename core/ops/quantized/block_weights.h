// What the codes of MatMulNBits and MatMulBnb4 stand for.
#ifndef TENON_CORE_OPS_QUANTIZED_BLOCK_WEIGHTS_H_
#define TENON_CORE_OPS_QUANTIZED_BLOCK_WEIGHTS_H_

#include <cstdint>
#include <limits>
#include <span>

#include "core/ops/quantized/quantized_products.h"
#include "core/tensor/element.h"

namespace tenon {

// The (k, n) matrix that the left operand is multiplied by.
class BlockWeights {
 public:
  // The operator's inputs, dense. Every group index must name a block.
  BlockWeights(const BlockProductParams& params, std::span<const View> inputs);

  double At(int64_t row, int64_t column) const;

 private:
  double LookedUp(int64_t row, int64_t column) const;

  BlockProductParams params_;
  View codes_;
  View scales_;
  View zeros_;
  View groups_;
  ElementLoader<double> load_real_;
  ElementLoader<double> load_zero_;
};

// How a group of activations becomes int8: each times `inverse`, rounded half to even.
struct ActivationScale {
  // A group that holds an infinity or a NaN makes its whole row NaN.
  explicit ActivationScale(float largest_magnitude)
      : scale(largest_magnitude <= std::numeric_limits<float>::max()
                  ? largest_magnitude / 127
                  : std::numeric_limits<float>::quiet_NaN()),
        inverse(scale >= std::numeric_limits<float>::min() ? 127 / largest_magnitude : 0) {}

  float scale;
  float inverse;
};

// The parameters for inputs that are not validated yet, and whose left operand is not known.
absl::StatusOr<BlockProductParams> ResolveBlockWeights(const Operator& op,
                                                       std::span<const View> inputs);

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_BLOCK_WEIGHTS_H_

// Rotary position embedding, in ONNX's form, in ONNX Runtime's, and as Transformers spells it.
#ifndef TENON_CORE_OPS_NN_ROTARY_H_
#define TENON_CORE_OPS_NN_ROTARY_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/nn/heads.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

// The cosines and sines are (positions, pairs) with positions. Without, they broadcast to
// (batch, sequence, pairs), or for the private RotateHalves to the shape of the input.
struct RotaryParams {
  View Positions(std::span<const View> inputs) const {
    return positions < inputs.size() ? inputs[positions] : View();
  }
  // The highest value that the input of positions may hold.
  int64_t LastPosition(std::span<const View> inputs) const {
    return inputs[cosines].shape[0] - (counts_on ? shape.sequence : 1);
  }

  HeadShape shape;
  int64_t pairs = 0;         // The first 2 * pairs elements of each head are rotated.
  bool interleaved = false;  // Pair i is elements 2i and 2i + 1, not i and i + pairs.
  // Which inputs these are. The sines follow the cosines.
  size_t cosines = 1;
  size_t positions = 3;
  bool counts_on = false;  // There is one position, that of each sample's first token.
  int64_t second = 0;      // How much further on a pair's second element finds its angle.
};

// Finds the row of the cosines or of the sines for each head of each token.
class RotaryRows {
 public:
  RotaryRows(const RotaryParams& params, std::span<const View> inputs, size_t input);

  int64_t OffsetOf(int64_t sample, int64_t head, int64_t token) const {
    const int64_t offset = sample * sample_stride_ + head * head_stride_ + token * token_stride_;
    return positions_ == nullptr ? offset : (positions_[offset] + token * step_) * row_stride_;
  }

 private:
  const int64_t* positions_;
  int64_t step_;
  int64_t row_stride_;
  // Of the positions, if there are any.
  int64_t sample_stride_ = 0;
  int64_t head_stride_ = 0;
  int64_t token_stride_ = 0;
};

std::span<const OpDef> RotaryOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_ROTARY_H_

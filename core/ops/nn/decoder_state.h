// Operators that carry a decoder's state from one call to the next: TensorScatter,
// CausalConvWithState and LinearAttention.
#ifndef TENON_CORE_OPS_NN_DECODER_STATE_H_
#define TENON_CORE_OPS_NN_DECODER_STATE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/nn/heads.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

// (past_cache, update, write_indices?). The output starts as the cache, and may be the same memory.
struct TensorScatterParams {
  int axis = 0;  // Never the batch axis.
  bool circular = false;
};

// (input (N, C, L), weight (C, 1, taps), bias?, past_state? (N, C, history)).
struct CausalConvParams {
  int64_t dilation = 1;
  int64_t history = 0;  // From the first tap to the last.
  bool silu = false;
};

// The update rule follows from which of decay and beta are present. Each value head has a
// state. Where heads of one kind are fewer than those of another, neighbours share one.
struct LinearAttentionParams {
  enum Input : size_t { kQuery, kKey, kValue, kPastState, kDecay, kBeta };

  QueryKeyValue shapes;
  int64_t output_heads = 0;
  double scale = 1;
};

std::span<const OpDef> DecoderStateOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_DECODER_STATE_H_

// Operators that carry a decoder's state from one call to the next: TensorScatter,
// CausalConvWithState and LinearAttention.
#ifndef TENON_CORE_OPS_DECODER_STATE_H_
#define TENON_CORE_OPS_DECODER_STATE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/heads.h"
#include "core/ops/op_def.h"

namespace tenon {

// (past_cache, update, write_indices?). The output starts as the cache, and may be the same memory.
struct TensorScatterParams {
  int axis = 0;  // Never the batch axis.
  bool circular = false;
};

// (input (N, C, L), weight (C, 1, history + 1), bias?, past_state? (N, C, history)).
struct CausalConvParams {
  int64_t history = 0;
  bool silu = false;
};

// The update rule follows from which of decay and beta are present.
struct LinearAttentionParams {
  enum Input : size_t { kQuery, kKey, kValue, kPastState, kDecay, kBeta };

  QueryKeyValue shapes;
  double scale = 1;
};

std::span<const OpDef> DecoderStateOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_DECODER_STATE_H_

// Attention, as ONNX has it and as the passes find it. heads.h describes the forms of its operands.
#ifndef TENON_CORE_OPS_NN_ATTENTION_H_
#define TENON_CORE_OPS_NN_ATTENTION_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/nn/heads.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

// A side of a window that has no bound: past any tensor's length, and safe to add.
inline constexpr int64_t kUnboundedKeys = 2 * kMaxElements;

// What qk_matmul_output shows, numbered as qk_matmul_output_mode is.
enum class ScoreStage { kScaled, kCapped, kMasked, kSoftmax };

// A key is hidden from a query by a false or -inf mask, by lying past the mask's last axis or the
// sample's nonpad_kv_seqlen, or by lying outside the query's window. It then adds nothing, whatever
// it and its value hold. A query that sees no key gives zeros.
struct AttentionParams {
  enum Input : size_t { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kKeyCounts };
  enum Output : size_t { kResult, kPresentKey, kPresentValue, kScores };

  int64_t total_keys() const { return past_keys + shapes.key.sequence; }
  // Where a sample's first query lies among its keys: after the past, or so that the last query
  // meets the last key that is counted. It is negative if there are fewer of those than queries.
  int64_t FirstPosition(const View& key_counts, int64_t sample) const;

  QueryKeyValue shapes;
  int64_t past_keys = 0;
  int64_t mask_keys = 0;  // How many keys the mask covers; all, without one.
  double scale = 1;
  float softcap = 0;  // None unless positive.
  // A query sees the keys from so many before its own position to so many after it.
  // Causality allows none after.
  int64_t keys_before = 0;
  int64_t keys_after = 0;
  ScoreStage shown = ScoreStage::kScaled;
};

// The private FusedAttention: MatMul(Softmax(MatMul(Q * a, K * b) * scale + mask), V), where K is
// already transposed. It refuses batch axes that broadcast, and the original nodes then run.
//
// With the last four inputs, K is not transposed, and its heads and those of V are yet to be
// repeated. Those are the targets of the Expand and the Reshape that would do so.
struct FusedAttentionParams {
  enum Input : size_t {
    kQuery,
    kKey,
    kValue,
    kMask,
    kQueryFactor,
    kKeyFactor,
    kKeyRepeats,
    kKeyShape,
    kValueRepeats,
    kValueShape,
  };

  // With a row for each key.
  View KeyRows(const View& keys) const;

  Dims scores;  // (batch..., queries, keys)
  float scale = 1;
  bool zero_if_hidden = false;  // A query whose scores are all -inf gives zeros, and not NaN.
  bool repeats = false;
};

std::span<const OpDef> AttentionOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_ATTENTION_H_

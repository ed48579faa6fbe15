// ONNX Runtime's GroupQueryAttention: it rotates queries and keys, writes the new keys and values
// into a cache, and attends. Each sample of a batch has its own length.
#ifndef TENON_CORE_OPS_NN_GROUP_QUERY_ATTENTION_H_
#define TENON_CORE_OPS_NN_GROUP_QUERY_ATTENTION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/nn/attention.h"

namespace tenon {

struct GroupQueryParams {
  enum Input : size_t {
    kQuery,
    kKey,
    kValue,
    kPastKey,
    kPastValue,
    kLastPositions,
    kTotalLength,
    kCosines,
    kSines,
    kPositions,
    kBias,
    kSinks,
    kKeyScale,
    kValueScale,
    kQueryNorm,
    kKeyNorm,
    kQueryCounts,
  };
  enum Output : size_t { kResult, kPresentKey, kPresentValue, kScores };

  // One sample's part in a run. Its queries after `count` are padding, and give zeros.
  struct Chunk {
    int64_t position = 0;  // Of the first query.
    int64_t count = 0;
    int64_t written = 0;  // Where the new keys start. It is end() if there are none.
    int64_t end() const { return position + count; }
  };

  // Refuses lengths and positions that the caches lack. The rest need that to pass.
  absl::Status CheckLengths(std::span<const View> inputs) const;
  Chunk ChunkOf(std::span<const View> inputs, int64_t sample) const;
  // The row of the cosines and sines.
  int64_t AngleOf(std::span<const View> inputs, int64_t sample, int64_t token) const;
  // The position in row 0 of a cache that has seen so many.
  int64_t OldestKept(int64_t length) const;
  // Queries, keys and values in the split form of heads.h.
  std::array<View, 3> Split(std::span<const View> inputs) const;

  QueryKeyValue shapes;
  int64_t past_rows = 0;
  // Those that hold no position are the past's where it has them and nothing is evicted, or zeros.
  int64_t present_rows = 0;
  int64_t total_length = 0;  // No sample is longer.
  bool evicts = false;       // The cache is a window, which is too short for that length.
  double scale = 1;
  float softcap = 0;
  int64_t keys_before = 0;  // As in AttentionParams.
  int64_t keys_after = 0;
  int64_t pairs = 0;  // That are rotated, as in RotaryParams.
  bool interleaved = false;
  bool smooths = false;  // The softmax has one more score: the head's sink, or else 0.
  ScoreStage shown = ScoreStage::kMasked;
};

std::span<const OpDef> GroupQueryAttentionOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_GROUP_QUERY_ATTENTION_H_

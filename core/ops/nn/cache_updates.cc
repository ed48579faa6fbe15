#include "core/ops/nn/cache_updates.h"

#include "core/ops/nn/decoder_state.h"
#include "core/ops/nn/group_query_attention.h"

namespace tenon {

std::optional<CacheUpdate> CacheUpdateOf(const Operator& op, size_t output) {
  if (op.name() == "Concat") return CacheUpdate{.axis = op.Int("axis"), .grows = true};
  if (op.name() == "TensorScatter") return CacheUpdate{.axis = op.Int("axis"), .overwrites = true};
  if (output != 1 && output != 2) return std::nullopt;
  if (op.name() == "Attention")
    return CacheUpdate{.input = AttentionParams::kPastKey + output - 1, .axis = 2, .grows = true};
  if (op.name() != "com.microsoft.GroupQueryAttention") return std::nullopt;
  return CacheUpdate{.input = GroupQueryParams::kPastKey + output - 1,
                     .axis = 2,
                     .grows = true,
                     .overwrites = true,
                     .slides = op.Flag("sliding_window_cache")};
}

WrittenRows RowsWrittenFor(const Problem& problem, std::span<const View> inputs, int64_t sample) {
  if (problem.op->name() == "TensorScatter") {
    const bool has_starts = inputs.size() > 2 && inputs[2].present();
    return {has_starts ? inputs[2].as<int64_t>()[inputs[2].OffsetOf({sample})] : 0,
            inputs[1].shape[problem.params<TensorScatterParams>().axis]};
  }
  const GroupQueryParams::Chunk chunk = problem.params<GroupQueryParams>().ChunkOf(inputs, sample);
  return {chunk.written, chunk.end() - chunk.written};
}

}  // namespace tenon

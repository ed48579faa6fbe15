// Attention for one token's heads that share their keys and values, which are each read once. The
// keys lie across the lanes. The rows of k and v must be dense, and key_size a multiple of 4.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_STREAM_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_STREAM_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/attention/attention_panel.h"

namespace tenon::simd {

// What a block of keys leaves for each query: its sums, its peak and its total.
inline int64_t PartialFloats(int64_t value_size) { return value_size + 2; }

// For each of the blocks [begin, end), writes the partials of all the queries to its place in
// `partials`. The scratch has room for the queries.
void AttendToBlocks(const AttentionPanel& panel, int64_t begin, int64_t end, float* partials);
// Makes the result of all the blocks. The scratch has twice value_size.
void MergeBlocks(const AttentionPanel& panel, const float* partials);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_STREAM_ROWS_H_

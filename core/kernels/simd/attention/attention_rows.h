// Attention for many queries of one head, which lie across the lanes.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/attention/attention_panel.h"

namespace tenon::simd {

// The most queries that Attend takes.
int64_t AttentionPanelWidth();
// The scratch has that width times key_size + value_size + kKeyBlock.
void Attend(const AttentionPanel& panel);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_

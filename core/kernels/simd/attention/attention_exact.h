// Attention for one query, in f64. The panels multiply every value by its weight, even where that
// is 0 because the key is hidden or f32 underflows. A value that is not finite then needs this.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_EXACT_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_EXACT_H_

#include <cstdint>

#include "core/kernels/simd/attention/attention_panel.h"

namespace tenon::simd {

// Overwrites the panel's scratch.
void AttendExactly(const AttentionPanel& panel, int64_t query);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_EXACT_H_

// Copies what one task of a direct convolution reads into its sheets, with zeros outside the image.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DIRECT_SHEETS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DIRECT_SHEETS_H_

#include <cstdint>

#include "core/kernels/simd/conv/direct_plan.h"
#include "core/tensor/view.h"

namespace tenon::simd {

// The image may have any strides. `origin` is the task's first position along three axes.
void FillSheets(const DirectPlan& plan, const View& image, int64_t sample, int64_t channel,
                int64_t channels, const Dims& origin, float* sheets);

// The same for an image of ones.
void MarkSheets(const DirectPlan& plan, int64_t channels, const Dims& origin, float* sheets);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DIRECT_SHEETS_H_

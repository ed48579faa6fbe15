// WarpAffine(src, m, index?, dst?) and WarpPerspective: Remap on the map that a matrix describes,
// with SamplingParams. Output pixel (ox, oy) reads x = (m00 * ox + m01 * oy) + m02, in f32 without
// fused operations, and likewise y; WarpPerspective divides both by the third row's sum.
#ifndef TENON_CORE_OPS_IMAGE_WARP_H_
#define TENON_CORE_OPS_IMAGE_WARP_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/ops/image/image.h"
#include "core/ops/schema/operator.h"

namespace tenon {

// What one image of the output is made from.
struct Warp {
  int64_t source = 0;             // Its place in the batch of `src`.
  std::array<float, 9> matrix{};  // From output to source, row-major.
};

// Matrices and indices change from run to run without changing a shape, so `infer` does not read
// them. A kernel calls this before it writes anything, and may then call WarpOf.
absl::Status CheckWarps(const Operator& op, std::span<const View> inputs);
Warp WarpOf(const Operator& op, std::span<const View> inputs, int64_t output);

std::span<const OpDef> WarpOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_WARP_H_

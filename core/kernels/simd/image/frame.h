// A frame as the vector kernels read it: planes whose rows are packed, and an f32 colour matrix.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_FRAME_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_FRAME_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/ops/image/color.h"
#include "core/ops/schema/problem.h"

namespace tenon::simd {

// Formats that differ only in the order of their components share one, as do all of u16.
enum class Packing {
  kGray,
  kThreeChannels,
  kFourChannels,
  kSemiPlanar,
  kPlanar,
  kYuyv,
  kUyvy,
  kDeep
};

struct FrameFormat {
  static FrameFormat Of(const ColorParams& params);

  Packing packing = Packing::kGray;
  // Luma first, and otherwise in the order in which they lie in memory.
  std::array<Component, 3> components{};
  // ColorParams' matrix, for the components in that order.
  std::array<std::array<float, 4>, 3> matrix{};
};

struct Frame {
  static Frame Of(std::span<const View> planes, int64_t index);

  const uint8_t* Row(int plane, int64_t y) const { return data[plane] + y * pitch[plane]; }

  // An absent plane repeats the first.
  std::array<const uint8_t*, kMaxPlanes> data{};
  std::array<int64_t, kMaxPlanes> pitch{};  // In bytes.
};

// An `arrange` for the planes.
void PackPlanes(Problem& problem);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_FRAME_H_

// The stages of Preprocess that are not resampling. They work on f32 rows in the scratch, and run
// past the pixels asked for by up to kRowSlack.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_PREPROCESS_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_PREPROCESS_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/frame.h"

namespace tenon::simd {

inline constexpr int64_t kRowSlack = 16;

// Colour conversion, clipping, mean and scale.
struct Finish {
  std::array<std::array<float, 4>, 3> matrix{};
  std::array<float, 3> mean{};
  std::array<float, 3> scale{};
  int channels = 0;
  bool interleaved = false;
  bool mirrored = false;  // It then reads up to kRowSlack before the components instead.
};

struct Lens {
  FrameFormat format;
  int32_t height = 0;  // The frame's.
  int32_t width = 0;
  std::array<float, 3> pad_value{};
};

// Each row of a plane must then hold a 32-bit word.
inline constexpr int64_t kMinLensWidth = 8;

struct PreprocessRows {
  static const PreprocessRows& Get();

  // Two to four channels into rows that lie `pitch` floats apart.
  void (*split)(const float* pixels, int64_t channels, int64_t count, float* out, int64_t pitch);
  // Unless they are interleaved, the results' rows lie `pitch` floats apart.
  void (*finish)(const Finish& finish, const std::array<const float*, 3>& components, int64_t count,
                 float* out, int64_t pitch);
  // The frame's three result channels at each point. A `pitch` of 0 interleaves them.
  void (*sample)(const Lens& lens, const Frame& frame, const float* xs, const float* ys,
                 int64_t count, float* out, int64_t pitch);
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_PREPROCESS_ROWS_H_

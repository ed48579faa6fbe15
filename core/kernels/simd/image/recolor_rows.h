// Colour conversion from any format and depth. A byte shuffle, worked out from the format's table,
// picks each component of four pixels at a time.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_RECOLOR_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_RECOLOR_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/color_rows.h"

namespace tenon::simd {

struct Recoloring {
  // Pixels that are converted at a time, and how many more may be read after them.
  static constexpr int64_t kBlock = 64;
  static constexpr int64_t kReadAhead = 32;

  struct Picker {
    int plane = 0;
    int64_t quad_bytes = 0;  // Of four pixels.
    // For their first 16 bytes, and any others.
    std::array<std::array<uint8_t, 16>, 2> masks{};
  };

  static Recoloring Of(const ColorParams& params);

  std::array<Picker, 4> pickers;                 // The last is alpha's.
  std::array<std::array<float, 4>, 3> matrix{};  // Chroma's rows are in the result's order.
  float alpha_scale = 0;                         // 0 if the source has none.
  int channels = 0;
  int planes = 0;
};

// Two rows of luma and the chroma that they share, or else one row of pixels.
struct RecolorTargets {
  std::array<uint8_t*, 2> rows;
  std::array<uint8_t*, 2> chroma;
};

// `width` is a multiple of kBlock. The second row is read only for YUV.
void Recolor(const Recoloring& recoloring, const std::array<PlaneRows, 2>& rows, int64_t width,
             const RecolorTargets& targets);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_RECOLOR_ROWS_H_

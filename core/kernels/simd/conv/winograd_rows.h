// Winograd's transforms for 3x3 filters, vectorised over channels. A tile of m x m outputs comes
// from (m + 2) x (m + 2) inputs by one multiplication at each of that many places.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

// The distances between the transformed inputs of a block of tiles, in floats.
struct TileLayout {
  // So many channels are dense. In F(4, 3) they also make one short sum, since the output transform
  // magnifies the rounding of a long one.
  static constexpr int64_t kChunk = 64;

  int64_t tile = 0;
  int64_t place = 0;
  int64_t chunk = 0;
  int64_t floats = 0;  // Of the whole block.
};

struct WinogradRows {
  static constexpr int kMaxPlaces = 36;

  // `taps` holds nine rows of filters, and `to` gets a row for each place. Whole vectors only.
  void (*filters)(ConstRows taps, Rows to, int64_t count);
  // `pixels` has the address of each of a tile's inputs, column by column. It overruns by up to a
  // vector.
  void (*input)(const float* const* pixels, float* to, const TileLayout& layout, int64_t channels);

  struct Output {
    ConstRows sums;  // A row for each place.
    const float* bias;
    int64_t channels;
    int64_t height;  // Of the part of the tile that lies in the image.
    int64_t width;
    int64_t line_stride;
    int64_t pixel_stride;
    float* to;
    const float* residual;  // May be null. Laid out as `to` is.
    float min;
    float max;
  };
  void (*output)(const Output& tile);
};

// For m = 2 or 4, and the best instruction set that is allowed.
const WinogradRows& BestWinogradRows(int m);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_ROWS_H_

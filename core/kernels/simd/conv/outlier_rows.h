// Finds the outputs of a Winograd tile that an outlier would spoil.
//
// The transforms mix a tile's pixels, so each output's rounding error follows the largest of them,
// where a direct sum's follows its own window alone. A pixel's energy is the sum of the squares of
// its channels, each weighted by how much the filters make of it. An output is spoilt if one pixel
// spreads more energy to it than its whole window has. All are, if one pixel dominates the tile or
// is not finite.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_OUTLIER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_OUTLIER_ROWS_H_

#include <cstdint>

namespace tenon::simd {

// The output at (y, x) of a tile is bit 4 * x + y.
using OutputSet = uint16_t;

struct OutlierRows {
  // `count` is a multiple of 4, and `gains` is padded to whole vectors. A pixel's energy does not
  // depend on its place in the list.
  void (*measure)(const float* const* pixels, int64_t count, const float* gains, int64_t channels,
                  float* energies);
  // The energies of a tile's pixels come column by column.
  OutputSet (*find_spoilt)(const float* energies);
};

// For tiles of m = 2 or 4 outputs a side, and the best instruction set that is allowed.
const OutlierRows& BestOutlierRows(int m);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_OUTLIER_ROWS_H_

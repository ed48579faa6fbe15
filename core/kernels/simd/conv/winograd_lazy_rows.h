// The products of F(4, 3) for one vector of output channels, with the filters' transform in
// registers.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_LAZY_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_LAZY_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/conv/winograd_rows.h"

namespace tenon::simd {

struct LazyProduct {
  // So many tiles share each transformed weight.
  static constexpr int64_t kTiles = 4;
  // A chunk of channels for each place, and a cache line that spreads the tiles over the sets.
  static constexpr int64_t kTileFloats = 36 * TileLayout::kChunk + 16;

  const float* inputs = nullptr;
  int64_t tiles = 0;
  const float* taps = nullptr;  // Nine vectors for each depth. What follows them is prefetched.
  int64_t depth = 0;            // Up to a chunk.
  bool adds = false;            // To the sums, instead of setting them.
  Rows sums;                    // A row for each place.
  int64_t sums_of_tile = 0;     // The distance between tiles in such a row.
};

// Whether the sums of a whole row of places fit.
bool LazyProductHasRegisters();
void MultiplyLazily(const LazyProduct& product);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_LAZY_ROWS_H_

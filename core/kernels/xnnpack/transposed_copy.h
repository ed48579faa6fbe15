// Puts weights in the order that XNNPACK packs from. Load time is mostly this and the packing.
#ifndef TENON_CORE_KERNELS_XNNPACK_TRANSPOSED_COPY_H_
#define TENON_CORE_KERNELS_XNNPACK_TRANSPOSED_COPY_H_

#include <algorithm>
#include <cstdint>

namespace tenon::xnnpack {

// Dense (rows, columns) to dense (columns, rows), in bands so that each cache line is read once.
inline void CopyTransposed(const float* source, int64_t rows, int64_t columns, float* target) {
  constexpr int64_t kBand = 16;
  for (int64_t first = 0; first < rows; first += kBand) {
    const int64_t last = std::min(first + kBand, rows);
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = first; row < last; ++row) {
        target[column * rows + row] = source[row * columns + column];
      }
    }
  }
}

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_TRANSPOSED_COPY_H_

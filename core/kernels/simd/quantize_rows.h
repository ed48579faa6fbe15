// Vector loops on quantised data. Codes are widened to 16 bits before they are multiplied, so sums
// are exact on every CPU: the byte instructions of those without VNNI would saturate.
#ifndef TENON_CORE_KERNELS_SIMD_QUANTIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_QUANTIZE_ROWS_H_

#include <cstdint>

namespace tenon::simd {

struct QuantizeRows {
  static constexpr int64_t kTileRows = 4;
  static constexpr int64_t kTileColumns = 16;

  // Fills a dense tile of sums. Each of `rows` is `pairs` pairs long. `panel` holds, for each pair
  // of depths in turn, that pair of each column.
  void (*multiply_tile)(const int16_t* rows, const int16_t* panel, int64_t pairs, int32_t* tile);
  void (*quantize)(const float* values, int64_t count, float scale, float zero_point,
                   uint8_t* codes);
};

// For the best instruction set that is allowed.
const QuantizeRows& BestQuantizeRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_QUANTIZE_ROWS_H_

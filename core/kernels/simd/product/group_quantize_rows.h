// A row of activations as the quad formats take it: for each group, a header and then int8 codes.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_GROUP_QUANTIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_GROUP_QUANTIZE_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "core/base/arithmetic.h"

namespace tenon::simd {

struct GroupHeader {
  float scale;
  // The sum of the codes times -1, -8 and -128, which takes the weights' zero point off a product.
  int32_t negated_sum;
  int32_t for_4_bits;
  int32_t for_8_bits;
};

inline int64_t QuantizedRowBytes(int64_t depth, int64_t group) {
  return CeilDiv(depth, group) * (int64_t{sizeof(GroupHeader)} + group);
}

// `group` is a multiple of 16. The last one is padded with zeros.
void QuantizeGroups(const float* row, int64_t depth, int64_t group, std::byte* to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_GROUP_QUANTIZE_ROWS_H_

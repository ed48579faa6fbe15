// The floats of 8 bits or fewer, which are only stored. Unlike IEEE's formats, most have no
// infinity.
#ifndef TENON_CORE_TENSOR_STORAGE_FLOAT_H_
#define TENON_CORE_TENSOR_STORAGE_FLOAT_H_

#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon {

// Cast's `saturate` and `round_mode`.
struct NarrowRounding {
  enum class Direction { kUp, kDown, kNearest };

  // Otherwise what is too large becomes infinite or, without an infinity, NaN.
  bool saturate = true;
  Direction exponent = Direction::kUp;  // For f8e8m0. The others round half to even.
};

// Both are for a dtype in kStorageFloats.
double StorageFloatValue(DType dtype, uint8_t bits);
uint8_t StorageFloatBits(DType dtype, double value, NarrowRounding rounding = {});

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_STORAGE_FLOAT_H_

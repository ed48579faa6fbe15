// Reading and writing single elements of any dtype through a wide type: double, int64_t or
// uint64_t. Code written this way is compiled three times at most, not once for each dtype.
#ifndef TENON_CORE_TENSOR_ELEMENT_H_
#define TENON_CORE_TENSOR_ELEMENT_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/tensor/dtype.h"
#include "core/tensor/small_float.h"

namespace tenon {

// ONNX's Cast: floats round half to even, float to integer truncates, and integers wrap. Where
// ONNX is silent, float to integer saturates and NaN becomes 0.
template <typename To, typename From>
To ConvertElement(From value) {
  if constexpr (kIsSmallFloat<From>) {
    return ConvertElement<To>(static_cast<double>(value));
  } else if constexpr (kIsSmallFloat<To>) {
    return To(static_cast<double>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// `offset` counts elements from `data`. Both convert as ConvertElement does.
template <typename Wide>
using ElementLoader = Wide (*)(const void* data, int64_t offset);
template <typename Wide>
using ElementStorer = void (*)(void* data, int64_t offset, Wide value);

// Null for kUndefined. Packed elements must be stored in order, by one thread.
template <typename Wide>
ElementLoader<Wide> LoaderFor(DType dtype);
template <typename Wide>
ElementStorer<Wide> StorerFor(DType dtype);

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_ELEMENT_H_

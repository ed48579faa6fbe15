// Integer helpers for sizes and indices.
#ifndef TENON_CORE_BASE_ARITHMETIC_H_
#define TENON_CORE_BASE_ARITHMETIC_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tenon {

// Bytes that are yet to be allocated. It has 64 bits even where addresses have fewer, so that too
// large a request is refused and does not wrap.
using ByteCount = std::conditional_t<sizeof(size_t) == sizeof(uint64_t), size_t, uint64_t>;

// For a >= 0 and b > 0.
template <typename T>
constexpr T CeilDiv(T a, T b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

template <typename T>
constexpr T RoundUp(T value, std::type_identity_t<T> multiple) {
  return CeilDiv(value, multiple) * multiple;
}

// Sizes that come from a user saturate, so that a later limit check refuses them.
constexpr int64_t SaturatingMul(int64_t a, int64_t b) {
  int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) != (b < 0) ? std::numeric_limits<int64_t>::min()
                            : std::numeric_limits<int64_t>::max();
}

constexpr int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return a < 0 ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int64_t>::max();
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_ARITHMETIC_H_

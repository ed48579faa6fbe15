// f16 and bf16 as storage types. Arithmetic happens in a wider type.
#ifndef TENON_CORE_TENSOR_SMALL_FLOAT_H_
#define TENON_CORE_TENSOR_SMALL_FLOAT_H_

#include <cstdint>

namespace tenon {

// The bits of the nearest value, ties to even, in an IEEE-style format. One rounding from f64, so
// that no source type is rounded twice.
uint32_t RoundToSmallFloat(double value, int exponent_bits, int mantissa_bits);
double SmallFloatValue(uint32_t bits, int exponent_bits, int mantissa_bits);

template <int kExponentBits, int kMantissaBits>
struct SmallFloat {
  SmallFloat() = default;
  explicit SmallFloat(double value)
      : bits(static_cast<uint16_t>(RoundToSmallFloat(value, kExponentBits, kMantissaBits))) {}
  explicit operator double() const { return SmallFloatValue(bits, kExponentBits, kMantissaBits); }
  explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }

  uint16_t bits;
};

using Float16 = SmallFloat<5, 10>;
using BFloat16 = SmallFloat<8, 7>;

template <typename T>
inline constexpr bool kIsSmallFloat = false;
template <int kExponentBits, int kMantissaBits>
inline constexpr bool kIsSmallFloat<SmallFloat<kExponentBits, kMantissaBits>> = true;

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_SMALL_FLOAT_H_

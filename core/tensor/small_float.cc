#include "core/tensor/small_float.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tenon {
namespace {

double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

}  // namespace

uint32_t RoundToSmallFloat(double value, int exponent_bits, int mantissa_bits) {
  const uint32_t sign = std::signbit(value) ? 1U << (exponent_bits + mantissa_bits) : 0;
  const uint32_t infinity = ((1U << exponent_bits) - 1) << mantissa_bits;
  if (std::isnan(value)) return sign | infinity | (1U << (mantissa_bits - 1));
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const double magnitude = std::fabs(value);
  // Denormals share the smallest normal exponent.
  const int exponent =
      std::max(static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023, 1 - bias);
  if (exponent > bias) return sign | infinity;
  // The leading one, and any carry from rounding, add themselves to the exponent field.
  const auto steps =
      static_cast<uint32_t>(std::lrint(magnitude * PowerOfTwo(mantissa_bits - exponent)));
  return sign | ((static_cast<uint32_t>(exponent + bias - 1) << mantissa_bits) + steps);
}

double SmallFloatValue(uint32_t bits, int exponent_bits, int mantissa_bits) {
  const uint32_t mantissa = bits & ((1U << mantissa_bits) - 1);
  const int all_ones = (1 << exponent_bits) - 1;
  const int field = static_cast<int>(bits >> mantissa_bits) & all_ones;
  double magnitude = 0;
  if (field == all_ones) {
    magnitude = mantissa == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  } else {
    const uint32_t steps = field == 0 ? mantissa : mantissa | (1U << mantissa_bits);
    magnitude = steps * PowerOfTwo(std::max(field, 1) - all_ones / 2 - mantissa_bits);
  }
  return (bits >> (exponent_bits + mantissa_bits)) != 0 ? -magnitude : magnitude;
}

}  // namespace tenon

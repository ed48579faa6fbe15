#include "core/tensor/storage_float.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenon {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct Format {
  // The NaN is then in the place of -0.
  bool HasOneZero() const { return nan == sign; }

  int mantissa_bits;
  int bias;
  int sign;
  int largest;   // The bits of the largest finite value.
  int nan;       // 0 if there is none.
  int infinity;  // Likewise.
};

Format FormatOf(DType dtype) {
  switch (dtype) {
    case DType::kF8E4M3FN:
      return {3, 7, 0x80, 0x7e, 0x7f, 0};
    case DType::kF8E4M3FNUZ:
      return {3, 8, 0x80, 0x7f, 0x80, 0};
    case DType::kF8E5M2:
      return {2, 15, 0x80, 0x7b, 0x7e, 0x7c};
    case DType::kF8E5M2FNUZ:
      return {2, 16, 0x80, 0x7f, 0x80, 0};
    case DType::kF6E2M3:
      return {3, 1, 0x20, 0x1f, 0, 0};
    case DType::kF6E3M2:
      return {2, 3, 0x20, 0x1f, 0, 0};
    default:
      return {1, 1, 0x8, 0x7, 0, 0};
  }
}

// f8e8m0 is an exponent alone, with no sign and no zero.
constexpr int kExponentBias = 127;
constexpr int kExponentNaN = 255;

uint8_t ExponentBits(double magnitude, NarrowRounding rounding) {
  using enum NarrowRounding::Direction;
  if (std::isnan(magnitude)) return kExponentNaN;
  if (magnitude < 0x1p-127) return rounding.saturate ? 0 : kExponentNaN;
  if (magnitude > 0x1p127) return rounding.saturate ? kExponentNaN - 1 : kExponentNaN;
  const int exponent = std::ilogb(magnitude);
  const double mantissa = std::ldexp(magnitude, -exponent);
  const bool up = (rounding.exponent == kUp && mantissa > 1) ||
                  (rounding.exponent == kNearest && mantissa >= 1.5);
  return exponent + kExponentBias + (up ? 1 : 0);
}

}  // namespace

double StorageFloatValue(DType dtype, uint8_t bits) {
  if (dtype == DType::kF8E8M0) {
    return bits == kExponentNaN ? kNaN : std::ldexp(1.0, bits - kExponentBias);
  }
  const Format format = FormatOf(dtype);
  if (format.HasOneZero() && bits == format.nan) return kNaN;
  const int rest = bits & (format.sign - 1);
  const int field = rest >> format.mantissa_bits;
  const int steps = rest - (std::max(field - 1, 0) << format.mantissa_bits);
  double magnitude = std::ldexp(steps, std::max(field, 1) - format.bias - format.mantissa_bits);
  if (rest > format.largest) {
    magnitude = rest == format.infinity ? std::numeric_limits<double>::infinity() : kNaN;
  }
  return (bits & format.sign) != 0 ? -magnitude : magnitude;
}

uint8_t StorageFloatBits(DType dtype, double value, NarrowRounding rounding) {
  if (dtype == DType::kF8E8M0) return ExponentBits(std::fabs(value), rounding);
  const Format format = FormatOf(dtype);
  const int sign = std::signbit(value) ? format.sign : 0;
  if (std::isnan(value)) return format.nan == 0 ? 0 : sign | format.nan;
  // Every format overflows below this bound, which keeps the arithmetic small.
  const double magnitude = std::min(std::fabs(value), 0x1p20);
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  // The leading one, and any carry from rounding, add themselves to the exponent field.
  int rest = ((exponent + format.bias - 1) << format.mantissa_bits) +
             static_cast<int>(std::lrint(std::ldexp(magnitude, format.mantissa_bits - exponent)));
  if (rest > format.largest) {
    const int overflow = format.infinity != 0 ? format.infinity : format.nan;
    rest = rounding.saturate || overflow == 0 ? format.largest : overflow;
  }
  return rest == 0 && format.HasOneZero() ? 0 : sign | rest;
}

}  // namespace tenon

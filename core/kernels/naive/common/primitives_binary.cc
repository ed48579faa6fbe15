#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/primitives.h"

namespace tenon::naive {
namespace {

using enum Primitive;

template <typename Wide>
bool IsNegative(Wide value) {
  return static_cast<double>(value) < 0;
}

// Those that read the same for floats and integers.
template <typename Wide>
Wrapping<Wide> ApplyToNumbers(Primitive kind, Wide a, Wide b) {
  const auto x = static_cast<Wrapping<Wide>>(a);
  const auto y = static_cast<Wrapping<Wide>>(b);
  // clang-format off
  switch (kind) {
    case kSub: return x - y;
    case kMul: return x * y;
    case kPRelu: return IsNegative(a) ? x * y : x;
    case kMin: return a <= b || std::isnan(a) ? x : y;
    case kMax: return a >= b || std::isnan(a) ? x : y;
    case kEqual: return a == b;
    case kLess: return a < b;
    case kLessOrEqual: return a <= b;
    case kGreater: return a > b;
    case kGreaterOrEqual: return a >= b;
    default: return x + y;  // Add, and Mean before its division.
  }
  // clang-format on
}

double FlooredRemainder(double a, double b) {
  const double remainder = std::fmod(a, b);
  if (remainder == 0) return std::copysign(0.0, b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

template <typename Integer>
std::optional<uint64_t> Divide(Primitive kind, Integer a, Integer b) {
  if (b == 0) return std::nullopt;
  // The CPU traps on the lowest integer over -1.
  if (std::cmp_equal(b, -1)) return kind == kDiv ? -static_cast<uint64_t>(a) : 0;
  if (kind == kDiv) return a / b;
  const Integer remainder = a % b;
  const bool wrong_sign = kind == kMod && remainder != 0 && IsNegative(remainder) != IsNegative(b);
  return wrong_sign ? remainder + b : remainder;
}

template <typename Integer>
std::optional<uint64_t> ApplyToIntegers(Primitive kind, Integer a, Integer b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  // clang-format off
  switch (kind) {
    case kDiv: case kMod: case kFmod: return Divide(kind, a, b);
    case kPow: return IntegerPower(x, y, IsNegative(b));
    case kAnd: return x & y;
    case kOr: return x | y;
    case kXor: return x ^ y;
    case kShiftLeft: return y < 64 ? x << y : 0;
    case kShiftRight: return y < 64 ? a >> y : IsNegative(a) ? -1 : 0;
    default: return ApplyToNumbers(kind, a, b);
  }
  // clang-format on
}

}  // namespace

std::optional<double> ApplyBinary(Primitive kind, double a, double b) {
  if (kind == kDiv) return a / b;
  if (kind == kPow) return std::pow(a, b);
  if (kind == kFmod) return std::fmod(a, b);
  if (kind == kMod) return FlooredRemainder(a, b);
  return ApplyToNumbers(kind, a, b);
}

std::optional<uint64_t> ApplyBinary(Primitive kind, int64_t a, int64_t b) {
  return ApplyToIntegers(kind, a, b);
}

std::optional<uint64_t> ApplyBinary(Primitive kind, uint64_t a, uint64_t b) {
  return ApplyToIntegers(kind, a, b);
}

// A negative exponent divides, which truncates to 0 unless the base is 1 or -1. For those only its
// parity matters, and wrapping keeps that.
std::optional<uint64_t> IntegerPower(int64_t base, uint64_t exponent, bool is_negative) {
  if (is_negative && base == 0) return std::nullopt;
  if (is_negative && base != 1 && base != -1) return 0;
  uint64_t power = 1;
  for (uint64_t square = base; exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return power;
}

absl::Status DivisionStatus(bool divided_by_zero) {
  return divided_by_zero ? InvalidError("integer division by zero") : absl::OkStatus();
}

}  // namespace tenon::naive

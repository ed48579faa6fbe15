#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon::naive {
namespace {

using enum BinaryKind;

template <typename Wide>
bool IsNegative(Wide value) {
  return static_cast<double>(value) < 0;
}

// Those that read the same for floats and integers.
template <typename Wide>
Wrapping<Wide> ApplyToNumbers(BinaryKind kind, Wide a, Wide b) {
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

std::optional<double> Apply(BinaryKind kind, double a, double b) {
  if (kind == kDiv) return a / b;
  if (kind == kFmod) return std::fmod(a, b);
  if (kind == kMod) return FlooredRemainder(a, b);
  return ApplyToNumbers(kind, a, b);
}

template <typename Integer>
std::optional<uint64_t> Divide(BinaryKind kind, Integer a, Integer b) {
  if (b == 0) return std::nullopt;
  // The CPU traps on the lowest integer over -1.
  if (std::cmp_equal(b, -1)) return kind == kDiv ? -static_cast<uint64_t>(a) : 0;
  if (kind == kDiv) return a / b;
  const Integer remainder = a % b;
  const bool wrong_sign = kind == kMod && remainder != 0 && IsNegative(remainder) != IsNegative(b);
  return wrong_sign ? remainder + b : remainder;
}

// Empty for a division by zero.
template <typename Integer>
std::optional<uint64_t> Apply(BinaryKind kind, Integer a, Integer b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  // clang-format off
  switch (kind) {
    case kDiv: case kMod: case kFmod: return Divide(kind, a, b);
    case kAnd: return x & y;
    case kOr: return x | y;
    case kXor: return x ^ y;
    case kShiftLeft: return y < 64 ? x << y : 0;
    case kShiftRight: return y < 64 ? a >> y : IsNegative(a) ? -1 : 0;
    default: return ApplyToNumbers(kind, a, b);
  }
  // clang-format on
}

// Where an operand's element lies for an index of the shape that it broadcasts to.
int64_t BroadcastOffset(const Layout& operand, const Dims& index) {
  const int skipped = index.size() - operand.rank();
  int64_t offset = 0;
  for (int axis = 0; axis < operand.rank(); ++axis) {
    if (operand.shape[axis] != 1) offset += index[skipped + axis] * operand.strides[axis];
  }
  return offset;
}

absl::Status DivisionStatus(bool divided_by_zero) {
  return divided_by_zero ? InvalidError("integer division by zero") : absl::OkStatus();
}

absl::Status RunBinary(const KernelArgs& args) {
  const BinaryKind kind = args.problem.params<BinaryParams>().kind;
  bool divided_by_zero = false;
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    const ElementLoader<Wide> load = LoaderFor<Wide>(args.inputs[0].dtype);
    const Elements<Wide> output(args.outputs[0]);
    ForEachIndex(output.view().shape, [&](const Dims& index) {
      if (ShouldStop(std::ssize(args.inputs))) return;
      Wide result = load(args.inputs[0].data, BroadcastOffset(args.inputs[0], index));
      for (const View& input : args.inputs.subspan(1)) {
        const auto next = Apply(kind, result, load(input.data, BroadcastOffset(input, index)));
        divided_by_zero |= !next;
        result = static_cast<Wide>(next.value_or(0));
      }
      output.Set(index, kind == kMean ? result / static_cast<Wide>(args.inputs.size()) : result);
    });
  });
  return DivisionStatus(divided_by_zero);
}

uint64_t WrappingPower(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) power *= base;
  }
  return power;
}

absl::Status RunPow(const KernelArgs& args) {
  const View& z = args.outputs[0];
  const Reals x(Broadcast(args.inputs[0], z.shape));
  const Reals y(Broadcast(args.inputs[1], z.shape));
  if (kFloats.contains(z.dtype) || kFloats.contains(y.view().dtype)) {
    const Reals power(z);
    ForEachIndex(args.threads, z.shape, [&](const Dims& index) {
      power.Set(index, std::pow(x.Get(index), y.Get(index)));
    });
    return absl::OkStatus();
  }
  const Elements<uint64_t> base(x.view());
  const Elements<uint64_t> exponent(y.view());
  const Elements<uint64_t> power(z);
  bool divided_by_zero = false;
  ForEachIndex(z.shape, [&](const Dims& index) {
    // A negative exponent divides, which truncates to 0 unless the base is 1 or -1. For those only
    // its parity matters, and wrapping keeps that.
    const bool vanishes = y.Get(index) < 0 && std::abs(x.Get(index)) != 1;
    divided_by_zero |= vanishes && x.Get(index) == 0;
    power.Set(index, vanishes ? 0 : WrappingPower(base.Get(index), exponent.Get(index)));
  });
  return DivisionStatus(divided_by_zero);
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"Add",        "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
                   "BitwiseXor", "Div",         "Equal",    "Greater",    "GreaterOrEqual",
                   "Less",       "LessOrEqual", "Max",      "Mean",       "Min",
                   "Mod",        "Mul",         "Or",       "PRelu",      "Sub",
                   "Sum",        "Xor"},
     .attributes = kAttributes,
     .run = RunBinary},
    {.name = kName, .operators = {"Pow"}, .attributes = kAttributes, .run = RunPow},
};

}  // namespace

std::span<const Algorithm> BinaryAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive

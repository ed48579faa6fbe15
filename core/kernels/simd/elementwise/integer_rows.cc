// The loops of integers and bools, and Where, which only moves bits.
#include <cstdint>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/elementwise/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/integer_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/elementwise/map-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using enum Primitive;

template <typename V>
inline constexpr int kWidth = 8 * sizeof(hn::TFromV<V>);

// Taken as unsigned, a negative count is a large one.
template <typename V>
HWY_INLINE V Bounded(V count) {
  const hn::RebindToUnsigned<hn::DFromV<V>> tag;
  return hn::BitCast(hn::DFromV<V>(),
                     hn::Min(hn::BitCast(tag, count), hn::Set(tag, kWidth<V> - 1)));
}

// Clears the lanes whose count shifts every bit out.
template <typename V>
HWY_INLINE V WithinWidth(V shifted, V count) {
  return hn::IfThenElseZero(hn::Eq(count, Bounded(count)), shifted);
}

template <typename V>
HWY_INLINE V ShiftedRight(V x, V count) {
  const V shifted = hn::Shr(x, Bounded(count));
  return std::is_signed_v<hn::TFromV<V>> ? shifted : WithinWidth(shifted, count);
}

template <typename Flags, typename V>
HWY_INLINE V Select(Flags condition, V x, V y) {
  const hn::DFromV<V> tag;
  if constexpr (kWidth<V> == 8) {
    return hn::IfThenElse(hn::Eq(condition, hn::Zero(tag)), y, x);
  } else {
    return hn::IfThenElse(hn::Eq(hn::PromoteTo(tag, condition), hn::Zero(tag)), y, x);
  }
}

// Those that are the same with a sign and without.
template <typename T>
Loop SignlessLoop(Primitive primitive) {
  switch (primitive) {
    case kAdd:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Add(x, y); });
    case kSub:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Sub(x, y); });
    case kMul:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Mul(x, y); });
    case kAnd:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::And(x, y); });
    case kOr:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Or(x, y); });
    case kXor:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Xor(x, y); });
    case kShiftLeft:
      return Map<T, T, T>([](auto x, auto y)
                              HWY_ATTR { return WithinWidth(hn::Shl(x, Bounded(y)), y); });
    case kEqual:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Eq(x, y), x); });
    case kWhere:
      return Map<T, uint8_t, T, T>([](auto... operands) HWY_ATTR { return Select(operands...); });
    default:
      return nullptr;
  }
}

template <typename T>
Loop OrderingLoop(Primitive primitive) {
  switch (primitive) {
    case kMin:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Min(x, y); });
    case kMax:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Max(x, y); });
    case kShiftRight:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return ShiftedRight(x, y); });
    case kLess:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Lt(x, y), x); });
    case kLessOrEqual:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Le(x, y), x); });
    default:
      return nullptr;
  }
}

Loop IntegerLoop(Primitive primitive, DType dtype) {
  return WithBits(dtype, [&]<typename T>() HWY_ATTR {
    if (const Loop loop = SignlessLoop<T>(primitive)) return loop;
    return kSignedIntegers.contains(dtype) ? OrderingLoop<std::make_signed_t<T>>(primitive)
                                           : OrderingLoop<T>(primitive);
  });
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(IntegerLoop);

Loop FindIntegerLoop(Primitive primitive, DType dtype) {
  return TENON_DISPATCH(IntegerLoop)(primitive, dtype);
}

}  // namespace tenon::simd
#endif

#include "core/kernels/simd/elementwise/cast_rows.h"

#include <cstring>

#include "core/kernels/simd/common/dispatch.h"
#include "core/tensor/element.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/cast_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "core/kernels/simd/common/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// Every element travels as the 32 bits of a lane. Half floats are converted with integer
// arithmetic, because the instructions for them are not on every CPU and keep NaN's payload.

Ints Int(int32_t value) { return hn::Set(kIntTag, value); }
Ints BitsOf(Floats value) { return hn::BitCast(kIntTag, value); }
Floats FloatsOf(Ints bits) { return hn::BitCast(kFloatTag, bits); }
Ints Magnitude(Ints bits) { return hn::And(bits, Int(INT32_MAX)); }
Ints HalfSign(Ints bits) { return hn::And(hn::ShiftRight<16>(bits), Int(0x8000)); }

Ints WithoutNanPayload(Ints magnitude) {
  return hn::IfThenElse(hn::Gt(magnitude, Int(kInfinityBits)), Int(kNanBits), magnitude);
}

Ints ToBF16(Ints bits) {
  return hn::Or(RoundOff<16>(WithoutNanPayload(Magnitude(bits))), HalfSign(bits));
}

Ints FromBF16(Ints half) {
  const Ints bits = hn::ShiftLeft<16>(half);
  return hn::Or(WithoutNanPayload(Magnitude(bits)), hn::And(bits, Int(INT32_MIN)));
}

Ints FromInteger(Ints value) { return BitsOf(hn::ConvertTo(kFloatTag, value)); }

// Highway's conversion truncates and saturates.
Ints ToI32(Ints bits) {
  const Floats value = FloatsOf(bits);
  return hn::ConvertTo(kIntTag, hn::IfThenZeroElse(hn::IsNaN(value), value));
}

Ints ToBool(Ints bits) { return hn::Min(Magnitude(bits), Int(1)); }

// Storing a narrow type saturates.
template <typename From, typename To, Ints (*kConvert)(Ints)>
HWY_INLINE void ConvertVector(const From* from, To* to) {
  Ints value;
  if constexpr (sizeof(From) == 4) {
    value = hn::LoadU(kIntTag, from);
  } else {
    value = hn::PromoteTo(kIntTag, hn::LoadU(hn::Rebind<From, IntTag>(), from));
  }
  const hn::Rebind<To, IntTag> tag;
  if constexpr (sizeof(To) == 4) {
    hn::StoreU(kConvert(value), tag, to);
  } else {
    hn::StoreU(hn::DemoteTo(tag, kConvert(value)), tag, to);
  }
}

template <typename From, typename To, Ints (*kConvert)(Ints)>
HWY_FLATTEN void VectorRow(const Row& row) {
  const auto* from = static_cast<const From*>(row.inputs[0]);
  auto* to = static_cast<To*>(row.output);
  const int64_t count = row.count;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) ConvertVector<From, To, kConvert>(from + i, to + i);
  if (i == count) return;
  From last[kLanes] = {};
  To converted[kLanes];
  std::memcpy(last, from + i, (count - i) * sizeof(From));
  ConvertVector<From, To, kConvert>(last, converted);
  std::memcpy(to + i, converted, (count - i) * sizeof(To));
}

// Few CPUs convert vectors of 64-bit integers.
template <typename From, typename To>
void ScalarRow(const Row& row) {
  const auto* from = static_cast<const From*>(row.inputs[0]);
  auto* to = static_cast<To*>(row.output);
  for (int64_t i = 0, count = row.count; i < count; ++i) to[i] = ConvertElement<To>(from[i]);
}

RowFunction FindCast(DType from, DType to) {
  struct Conversions {
    DType dtype;
    RowFunction to_f32;
    RowFunction from_f32;
  };
  static constexpr Conversions kTable[] = {
      {DType::kF16, VectorRow<uint16_t, int32_t, FromF16<Ints>>,
       VectorRow<int32_t, uint16_t, ToF16<Ints>>},
      {DType::kBF16, VectorRow<uint16_t, int32_t, FromBF16>, VectorRow<int32_t, uint16_t, ToBF16>},
      {DType::kU8, VectorRow<uint8_t, int32_t, FromInteger>, VectorRow<int32_t, uint8_t, ToI32>},
      {DType::kBool, VectorRow<uint8_t, int32_t, FromInteger>, VectorRow<int32_t, uint8_t, ToBool>},
      {DType::kI32, VectorRow<int32_t, int32_t, FromInteger>, VectorRow<int32_t, int32_t, ToI32>},
      {DType::kI64, ScalarRow<int64_t, float>, ScalarRow<float, int64_t>},
      // Exporters write such casts without knowing the dtype.
      {DType::kF32, ScalarRow<float, float>, ScalarRow<float, float>},
  };
  for (const Conversions& entry : kTable) {
    if (from == entry.dtype && to == DType::kF32) return entry.to_f32;
    if (from == DType::kF32 && to == entry.dtype) return entry.from_f32;
  }
  return nullptr;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindCast);

RowFunction CastRow(DType from, DType to) { return TENON_DISPATCH(FindCast)(from, to); }

}  // namespace tenon::simd
#endif

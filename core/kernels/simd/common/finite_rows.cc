#include "core/kernels/simd/common/finite_rows.h"

#include <cstring>

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/common/finite_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A value is finite unless every bit of its exponent is set.
template <typename Bits, Bits kExponent>
bool AreFinite(const void* values, int64_t count) {
  const hn::ScalableTag<Bits> tag;
  const hn::Repartition<uint8_t, decltype(tag)> bytes;
  constexpr int64_t kStep = hn::MaxLanes(bytes);
  const auto* from = static_cast<const uint8_t*>(values);
  const int64_t size = count * int64_t{sizeof(Bits)};
  if (size < kStep) {
    for (int64_t at = 0; at < size; at += sizeof(Bits)) {
      Bits bits = 0;
      std::memcpy(&bits, from + at, sizeof(bits));
      if ((bits & kExponent) == kExponent) return false;
    }
    return true;
  }
  const auto exponent = hn::Set(tag, kExponent);
  const auto is_special = [&](int64_t at) HWY_ATTR {
    return hn::Eq(hn::And(hn::BitCast(tag, hn::LoadU(bytes, from + at)), exponent), exponent);
  };
  auto found = is_special(size - kStep);
#pragma GCC unroll 4
  for (int64_t at = 0; at < size - kStep; at += kStep) found = hn::Or(found, is_special(at));
  return hn::AllFalse(tag, found);
}

FiniteTest ChooseTest(DType dtype) {
  if (dtype == DType::kF16) return AreFinite<uint16_t, 0x7C00>;
  if (dtype == DType::kBF16) return AreFinite<uint16_t, 0x7F80>;
  return dtype == DType::kF32 ? AreFinite<uint32_t, 0x7F800000> : nullptr;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseTest);

FiniteTest FiniteTestFor(DType dtype) { return TENON_DISPATCH(ChooseTest)(dtype); }

}  // namespace tenon::simd
#endif

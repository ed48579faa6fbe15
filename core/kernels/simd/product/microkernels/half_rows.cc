// f32 by weights that are kept as f16 or bf16.
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/half_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "core/kernels/simd/product/microkernels/float_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr hn::RebindToUnsigned<FloatTag> kBitsTag;
constexpr hn::Rebind<uint16_t, FloatTag> kHalfTag;

HWY_INLINE Floats FromF16Bytes(const std::byte* from) { return LoadF16(kFloatTag, from); }
HWY_INLINE void ToF16Bytes(Floats values, std::byte* to) { StoreF16(values, to); }

HWY_INLINE Floats FromBf16Bytes(const std::byte* from) { return LoadBf16(kFloatTag, from); }
HWY_INLINE void ToBf16Bytes(Floats values, std::byte* to) {
  const auto halves = hn::TruncateTo(kHalfTag, hn::ShiftRight<16>(hn::BitCast(kBitsTag, values)));
  hn::StoreU(halves, kHalfTag, reinterpret_cast<uint16_t*>(to));
}

template <int kVectors>
using F16Reader = PlainReader<kVectors, FromF16Bytes, 2>;
template <int kVectors>
using Bf16Reader = PlainReader<kVectors, FromBf16Bytes, 2>;

template <auto kStore, auto kLoad>
bool Narrow(const float* weights, int64_t count, std::byte* to) {
  // First without touching `to`, whose pages most matrices never need.
  for (int64_t i = 0; i < count; i += kLanes) {
    alignas(Floats) std::byte halves[2 * kLanes];
    const Floats values = Load(weights + i);
    kStore(values, halves);
    if (!hn::AllTrue(kBitsTag,
                     hn::Eq(hn::BitCast(kBitsTag, kLoad(halves)), hn::BitCast(kBitsTag, values))))
      return false;
  }
  for (int64_t i = 0; i < count; i += kLanes) kStore(Load(weights + i), to + 2 * i);
  return true;
}

}  // namespace

MicrokernelList ListHalf() {
  static constexpr Microkernel kList[] = {
      WideningMicrokernel<Bf16Reader>(WeightFormat::kBf16, Narrow<ToBf16Bytes, FromBf16Bytes>),
      WideningMicrokernel<F16Reader>(WeightFormat::kF16, Narrow<ToF16Bytes, FromF16Bytes>)};
  return kList;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListHalf);

MicrokernelList HalfMicrokernels() { return TENON_DISPATCH(ListHalf)(); }

}  // namespace tenon::simd
#endif

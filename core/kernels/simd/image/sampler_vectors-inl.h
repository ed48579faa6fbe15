// The vectors that the sampler's stages share. Included once for each Highway target.
#if defined(TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_VECTORS_INL_H_
#undef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_VECTORS_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_VECTORS_INL_H_
#endif

#include "core/kernels/simd/image/sampler_stages.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A lane stands for a point.
inline constexpr int kPointLanes = HWY_ARCH_X86 ? HWY_MAX_BYTES / sizeof(float) : 4;

template <typename T>
using PointLanes = hn::CappedTag<T, kPointLanes * sizeof(float) / sizeof(T)>;
using PointFloats = hn::Vec<PointLanes<float>>;
using PointMask = hn::Mask<PointLanes<float>>;

inline constexpr PointLanes<float> kPointFloats;
inline constexpr PointLanes<int32_t> kPointInts;

HWY_INLINE PointFloats AllPoints(float value) { return hn::Set(kPointFloats, value); }

// Exact at both ends, which a + (b - a) * t is not.
template <typename V>
HWY_INLINE V Lerp(V a, V b, V t) {
  return hn::MulAdd(b, t, hn::NegMulAdd(a, t, a));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

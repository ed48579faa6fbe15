// Nearest copies of packed pixels of three or four bytes, which share their stores.
#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/image/sampler_stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/sampler_nearest_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/sampler_groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kPixelBytes>
HWY_INLINE void CopyGroup(const std::byte* plane, const std::byte* /*bottom*/,
                          const int32_t* offset, const float* /*fx*/, const float* /*fy*/,
                          std::byte* target, bool may_spill) {
  const PointBytes pixels = hn::BitCast(kPointBytes, GatherInts({plane, plane}, offset).top);
  auto* bytes = reinterpret_cast<uint8_t*>(target);
  kPixelBytes == 3 ? StoreTriples(pixels, bytes, may_spill)
                   : hn::StoreU(pixels, kPointBytes, bytes);
}

// Three bytes are loaded as four, which the pixel at the highest address does not allow.
void CopyTriples(const SamplerGeometry& geometry, const WindowRun& run) {
  const int64_t highest =
      std::max<int64_t>((geometry.height - 1) * geometry.row_stride, 0) + (geometry.width - 1) * 3;
  PointInts furthest = hn::LoadU(kPointInts, run.offset);
  for (int i = kPointLanes; i < run.count; i += kPointLanes)
    furthest = hn::Max(furthest, hn::LoadU(kPointInts, run.offset + i));
  if (hn::ReduceMax(kPointInts, furthest) == highest)
    return ChoosePixelCopy(geometry)(geometry, run);
  BlendGroups<CopyGroup<3>, 3>(geometry, run);
}

BlendFunction NearestBlendFor(const SamplerGeometry& geometry) {
  if (geometry.IsPacked() && geometry.pixel_bytes == 4) return BlendGroups<CopyGroup<4>, 4>;
  // SSE2 has no instruction to pick bytes.
  if (geometry.IsPacked() && geometry.pixel_bytes == 3 && HWY_TARGET != HWY_SSE2)
    return CopyTriples;
  return ChoosePixelCopy(geometry);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(NearestBlendFor);

BlendFunction ChooseNearestBlend(const SamplerGeometry& geometry) {
  return TENON_DISPATCH(NearestBlendFor)(geometry);
}

}  // namespace tenon::simd
#endif

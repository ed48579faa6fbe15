// Vectors as 128-bit blocks. Included once for each Highway target.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_BLOCKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_BLOCKS_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_BLOCKS_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_BLOCKS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Block i comes from `address(i)`, so that no shuffle has to cross the blocks.
template <int64_t kFirst = 0, class Tag, class Address>
HWY_INLINE hn::Vec<Tag> LoadBlocks(Tag d, const Address& address) {
  if constexpr (Tag().MaxBytes() == 16) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<Tag>*>(address(kFirst)));
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(d, LoadBlocks<kFirst + kHalf.MaxBlocks()>(kHalf, address),
                       LoadBlocks<kFirst>(kHalf, address));
  }
}

// For blocks that are `stride` elements of T apart.
template <class Tag, typename T>
HWY_INLINE hn::Vec<Tag> LoadBlocks(Tag d, const T* first, int64_t stride) {
  return LoadBlocks(d, [=](int64_t block) { return first + block * stride; });
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

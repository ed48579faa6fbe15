#include "core/kernels/simd/movement/transpose_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/movement/transpose_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/blocks-inl.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// Writes a vector of as many rows as a block has elements. Perfect shuffles transpose each block.
template <typename Tag, typename T = hn::TFromD<Tag>>
HWY_INLINE void TransposeTile(Tag tag, const std::byte* from, int64_t from_stride, std::byte* to,
                              int64_t to_stride) {
  constexpr int kSide = kTransposedBytes / sizeof(T);
  hn::Vec<Tag> rows[kSide];
  TENON_UNROLL
  for (int i = 0; i < kSide; ++i)
    rows[i] = LoadBlocks(tag, from + i * from_stride, kSide * from_stride);
  TENON_UNROLL
  for (int done = 1; done < kSide; done *= 2) {
    hn::Vec<Tag> shuffled[kSide];
    TENON_UNROLL
    for (int i = 0; i < kSide; ++i) {
      shuffled[i] = i % 2 == 0 ? hn::InterleaveLower(tag, rows[i / 2], rows[(kSide + i) / 2])
                               : hn::InterleaveUpper(tag, rows[i / 2], rows[(kSide + i) / 2]);
    }
    TENON_UNROLL
    for (int i = 0; i < kSide; ++i) rows[i] = shuffled[i];
  }
  TENON_UNROLL
  for (int i = 0; i < kSide; ++i)
    hn::StoreU(rows[i], tag, reinterpret_cast<T*>(to + i * to_stride));
}

// In strips of a cache line, so that each line is used up while it is in the L1 cache. The last
// tile of a ragged side overlaps the one before it.
template <typename T, int64_t kWidth = hn::MaxLanes(hn::ScalableTag<T>())>
void TransposeAs(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across) {
  constexpr int64_t kSize = sizeof(T);
  constexpr int64_t kSide = kTransposedBytes / kSize;
  if constexpr (kWidth > kSide) {
    if (across.length < kWidth) return TransposeAs<T, kSide>(from, to, down, across);
  }
  constexpr int64_t kStrip = 64 / kSize;
  for (int64_t strip = 0; strip < across.length; strip += kStrip) {
    const int64_t end = std::min(strip + kStrip, across.length);
    for (int64_t i = 0; i < down.length; i += kSide) {
      const int64_t row = std::min(i, down.length - kSide);
      for (int64_t j = strip; j < end; j += kWidth) {
        const int64_t column = std::min(j, across.length - kWidth);
        TransposeTile(hn::FixedTag<T, kWidth>(), from + row * kSize + column * across.from_stride,
                      across.from_stride, to + row * down.to_stride + column * kSize,
                      down.to_stride);
      }
    }
  }
}

}  // namespace

void TransposeRows(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across,
                   int64_t size) {
  if (size == 1) return TransposeAs<uint8_t>(from, to, down, across);
  if (size == 2) return TransposeAs<uint16_t>(from, to, down, across);
  size == 4 ? TransposeAs<uint32_t>(from, to, down, across)
            : TransposeAs<uint64_t>(from, to, down, across);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(TransposeRows);

void Transpose(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across,
               int64_t size) {
  TENON_DISPATCH(TransposeRows)(from, to, down, across, size);
}

}  // namespace tenon::simd
#endif

// Fetches and stores a vector's worth of packed pixels. Each is loaded by its scalar address, which
// beats a hardware gather. Included once for each Highway target.
#if defined(TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_GROUPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_GROUPS_INL_H_
#undef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_GROUPS_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_GROUPS_INL_H_
#endif

#include <cstring>

#include "core/kernels/simd/image/sampler_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

inline constexpr PointLanes<uint8_t> kPointBytes;
inline constexpr PointLanes<uint64_t> kPointLongs;
using PointBytes = hn::Vec<PointLanes<uint8_t>>;
using PointQuads = hn::Vec<PointLanes<uint32_t>>;
using PointLongs = hn::Vec<PointLanes<uint64_t>>;
using PointInts = hn::Vec<PointLanes<int32_t>>;

// As a shuffle's index, it gives a zero.
inline constexpr uint8_t kNone = 0x80;

template <typename Word>
HWY_INLINE Word WordAt(const std::byte* address) {
  Word word;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

// What belongs to the top rows of some windows, and to their bottom rows. The two are gathered
// together, or else the compiler runs out of registers for the offsets.
template <typename T>
struct Rows {
  T top;
  T bottom;
};
using Bases = Rows<const std::byte*>;

HWY_INLINE auto TwoLongs(const std::byte* first, const std::byte* second) {
  return hn::Dup128VecFromValues(hn::Full128<uint64_t>(), WordAt<uint64_t>(first),
                                 WordAt<uint64_t>(second));
}

// In each block of 128 bits, the 8 bytes at the first of its four points' offsets, and at the one
// that is kStep later.
template <int kStep, typename D = PointLanes<uint64_t>>
HWY_INLINE Rows<hn::Vec<D>> GatherLongs(const Bases& bases, const int32_t* offset) {
  if constexpr (D().MaxBytes() == 16) {
    const int32_t first = offset[0];
    const int32_t second = offset[kStep];
    return {TwoLongs(bases.top + first, bases.top + second),
            TwoLongs(bases.bottom + first, bases.bottom + second)};
  } else {
    const auto low = GatherLongs<kStep, hn::Half<D>>(bases, offset);
    const auto high = GatherLongs<kStep, hn::Half<D>>(bases, offset + hn::MaxLanes(D()));
    return {hn::Combine(D(), high.top, low.top), hn::Combine(D(), high.bottom, low.bottom)};
  }
}

// Of each run of 2 * kLanes 32-bit lanes, the first half from `low` and the second from `high`.
template <int kLanes, typename D>
HWY_INLINE hn::Vec<D> Alternate(D d, hn::Vec<D> low, hn::Vec<D> high) {
  const hn::Repartition<uint64_t, D> longs;
  if constexpr (kLanes == 1) return hn::OddEven(high, low);
  if constexpr (kLanes == 4) return hn::OddEvenBlocks(high, low);
  return hn::BitCast(d, hn::OddEven(hn::BitCast(longs, high), hn::BitCast(longs, low)));
}

// The 4 bytes at the offsets of kPoints points, repeated if the vector has room for more.
template <int kPoints = kPointLanes, typename D = PointLanes<uint32_t>>
HWY_INLINE Rows<hn::Vec<D>> GatherInts(const Bases& bases, const int32_t* offset) {
  constexpr int kHalf = kPoints / 2;
  if constexpr (kPoints == 1) {
    return {hn::Set(D(), WordAt<uint32_t>(bases.top + *offset)),
            hn::Set(D(), WordAt<uint32_t>(bases.bottom + *offset))};
  } else if constexpr (kPoints <= 8) {
    const auto low = GatherInts<kHalf, D>(bases, offset);
    const auto high = GatherInts<kHalf, D>(bases, offset + kHalf);
    return {Alternate<kHalf>(D(), low.top, high.top),
            Alternate<kHalf>(D(), low.bottom, high.bottom)};
  } else {
    const auto low = GatherInts<kHalf, hn::Half<D>>(bases, offset);
    const auto high = GatherInts<kHalf, hn::Half<D>>(bases, offset + kHalf);
    return {hn::Combine(D(), high.top, low.top), hn::Combine(D(), high.bottom, low.bottom)};
  }
}

template <uint8_t... kIndices>
HWY_INLINE PointBytes Shuffle(PointBytes bytes) {
  return hn::TableLookupBytesOr0(bytes, hn::Dup128VecFromValues(kPointBytes, kIndices...));
}

// The pixels after a group that StoreTriples may spill garbage over.
inline constexpr int kSpilledPixels = kPointLanes == 16 ? 0 : 2;

// The first three bytes of each lane.
HWY_INLINE void StoreTriples(PointBytes pixels, uint8_t* bytes, [[maybe_unused]] bool may_spill) {
  const PointBytes packed = Shuffle<0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0>(pixels);
  const hn::Full128<uint8_t> block;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  static constexpr int32_t kFilled[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  const PointBytes closed =
      hn::BitCast(kPointBytes, hn::TableLookupLanes(hn::BitCast(kPointInts, packed),
                                                    hn::SetTableIndices(kPointInts, kFilled)));
  hn::StoreU(hn::LowerHalf(closed), hn::Full256<uint8_t>(), bytes);
  hn::StoreU(hn::ExtractBlock<2>(closed), block, bytes + 32);
#else
  if constexpr (kPointLanes == 8) {
    hn::StoreU(hn::ResizeBitCast(block, packed), block, bytes);
    bytes += 12;
  }
  const auto last = hn::ExtractBlock<kPointLanes / 4 - 1>(packed);
  if (may_spill) return hn::StoreU(last, block, bytes);
  hn::StoreU(hn::LowerHalf(last), hn::Full64<uint8_t>(), bytes);
  const uint32_t end = hn::ExtractLane(hn::BitCast(hn::Full128<uint32_t>(), last), 2);
  std::memcpy(bytes + 8, &end, sizeof(end));
#endif
}

// One copy of it serves the ends of runs and the short ones.
template <auto kBlendGroup>
HWY_NOINLINE HWY_FLATTEN void BlendExactly(const WindowRun& run, const std::byte* bottom, int64_t i,
                                           std::byte* target) {
  kBlendGroup(run.plane, bottom, run.offset + i, run.fx + i, run.fy + i, target, false);
}

template <auto kBlendGroup, int kPixelBytes>
HWY_FLATTEN void BlendGroups(const SamplerGeometry& geometry, const WindowRun& run) {
  const auto [top, offset, fx, fy, count, target, ahead] = run;
  const std::byte* bottom = top + geometry.row_stride;
  if (count < kPointLanes) {
    alignas(float) std::byte group[kPointLanes * kPixelBytes];
    BlendExactly<kBlendGroup>(run, bottom, 0, group);
    std::memcpy(target, group, static_cast<size_t>(count) * kPixelBytes);
    return;
  }
  const int64_t last = count - kPointLanes;
  const RunPrefetcher prefetcher(geometry, run);
  int64_t i = 0;
  for (; i + kSpilledPixels <= last; i += kPointLanes) {
    kBlendGroup(top, bottom, offset + i, fx + i, fy + i, target + i * kPixelBytes, true);
    prefetcher.ForGroup(offset + i, kPointLanes);
  }
  // The last group overlaps the one before it.
  for (; i < count; i += kPointLanes) {
    i = HWY_MIN(i, last);
    BlendExactly<kBlendGroup>(run, bottom, i, target + i * kPixelBytes);
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

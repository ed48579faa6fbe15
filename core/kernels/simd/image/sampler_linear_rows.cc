// Linear blends of packed u8 pixels of up to four channels, and of u16 and f32 planes.
//
// A window's row is two adjacent pixels, so one scalar-addressed load fetches it, which beats a
// hardware gather. Such a load may be wider than the two pixels. That of the top row then reaches
// forward and that of the bottom row backward, so both stay between pixels of the image.
#include <cstring>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/image/sampler_stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/sampler_linear_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/sampler_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr PointLanes<uint8_t> kBytes;
constexpr PointLanes<int16_t> kShorts;
constexpr PointLanes<uint64_t> kLongs;
using Bytes = hn::Vec<PointLanes<uint8_t>>;
using Shorts = hn::Vec<PointLanes<int16_t>>;
using Ints = hn::Vec<PointLanes<int32_t>>;

// As a shuffle's index, it gives a zero.
constexpr uint8_t kNone = 0x80;

template <typename Word>
HWY_INLINE auto Broadcast(const std::byte* address) {
  Word word;
  std::memcpy(&word, address, sizeof(word));
  return hn::Set(PointLanes<Word>(), word);
}

// The 8 bytes at offsets 0 and kStep and, in a second block of 128 bits, at 4 and 4 + kStep.
template <int kStep>
HWY_INLINE Bytes GatherLongs(const std::byte* base, const int32_t* offset) {
  const auto block = [&](int i) HWY_ATTR {
    const auto load = [&](int point) HWY_ATTR {
      uint64_t bits;
      std::memcpy(&bits, base + offset[point], sizeof(bits));
      return bits;
    };
    return hn::Dup128VecFromValues(hn::Full128<uint64_t>(), load(i), load(i + kStep));
  };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::BitCast(kBytes, hn::Combine(kLongs, block(4), block(0)));
#else
  return hn::BitCast(kBytes, block(0));
#endif
}

// The 4 bytes at each point's offset.
HWY_INLINE Bytes GatherInts(const std::byte* base, const int32_t* offset) {
  const auto pair = [&](int i) HWY_ATTR {
    return hn::BitCast(kLongs, hn::OddEven(Broadcast<uint32_t>(base + offset[i + 1]),
                                           Broadcast<uint32_t>(base + offset[i])));
  };
  const auto block = [&](int i) HWY_ATTR { return hn::OddEven(pair(i + 2), pair(i)); };
  if constexpr (kPointLanes == 4) return hn::BitCast(kBytes, block(0));
  return hn::BitCast(kBytes, hn::OddEvenBlocks(block(4), block(0)));
}

template <uint8_t... kIndices>
HWY_INLINE Bytes Shuffle(Bytes bytes) {
  return hn::TableLookupBytesOr0(bytes, hn::Dup128VecFromValues(kBytes, kIndices...));
}

// Each point's left and right weights, in units of -2^-15: of the two signs, only that one can
// express a whole 1 in 16 bits. The four add up exactly, so flat areas and exact ties stay exact.
struct Weights {
  Shorts top;
  Shorts bottom;
};

// Floats from 256 to 512 are 2^-15 apart, so their low 16 bits are the fraction in fixed point.
HWY_INLINE Shorts LowHalfTwice(PointFloats biased) {
  return hn::BitCast(kShorts, Shuffle<0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13>(
                                  hn::BitCast(kBytes, biased)));
}

HWY_INLINE Shorts EachPoint(uint16_t left, uint16_t right) {
  return hn::BitCast(kShorts, hn::Set(PointLanes<uint32_t>(), left | uint32_t{right} << 16));
}

HWY_INLINE Weights WeightsAt(const float* fx, const float* fy) {
  const Shorts x = LowHalfTwice(hn::Add(hn::LoadU(kPointFloats, fx), AllPoints(256)));
  const Shorts minus_y = LowHalfTwice(hn::Sub(AllPoints(258), hn::LoadU(kPointFloats, fy)));
  // x - 2^15 on the left, -x on the right.
  const Shorts columns = hn::Sub(hn::Xor(x, EachPoint(0x8000, 0xFFFF)), EachPoint(0, 0xFFFF));
  // At -1 times -1 this wraps or saturates, and either way the weights keep their sum.
  const Shorts minus_bottom = hn::MulFixedPoint15(columns, minus_y);
  return {hn::Add(columns, minus_bottom), hn::Neg(minus_bottom)};
}

// `top` and `bottom` hold each point's left and right values of one channel.
// The result is in byte kByte of its lane, with garbage below it and zeros above.
template <int kByte>
HWY_INLINE Ints BlendChannel(Shorts top, Shorts bottom, const Weights& weights) {
  const Ints upper = hn::WidenMulPairwiseAdd(kPointInts, top, weights.top);
  const Ints lower = hn::WidenMulPairwiseAdd(kPointInts, bottom, weights.bottom);
  const Ints sum = hn::Sub(hn::Sub(hn::Set(kPointInts, 1 << 14), upper), lower);
  if constexpr (kByte < 2) {
    return hn::ShiftRight<15 - 8 * kByte>(sum);
  } else {
    return hn::ShiftLeft<8 * kByte - 15>(sum);
  }
}

// Of bytes that hold two channels in turn.
HWY_INLINE Shorts FirstChannel(Bytes bytes) {
  return hn::And(hn::BitCast(kShorts, bytes), hn::Set(kShorts, 0xFF));
}
HWY_INLINE Shorts SecondChannel(Bytes bytes) {
  return hn::BitCast(kShorts, hn::ShiftRight<8>(hn::BitCast(PointLanes<uint16_t>(), bytes)));
}

// The results are in byte kByte and the next.
template <int kByte>
HWY_INLINE Shorts BlendTwoChannels(Bytes top, Bytes bottom, const Weights& weights) {
  const Ints first = BlendChannel<kByte>(FirstChannel(top), FirstChannel(bottom), weights);
  const Ints second = BlendChannel<kByte + 1>(SecondChannel(top), SecondChannel(bottom), weights);
  return hn::BitCast(kShorts, hn::OddEven(hn::BitCast(kBytes, second), hn::BitCast(kBytes, first)));
}

// One row of the windows of pixels with three or four channels.
struct ChannelPairs {
  Bytes first_two;
  Bytes rest;  // A lone third channel is already widened.
};

template <int kChannels, int kBack>
HWY_INLINE ChannelPairs GatherPixels(const std::byte* row, const int32_t* offset) {
  const auto sorted = [&](const int32_t* two) HWY_ATTR {
    constexpr uint8_t kA = kBack;
    constexpr uint8_t kB = kBack + 8;
    const Bytes bytes = GatherLongs<1>(row - kBack, two);
    return hn::BitCast(
        kLongs, kChannels == 4
                    ? Shuffle<0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15>(bytes)
                    : Shuffle<kA, kA + 1, kA + 3, kA + 4, kB, kB + 1, kB + 3, kB + 4, kA + 2, kNone,
                              kA + 5, kNone, kB + 2, kNone, kB + 5, kNone>(bytes));
  };
  const auto early = sorted(offset);
  const auto late = sorted(offset + 2);
  return {hn::BitCast(kBytes, hn::InterleaveLower(kLongs, early, late)),
          hn::BitCast(kBytes, hn::InterleaveUpper(kLongs, early, late))};
}

// Writes kPointLanes pixels and, if it may spill, garbage over the next two.
template <int kChannels>
HWY_INLINE void BlendGroup(const std::byte* top, const std::byte* bottom, const int32_t* offset,
                           const float* fx, const float* fy, std::byte* target, bool may_spill) {
  const Weights weights = WeightsAt(fx, fy);
  auto* bytes = reinterpret_cast<uint8_t*>(target);
  if constexpr (kChannels == 1) {
    const Bytes upper =
        Shuffle<0, kNone, 1, kNone, 4, kNone, 5, kNone, 8, kNone, 9, kNone, 12, kNone, 13, kNone>(
            GatherInts(top, offset));
    const Bytes lower =
        Shuffle<2, kNone, 3, kNone, 6, kNone, 7, kNone, 10, kNone, 11, kNone, 14, kNone, 15, kNone>(
            GatherInts(bottom - 2, offset));
    const hn::CappedTag<uint8_t, kPointLanes> narrow;
    const Ints gray =
        BlendChannel<0>(hn::BitCast(kShorts, upper), hn::BitCast(kShorts, lower), weights);
    hn::StoreU(hn::DemoteTo(narrow, gray), narrow, bytes);
  } else if constexpr (kChannels == 2) {
    const hn::CappedTag<uint16_t, kPointLanes> narrow;
    const hn::Repartition<uint8_t, decltype(narrow)> narrow_bytes;
    const Ints pixels = hn::BitCast(
        kPointInts,
        BlendTwoChannels<0>(GatherInts(top, offset), GatherInts(bottom, offset), weights));
    hn::StoreU(hn::BitCast(narrow_bytes, hn::DemoteTo(narrow, pixels)), narrow_bytes, bytes);
  } else {
    const ChannelPairs upper = GatherPixels<kChannels, 0>(top, offset);
    const ChannelPairs lower = GatherPixels<kChannels, 8 - 2 * kChannels>(bottom, offset);
    const Shorts rest =
        kChannels == 4
            ? BlendTwoChannels<2>(upper.rest, lower.rest, weights)
            : hn::BitCast(kShorts, BlendChannel<2>(hn::BitCast(kShorts, upper.rest),
                                                   hn::BitCast(kShorts, lower.rest), weights));
    const Bytes pixels = hn::BitCast(
        kBytes, hn::OddEven(rest, BlendTwoChannels<0>(upper.first_two, lower.first_two, weights)));
    if constexpr (kChannels == 4) return hn::StoreU(pixels, kBytes, bytes);
    const Bytes packed = Shuffle<0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0>(pixels);
    const hn::Full128<uint8_t> block;
    if constexpr (kPointLanes == 8) {
      hn::StoreU(hn::ResizeBitCast(block, packed), block, bytes);
      bytes += 12;
    }
    const auto last = hn::ExtractBlock<kPointLanes / 4 - 1>(packed);
    if (may_spill) return hn::StoreU(last, block, bytes);
    hn::StoreU(hn::LowerHalf(last), hn::Full64<uint8_t>(), bytes);
    const uint32_t end = hn::ExtractLane(hn::BitCast(hn::Full128<uint32_t>(), last), 2);
    std::memcpy(bytes + 8, &end, sizeof(end));
  }
}

HWY_INLINE void BlendFloatGroup(const std::byte* top, const std::byte* bottom,
                                const int32_t* offset, const float* fx, const float* fy,
                                std::byte* target, bool /*may_spill*/) {
  const auto blend_row = [&](const std::byte* row) HWY_ATTR {
    const PointFloats even = hn::BitCast(kPointFloats, GatherLongs<2>(row, offset));
    const PointFloats odd = hn::BitCast(kPointFloats, GatherLongs<2>(row, offset + 1));
    return Lerp(hn::InterleaveEven(kPointFloats, even, odd),
                hn::InterleaveOdd(kPointFloats, even, odd), hn::LoadU(kPointFloats, fx));
  };
  hn::StoreU(Lerp(blend_row(top), blend_row(bottom), hn::LoadU(kPointFloats, fy)), kPointFloats,
             reinterpret_cast<float*>(target));
}

HWY_INLINE void BlendShortGroup(const std::byte* top, const std::byte* bottom,
                                const int32_t* offset, const float* fx, const float* fy,
                                std::byte* target, bool /*may_spill*/) {
  const auto blend_row = [&](const std::byte* row) HWY_ATTR {
    const auto pairs = hn::BitCast(PointLanes<uint16_t>(), GatherInts(row, offset));
    return Lerp(hn::ConvertTo(kPointFloats, hn::PromoteEvenTo(kPointInts, pairs)),
                hn::ConvertTo(kPointFloats, hn::PromoteOddTo(kPointInts, pairs)),
                hn::LoadU(kPointFloats, fx));
  };
  const PointFloats blended = Lerp(blend_row(top), blend_row(bottom), hn::LoadU(kPointFloats, fy));
  const hn::CappedTag<uint16_t, kPointLanes> narrow;
  hn::StoreU(
      hn::DemoteTo(narrow, hn::ConvertInRangeTo(kPointInts, hn::Add(blended, AllPoints(0.5F)))),
      narrow, reinterpret_cast<uint16_t*>(target));
}

template <auto kBlendGroup, int kPixelBytes>
HWY_FLATTEN void BlendGroups(const SamplerGeometry& geometry, const WindowRun& run) {
  const auto [top, offset, fx, fy, count, target, ahead] = run;
  const std::byte* bottom = top + geometry.row_stride;
  if (count < kPointLanes) {
    alignas(float) std::byte group[kPointLanes * kPixelBytes];
    kBlendGroup(top, bottom, offset, fx, fy, group, false);
    std::memcpy(target, group, static_cast<size_t>(count) * kPixelBytes);
    return;
  }
  const int64_t last = count - kPointLanes;
  const RunPrefetcher prefetcher(geometry, run);
  int64_t i = 0;
  for (; i + 2 <= last; i += kPointLanes) {
    prefetcher.ForGroup(offset + i, kPointLanes);
    kBlendGroup(top, bottom, offset + i, fx + i, fy + i, target + i * kPixelBytes, true);
  }
  // The last group overlaps the one before it.
  for (i = HWY_MIN(i, last);; i = last) {
    kBlendGroup(top, bottom, offset + i, fx + i, fy + i, target + i * kPixelBytes, false);
    if (i == last) return;
  }
}

BlendFunction LinearBlendFor(DType dtype, int64_t channels) {
  if (dtype == DType::kF32 && channels == 1) return BlendGroups<BlendFloatGroup, sizeof(float)>;
  if (dtype == DType::kU16 && channels == 1) return BlendGroups<BlendShortGroup, sizeof(uint16_t)>;
  if (dtype != DType::kU8 || channels > 4) return nullptr;
  constexpr BlendFunction kByChannels[] = {
      BlendGroups<BlendGroup<1>, 1>, BlendGroups<BlendGroup<2>, 2>, BlendGroups<BlendGroup<3>, 3>,
      BlendGroups<BlendGroup<4>, 4>};
  return kByChannels[channels - 1];
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(LinearBlendFor);

BlendFunction ChooseLinearBlend(const SamplerGeometry& geometry) {
  // Wide loads of one and three channels reach two bytes towards the other row.
  const bool reaches = geometry.dtype == DType::kU8 && geometry.channels % 2 == 1;
  if (geometry.interpolation != Interpolation::kLinear || !geometry.IsPacked() ||
      (reaches && geometry.row_stride < 2)) {
    return nullptr;
  }
  return TENON_DISPATCH(LinearBlendFor)(geometry.dtype, geometry.channels);
}

}  // namespace tenon::simd
#endif

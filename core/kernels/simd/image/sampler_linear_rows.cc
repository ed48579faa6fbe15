// Linear blends of packed u8 pixels of up to four channels, and of u16 and f32 planes.
//
// A window's row is two adjacent pixels, so one load fetches it. Such a load may be wider than the
// two pixels. That of the top row then reaches forward and that of the bottom row backward, so both
// stay between pixels of the image.
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/image/sampler_stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/sampler_linear_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/sampler_groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr PointLanes<int16_t> kShorts;
using Shorts = hn::Vec<PointLanes<int16_t>>;

// Each point's left and right weights, in units of -2^-15: of the two signs, only that one can
// express a whole 1 in 16 bits. The four add up exactly, so flat areas and exact ties stay exact.
struct Weights {
  Shorts top;
  Shorts bottom;
};

// Floats from 256 to 512 are 2^-15 apart, so their low 16 bits are the fraction in fixed point.
HWY_INLINE Shorts LowHalfTwice(PointFloats biased) {
  return hn::BitCast(kShorts, Shuffle<0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13>(
                                  hn::BitCast(kPointBytes, biased)));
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
HWY_INLINE PointInts BlendChannel(Shorts top, Shorts bottom, const Weights& weights) {
  const PointInts upper = hn::WidenMulPairwiseAdd(kPointInts, top, weights.top);
  const PointInts lower = hn::WidenMulPairwiseAdd(kPointInts, bottom, weights.bottom);
  const PointInts sum = hn::Sub(hn::Sub(hn::Set(kPointInts, 1 << 14), upper), lower);
  if constexpr (kByte < 2) {
    return hn::ShiftRight<15 - 8 * kByte>(sum);
  } else {
    return hn::ShiftLeft<8 * kByte - 15>(sum);
  }
}

// Of bytes that hold two channels in turn.
HWY_INLINE Shorts FirstChannel(PointBytes bytes) {
  return hn::And(hn::BitCast(kShorts, bytes), hn::Set(kShorts, 0xFF));
}
HWY_INLINE Shorts SecondChannel(PointBytes bytes) {
  return hn::BitCast(kShorts, hn::ShiftRight<8>(hn::BitCast(PointLanes<uint16_t>(), bytes)));
}

// The results are in byte kByte and the next.
template <int kByte>
HWY_INLINE Shorts BlendTwoChannels(PointBytes top, PointBytes bottom, const Weights& weights) {
  const PointInts first = BlendChannel<kByte>(FirstChannel(top), FirstChannel(bottom), weights);
  const PointInts second =
      BlendChannel<kByte + 1>(SecondChannel(top), SecondChannel(bottom), weights);
  return hn::BitCast(
      kShorts, hn::OddEven(hn::BitCast(kPointBytes, second), hn::BitCast(kPointBytes, first)));
}

// One row of the windows of pixels with three or four channels.
struct ChannelPairs {
  PointBytes first_two;
  PointBytes rest;  // A lone third channel is already widened.
};

// From two vectors of GatherLongs, whose pixels start kBack bytes in.
template <int kChannels, int kBack>
HWY_INLINE ChannelPairs SortChannels(PointLongs early, PointLongs late) {
  const auto sorted = [](PointLongs pixels) HWY_ATTR {
    constexpr uint8_t kA = kBack;
    constexpr uint8_t kB = kBack + 8;
    const PointBytes bytes = hn::BitCast(kPointBytes, pixels);
    return hn::BitCast(kPointLongs,
                       kChannels == 4
                           ? Shuffle<0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15>(bytes)
                           : Shuffle<kA, kA + 1, kA + 3, kA + 4, kB, kB + 1, kB + 3, kB + 4, kA + 2,
                                     kNone, kA + 5, kNone, kB + 2, kNone, kB + 5, kNone>(bytes));
  };
  return {hn::BitCast(kPointBytes, hn::InterleaveLower(kPointLongs, sorted(early), sorted(late))),
          hn::BitCast(kPointBytes, hn::InterleaveUpper(kPointLongs, sorted(early), sorted(late)))};
}

// Writes kPointLanes pixels.
template <int kChannels>
HWY_INLINE void BlendGroup(const std::byte* top, const std::byte* bottom, const int32_t* offset,
                           const float* fx, const float* fy, std::byte* target, bool may_spill) {
  const Weights weights = WeightsAt(fx, fy);
  auto* bytes = reinterpret_cast<uint8_t*>(target);
  if constexpr (kChannels == 1) {
    const Rows<PointQuads> rows = GatherInts({top, bottom - 2}, offset);
    const PointBytes upper =
        Shuffle<0, kNone, 1, kNone, 4, kNone, 5, kNone, 8, kNone, 9, kNone, 12, kNone, 13, kNone>(
            hn::BitCast(kPointBytes, rows.top));
    const PointBytes lower =
        Shuffle<2, kNone, 3, kNone, 6, kNone, 7, kNone, 10, kNone, 11, kNone, 14, kNone, 15, kNone>(
            hn::BitCast(kPointBytes, rows.bottom));
    const hn::CappedTag<uint8_t, kPointLanes> narrow;
    const PointInts gray =
        BlendChannel<0>(hn::BitCast(kShorts, upper), hn::BitCast(kShorts, lower), weights);
    hn::StoreU(hn::DemoteTo(narrow, gray), narrow, bytes);
  } else if constexpr (kChannels == 2) {
    const hn::CappedTag<uint16_t, kPointLanes> narrow;
    const hn::Repartition<uint8_t, decltype(narrow)> narrow_bytes;
    const Rows<PointQuads> rows = GatherInts({top, bottom}, offset);
    const PointInts pixels = hn::BitCast(
        kPointInts, BlendTwoChannels<0>(hn::BitCast(kPointBytes, rows.top),
                                        hn::BitCast(kPointBytes, rows.bottom), weights));
    hn::StoreU(hn::BitCast(narrow_bytes, hn::DemoteTo(narrow, pixels)), narrow_bytes, bytes);
  } else {
    constexpr int kBack = 8 - 2 * kChannels;
    const Rows<PointLongs> early = GatherLongs<1>({top, bottom - kBack}, offset);
    const Rows<PointLongs> late = GatherLongs<1>({top, bottom - kBack}, offset + 2);
    const ChannelPairs upper = SortChannels<kChannels, 0>(early.top, late.top);
    const ChannelPairs lower = SortChannels<kChannels, kBack>(early.bottom, late.bottom);
    const Shorts rest =
        kChannels == 4
            ? BlendTwoChannels<2>(upper.rest, lower.rest, weights)
            : hn::BitCast(kShorts, BlendChannel<2>(hn::BitCast(kShorts, upper.rest),
                                                   hn::BitCast(kShorts, lower.rest), weights));
    const PointBytes pixels = hn::BitCast(
        kPointBytes,
        hn::OddEven(rest, BlendTwoChannels<0>(upper.first_two, lower.first_two, weights)));
    if constexpr (kChannels == 4) return hn::StoreU(pixels, kPointBytes, bytes);
    StoreTriples(pixels, bytes, may_spill);
  }
}

HWY_INLINE void BlendFloatGroup(const std::byte* top, const std::byte* bottom,
                                const int32_t* offset, const float* fx, const float* fy,
                                std::byte* target, bool /*may_spill*/) {
  const Rows<PointLongs> evens = GatherLongs<2>({top, bottom}, offset);
  const Rows<PointLongs> odds = GatherLongs<2>({top, bottom}, offset + 1);
  const auto blend_row = [&](PointLongs even_pairs, PointLongs odd_pairs) HWY_ATTR {
    const PointFloats even = hn::BitCast(kPointFloats, even_pairs);
    const PointFloats odd = hn::BitCast(kPointFloats, odd_pairs);
    return Lerp(hn::InterleaveEven(kPointFloats, even, odd),
                hn::InterleaveOdd(kPointFloats, even, odd), hn::LoadU(kPointFloats, fx));
  };
  hn::StoreU(Lerp(blend_row(evens.top, odds.top), blend_row(evens.bottom, odds.bottom),
                  hn::LoadU(kPointFloats, fy)),
             kPointFloats, reinterpret_cast<float*>(target));
}

HWY_INLINE void BlendShortGroup(const std::byte* top, const std::byte* bottom,
                                const int32_t* offset, const float* fx, const float* fy,
                                std::byte* target, bool /*may_spill*/) {
  const Rows<PointQuads> rows = GatherInts({top, bottom}, offset);
  const auto blend_row = [&](PointQuads row) HWY_ATTR {
    const auto pairs = hn::BitCast(PointLanes<uint16_t>(), row);
    return Lerp(hn::ConvertTo(kPointFloats, hn::PromoteEvenTo(kPointInts, pairs)),
                hn::ConvertTo(kPointFloats, hn::PromoteOddTo(kPointInts, pairs)),
                hn::LoadU(kPointFloats, fx));
  };
  const PointFloats blended =
      Lerp(blend_row(rows.top), blend_row(rows.bottom), hn::LoadU(kPointFloats, fy));
  const hn::CappedTag<uint16_t, kPointLanes> narrow;
  hn::StoreU(
      hn::DemoteTo(narrow, hn::ConvertInRangeTo(kPointInts, hn::Add(blended, AllPoints(0.5F)))),
      narrow, reinterpret_cast<uint16_t*>(target));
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

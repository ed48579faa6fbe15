// The arithmetic is f32, so that results are naive's but for near ties. A vector of bytes is read
// as 32-bit lanes of four pixels each, which needs no shuffle to widen them or to repeat chroma.
#include "core/kernels/simd/image/color_rows.h"

#include <cstring>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/color_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using D = hn::Repartition<float, Bytes>;
using V = hn::Vec<D>;
using ByteVector = hn::Vec<Bytes>;
using Row = std::array<float, 4>;

template <int kByte>
HWY_INLINE V Phase(ByteVector bytes) {
  const hn::RebindToUnsigned<D> words;
  auto lanes = hn::BitCast(words, bytes);
  if constexpr (kByte != 0) lanes = hn::ShiftRight<8 * kByte>(lanes);
  if constexpr (kByte != 3) lanes = hn::And(lanes, hn::Set(words, 0xff));
  return hn::ConvertTo(D(), hn::BitCast(hn::RebindToSigned<D>(), lanes));
}

// Truncates and saturates. Narrowing works within 128-bit blocks, and leaves each one transposed.
HWY_INLINE ByteVector JoinPhases(V a, V b, V c, V e) {
  const hn::RebindToSigned<D> ints;
  const hn::Repartition<int16_t, D> shorts;
  const auto low =
      hn::ReorderDemote2To(shorts, hn::ConvertInRangeTo(ints, a), hn::ConvertInRangeTo(ints, b));
  const auto high =
      hn::ReorderDemote2To(shorts, hn::ConvertInRangeTo(ints, c), hn::ConvertInRangeTo(ints, e));
  return hn::TableLookupBytes(
      hn::ReorderDemote2To(Bytes(), low, high),
      hn::Dup128VecFromValues(Bytes(), 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
}

struct Weights {
  Weights() = default;
  // The bias also rounds, with a little to spare for a tie that f32 just missed.
  explicit Weights(const Row& row)
      : a(hn::Set(D(), row[0])),
        b(hn::Set(D(), row[1])),
        c(hn::Set(D(), row[2])),
        bias(hn::Set(D(), row[3] + (0.5F + 0x1p-13F))) {}

  V a, b, c, bias;
};

// Bytes of each plane for every two pixels.
constexpr std::array<int64_t, kMaxPlanes> PairBytes(Packing packing) {
  if (packing == Packing::kGray) return {2, 0, 0};
  if (packing == Packing::kSemiPlanar) return {2, 2, 0};
  if (packing == Packing::kPlanar) return {2, 1, 1};
  if (packing == Packing::kYuyv || packing == Packing::kUyvy) return {4, 0, 0};
  return {packing == Packing::kThreeChannels ? 6 : 8, 0, 0};
}

// Luma, and then chroma as pairs.
template <Packing kPacking>
HWY_INLINE Channels LoadYuv(const PlaneRows& rows) {
  if constexpr (kPacking == Packing::kYuyv) {
    return LoadPixels<2>(rows[0]);
  } else if constexpr (kPacking == Packing::kUyvy) {
    const Channels pairs = LoadPixels<2>(rows[0]);
    return {pairs.of[1], pairs.of[0]};
  } else if constexpr (kPacking == Packing::kSemiPlanar) {
    return {hn::LoadU(Bytes(), rows[0]), hn::LoadU(Bytes(), rows[1])};
  } else {
    const hn::RepartitionToWide<Bytes> words;
    const auto u = hn::PromoteTo(words, hn::LoadU(hn::Half<Bytes>(), rows[1]));
    const auto v = hn::PromoteTo(words, hn::LoadU(hn::Half<Bytes>(), rows[2]));
    return {hn::LoadU(Bytes(), rows[0]), hn::BitCast(Bytes(), hn::Or(u, hn::ShiftLeft<8>(v)))};
  }
}

template <int kByte>
HWY_INLINE V Gray(const Channels& pixels, const Weights& weights) {
  V sum = hn::MulAdd(Phase<kByte>(pixels.of[0]), weights.a, weights.bias);
  sum = hn::MulAdd(Phase<kByte>(pixels.of[1]), weights.b, sum);
  return hn::MulAdd(Phase<kByte>(pixels.of[2]), weights.c, sum);
}

template <Packing kPacking, int kChannels>
HWY_INLINE void ConvertBlock(const Weights* weights, const PlaneRows& rows, uint8_t* out) {
  Channels result;
  if constexpr (kPacking == Packing::kGray) {
    result.of[0] = result.of[1] = result.of[2] = hn::LoadU(Bytes(), rows[0]);
  } else if constexpr (kPacking == Packing::kThreeChannels || kPacking == Packing::kFourChannels) {
    const Channels pixels = LoadPixels<PairBytes(kPacking)[0] / 2>(rows[0]);
    result.of[0] = JoinPhases(Gray<0>(pixels, *weights), Gray<1>(pixels, *weights),
                              Gray<2>(pixels, *weights), Gray<3>(pixels, *weights));
  } else {
    const Channels yuv = LoadYuv<kPacking>(rows);
    const ByteVector luma = yuv.of[0];
    const ByteVector chroma = yuv.of[1];
    const V gain = weights->a;
#pragma GCC unroll 3
    for (int c = 0; c < (kChannels == 1 ? 1 : 3); ++c) {
      const Weights& w = weights[c];
      V left = w.bias;
      V right = w.bias;
      if constexpr (kChannels != 1) {
        left = hn::MulAdd(Phase<0>(chroma), w.b, hn::MulAdd(Phase<1>(chroma), w.c, left));
        right = hn::MulAdd(Phase<2>(chroma), w.b, hn::MulAdd(Phase<3>(chroma), w.c, right));
      }
      result.of[c] = JoinPhases(
          hn::MulAdd(Phase<0>(luma), gain, left), hn::MulAdd(Phase<1>(luma), gain, left),
          hn::MulAdd(Phase<2>(luma), gain, right), hn::MulAdd(Phase<3>(luma), gain, right));
    }
    result.of[3] = hn::Set(Bytes(), 255);
  }
  StorePixels<kChannels>(result, out);
}

HWY_INLINE PlaneRows Advanced(const PlaneRows& rows, Packing packing, int64_t pixels) {
  const std::array<int64_t, kMaxPlanes> pair = PairBytes(packing);
  return {rows[0] + pair[0] * pixels / 2, rows[1] + pair[1] * pixels / 2,
          rows[2] + pair[2] * pixels / 2};
}

// For an even width of at least a block. The last block overlaps the one before it.
template <Packing kPacking, int kChannels>
HWY_NOINLINE void ConvertBlocks(const FrameFormat& format, const PlaneRows& given, int64_t width,
                                uint8_t* out) {
  const Weights weights[3] = {Weights(format.matrix[0]), Weights(format.matrix[1]),
                              Weights(format.matrix[2])};
  const PlaneRows rows = given;
  for (int64_t next = 0; next < width / 2; next += kBytes / 2) {
    const int64_t x = 2 * HWY_MIN(next, (width - kBytes) / 2);
    ConvertBlock<kPacking, kChannels>(weights, Advanced(rows, kPacking, x), out + x * kChannels);
  }
}

template <Packing kPacking, int kChannels>
void Convert(const FrameFormat& format, const PlaneRows& rows, int64_t width, uint8_t* out) {
  const int64_t body = width < kBytes ? 0 : width - width % 2;
  if (body != 0) ConvertBlocks<kPacking, kChannels>(format, rows, body, out);
  const int64_t rest = width - body;
  if (rest == 0) return;
  constexpr std::array<int64_t, kMaxPlanes> kPair = PairBytes(kPacking);
  const PlaneRows ends = Advanced(rows, kPacking, body);
  uint8_t in[kMaxPlanes][kPair[0] * kBytes / 2] = {};
  uint8_t result[kChannels * kBytes];
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    const bool paired = plane > 0 || kPair[0] == 4;
    std::memcpy(in[plane], ends[plane], (paired ? rest + rest % 2 : rest) * kPair[plane] / 2);
  }
  ConvertBlocks<kPacking, kChannels>(format, {in[0], in[1], in[2]}, kBytes, result);
  std::memcpy(out + body * kChannels, result, rest * kChannels);
}

template <Packing kPacking>
ConvertPixels FromYuv(int channels) {
  if (channels == 1) return Convert<kPacking, 1>;
  return channels == 3 ? Convert<kPacking, 3> : Convert<kPacking, 4>;
}

ConvertPixels ChooseConversion(Packing packing, int channels) {
  if (packing == Packing::kSemiPlanar) return FromYuv<Packing::kSemiPlanar>(channels);
  if (packing == Packing::kPlanar) return FromYuv<Packing::kPlanar>(channels);
  if (packing == Packing::kYuyv) return FromYuv<Packing::kYuyv>(channels);
  if (packing == Packing::kUyvy) return FromYuv<Packing::kUyvy>(channels);
  if (packing == Packing::kGray) return channels == 3 ? Convert<Packing::kGray, 3> : nullptr;
  if (channels != 1) return nullptr;
  return packing == Packing::kThreeChannels ? Convert<Packing::kThreeChannels, 1>
                                            : Convert<Packing::kFourChannels, 1>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseConversion);

ConvertPixels ConvertPixelsFor(Packing packing, int out_channels) {
  return TENON_DISPATCH(ChooseConversion)(packing, out_channels);
}

}  // namespace tenon::simd
#endif

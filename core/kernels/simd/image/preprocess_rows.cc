#include "core/kernels/simd/image/preprocess_rows.h"

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/preprocess_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;
using DI = hn::RebindToSigned<D>;
using Ints = hn::Vec<DI>;
using Words = hn::Vec<hn::RebindToUnsigned<D>>;
constexpr int64_t kLanes = hn::MaxLanes(D());
static_assert(kLanes <= kRowSlack);

template <int kChannels>
void SplitPixels(const float* pixels, int64_t count, float* out, int64_t pitch) {
  const D d;
  for (int64_t x = 0; x < count; x += kLanes, pixels += kLanes * kChannels) {
    V v[4];
    if constexpr (kChannels == 2) hn::LoadInterleaved2(d, pixels, v[0], v[1]);
    if constexpr (kChannels == 3) hn::LoadInterleaved3(d, pixels, v[0], v[1], v[2]);
    if constexpr (kChannels == 4) hn::LoadInterleaved4(d, pixels, v[0], v[1], v[2], v[3]);
#pragma GCC unroll 4
    for (int c = 0; c < kChannels; ++c) hn::StoreU(v[c], d, out + c * pitch + x);
  }
}

void Split(const float* pixels, int64_t channels, int64_t count, float* out, int64_t pitch) {
  if (channels == 2) SplitPixels<2>(pixels, count, out, pitch);
  if (channels == 3) SplitPixels<3>(pixels, count, out, pitch);
  if (channels == 4) SplitPixels<4>(pixels, count, out, pitch);
}

HWY_INLINE V Mix(const std::array<float, 4>& row, V a, V b, V c) {
  const D d;
  const V sum =
      hn::MulAdd(b, hn::Set(d, row[1]), hn::MulAdd(c, hn::Set(d, row[2]), hn::Set(d, row[3])));
  return hn::MulAdd(a, hn::Set(d, row[0]), sum);
}

template <int kChannels, bool kInterleaved>
void FinishPixels(const Finish finish, const std::array<const float*, 3> components, int64_t count,
                  float* out, int64_t pitch) {
  const D d;
  for (int64_t x = 0; x < count; x += kLanes) {
    V v[3];
    const auto load = [&](const float* row) HWY_ATTR {
      return finish.mirrored ? hn::Reverse(d, hn::LoadU(d, row + count - x - kLanes))
                             : hn::LoadU(d, row + x);
    };
    const V a = load(components[0]);
    const V b = load(components[1]);
    const V c = load(components[2]);
#pragma GCC unroll 3
    for (int i = 0; i < kChannels; ++i) {
      const V color = hn::Clamp(Mix(finish.matrix[i], a, b, c), hn::Zero(d), hn::Set(d, 255));
      v[i] = hn::Mul(hn::Sub(color, hn::Set(d, finish.mean[i])), hn::Set(d, finish.scale[i]));
      if constexpr (!kInterleaved) hn::StoreU(v[i], d, out + i * pitch + x);
    }
    if constexpr (kInterleaved) hn::StoreInterleaved3(v[0], v[1], v[2], d, out + 3 * x);
  }
}

void FinishRow(const Finish& finish, const std::array<const float*, 3>& components, int64_t count,
               float* out, int64_t pitch) {
  if (finish.channels == 1) {
    FinishPixels<1, false>(finish, components, count, out, pitch);
  } else if (finish.interleaved) {
    FinishPixels<3, true>(finish, components, count, out, pitch);
  } else {
    FinishPixels<3, false>(finish, components, count, out, pitch);
  }
}

// The two taps along one axis, both inside the frame.
struct Between {
  Between(V position, int32_t length) {
    position = hn::Clamp(position, hn::Zero(D()), hn::Set(D(), static_cast<float>(length - 1)));
    low = hn::ConvertInRangeTo(DI(), position);
    high = hn::Min(hn::Add(low, hn::Set(DI(), 1)), hn::Set(DI(), length - 1));
    share = hn::Sub(position, hn::ConvertTo(D(), low));
  }

  Ints low, high;
  V share;  // Of `high`.
};

HWY_INLINE V Lerp(V a, V b, V share) { return hn::MulAdd(hn::Sub(b, a), share, a); }

// The four taps of a plane, each in the low bytes of a word.
template <int kStep, int kXShift, int kYShift>
class Square {
 public:
  HWY_INLINE Square(const Lens& lens, const Frame& frame, int plane, const Between& y,
                    const Between& x)
      : y_share_(y.share), x_share_(x.share) {
    const DI di;
    const hn::RebindToUnsigned<D> du;
    const Ints last_word = hn::Set(di, (((lens.width - 1) >> kXShift) + 1) * kStep - 4);
    const Ints left = hn::Mul(hn::ShiftRight<kXShift>(x.low), hn::Set(di, kStep));
    const Ints right = hn::Mul(hn::ShiftRight<kXShift>(x.high), hn::Set(di, kStep));
    // A word near the end of a row is read from further back, and so stays inside it.
    const Ints left_word = hn::Min(left, last_word);
    const Ints right_word = kStep <= 2 ? left_word : hn::Min(right, last_word);
    const Words left_shift = hn::BitCast(du, hn::ShiftLeft<3>(hn::Sub(left, left_word)));
    const Words right_shift = hn::BitCast(du, hn::ShiftLeft<3>(hn::Sub(right, right_word)));
    const auto* base = reinterpret_cast<const uint32_t*>(frame.data[plane]);
    const Ints pitch = hn::Set(di, static_cast<int32_t>(frame.pitch[plane]));
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      const Ints row = hn::Mul(hn::ShiftRight<kYShift>(i == 0 ? y.low : y.high), pitch);
      Words word = hn::GatherOffset(du, base, hn::Add(row, left_word));
      taps_[i][0] = hn::Shr(word, left_shift);
      if constexpr (kStep > 2) word = hn::GatherOffset(du, base, hn::Add(row, right_word));
      taps_[i][1] = hn::Shr(word, right_shift);
    }
  }

  template <int kByte>
  HWY_INLINE V Blend() const {
    const V upper = Lerp(Byte<kByte>(taps_[0][0]), Byte<kByte>(taps_[0][1]), x_share_);
    const V lower = Lerp(Byte<kByte>(taps_[1][0]), Byte<kByte>(taps_[1][1]), x_share_);
    return Lerp(upper, lower, y_share_);
  }

 private:
  template <int kByte>
  static HWY_INLINE V Byte(Words word) {
    const Ints shifted = hn::BitCast(DI(), hn::ShiftRight<8 * kByte>(word));
    return hn::ConvertTo(D(), hn::And(shifted, hn::Set(DI(), 0xff)));
  }

  Words taps_[2][2];
  V y_share_, x_share_;
};

// One component of a frame of u16. A sample at the end of a row is the high half of its word.
V DeepSample(const Lens& lens, const Frame& frame, size_t index, const Between& y,
             const Between& x) {
  const DI di;
  const hn::RebindToUnsigned<D> du;
  const Component& component = lens.format.components[index];
  const int32_t length = (((lens.width - 1) >> component.x_shift) + 1) * component.step;
  const auto* base = reinterpret_cast<const uint32_t*>(frame.data[component.plane]);
  const Ints pitch = hn::Set(di, static_cast<int32_t>(frame.pitch[component.plane]));
  const auto tap = [&](Ints row, Ints column) HWY_ATTR {
    const Ints place =
        hn::Add(hn::Mul(hn::ShiftRightSame(column, component.x_shift), hn::Set(di, component.step)),
                hn::Set(di, component.offset));
    const Ints word = hn::Min(place, hn::Set(di, length - 2));
    const Ints offset =
        hn::Add(hn::Mul(hn::ShiftRightSame(row, component.y_shift), pitch), hn::Add(word, word));
    const Words bits = hn::Shr(hn::GatherOffset(du, base, offset),
                               hn::BitCast(du, hn::ShiftLeft<4>(hn::Sub(place, word))));
    return hn::ConvertTo(D(), hn::And(hn::BitCast(di, bits), hn::Set(di, 0xffff)));
  };
  return Lerp(Lerp(tap(y.low, x.low), tap(y.low, x.high), x.share),
              Lerp(tap(y.high, x.low), tap(y.high, x.high), x.share), y.share);
}

struct Components {
  V a, b, c;
};

template <Packing kPacking>
HWY_INLINE Components SampleAt(const Lens& lens, const Frame& frame, const Between& y,
                               const Between& x) {
  if constexpr (kPacking == Packing::kThreeChannels || kPacking == Packing::kFourChannels) {
    const Square<kPacking == Packing::kThreeChannels ? 3 : 4, 0, 0> all(lens, frame, 0, y, x);
    return {all.template Blend<0>(), all.template Blend<1>(), all.template Blend<2>()};
  } else if constexpr (kPacking == Packing::kYuyv) {
    const Square<4, 1, 0> chroma(lens, frame, 0, y, x);
    return {Square<2, 0, 0>(lens, frame, 0, y, x).Blend<0>(), chroma.Blend<1>(), chroma.Blend<3>()};
  } else if constexpr (kPacking == Packing::kUyvy) {
    const Square<4, 1, 0> chroma(lens, frame, 0, y, x);
    return {Square<2, 0, 0>(lens, frame, 0, y, x).Blend<1>(), chroma.Blend<0>(), chroma.Blend<2>()};
  } else if constexpr (kPacking == Packing::kDeep) {
    return {DeepSample(lens, frame, 0, y, x), DeepSample(lens, frame, 1, y, x),
            DeepSample(lens, frame, 2, y, x)};
  } else {
    const V luma = Square<1, 0, 0>(lens, frame, 0, y, x).Blend<0>();
    if constexpr (kPacking == Packing::kSemiPlanar) {
      const Square<2, 1, 1> chroma(lens, frame, 1, y, x);
      return {luma, chroma.Blend<0>(), chroma.Blend<1>()};
    } else if constexpr (kPacking == Packing::kPlanar) {
      return {luma, Square<1, 1, 1>(lens, frame, 1, y, x).Blend<0>(),
              Square<1, 1, 1>(lens, frame, 2, y, x).Blend<0>()};
    } else {
      return {luma, luma, luma};
    }
  }
}

template <Packing kPacking>
void SamplePoints(const Lens& given, const Frame& frame, const float* xs, const float* ys,
                  int64_t count, float* out, int64_t pitch) {
  const D d;
  const Lens lens = given;
  const auto within = [&](V position, int32_t length) HWY_ATTR {
    return hn::And(hn::Ge(position, hn::Set(d, -0.5F)),
                   hn::Le(position, hn::Set(d, static_cast<float>(length) - 0.5F)));
  };
  for (int64_t i = 0; i < count; i += kLanes) {
    const V x = hn::LoadU(d, xs + i);
    const V y = hn::LoadU(d, ys + i);
    const auto inside = hn::And(within(x, lens.width), within(y, lens.height));
    const Components sample =
        SampleAt<kPacking>(lens, frame, {hn::IfThenElseZero(inside, y), lens.height},
                           {hn::IfThenElseZero(inside, x), lens.width});
    const auto channel = [&](int c) HWY_ATTR {
      return hn::IfThenElse(inside, Mix(lens.format.matrix[c], sample.a, sample.b, sample.c),
                            hn::Set(d, lens.pad_value[c]));
    };
    const V colors[3] = {channel(0), channel(1), channel(2)};
    if (pitch == 0) {
      hn::StoreInterleaved3(colors[0], colors[1], colors[2], d, out + 3 * i);
    } else {
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) hn::StoreU(colors[c], d, out + c * pitch + i);
    }
  }
}

void Sample(const Lens& lens, const Frame& frame, const float* xs, const float* ys, int64_t count,
            float* out, int64_t pitch) {
  static constexpr std::array kByPacking = {
      SamplePoints<Packing::kGray>,         SamplePoints<Packing::kThreeChannels>,
      SamplePoints<Packing::kFourChannels>, SamplePoints<Packing::kSemiPlanar>,
      SamplePoints<Packing::kPlanar>,       SamplePoints<Packing::kYuyv>,
      SamplePoints<Packing::kUyvy>,         SamplePoints<Packing::kDeep>};
  kByPacking[static_cast<size_t>(lens.format.packing)](lens, frame, xs, ys, count, out, pitch);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(Split);
HWY_EXPORT(FinishRow);
HWY_EXPORT(Sample);

const PreprocessRows& PreprocessRows::Get() {
  static const PreprocessRows rows = {TENON_DISPATCH(Split), TENON_DISPATCH(FinishRow),
                                      TENON_DISPATCH(Sample)};
  return rows;
}

}  // namespace tenon::simd
#endif

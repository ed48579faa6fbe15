// From points to windows. The border's rule is applied here, so that blending never meets one.
#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/image/sampler_stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/sampler_locate_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/sampler_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// Where a window starts on one axis, and the point's place in it.
struct Place {
  PointFloats first;
  PointFloats fraction;
};

// Border's table, for whole numbers smaller than kMaxLocatedSide.
HWY_INLINE PointFloats Fold(PointFloats index, float length, Border border) {
  if (border != Border::kWrap && border != Border::kReflect && border != Border::kReflect101) {
    return hn::Clamp(index, AllPoints(0), AllPoints(length - 1));
  }
  const float mirror = 2 * length - (border == Border::kReflect ? 1.0F : 2.0F);
  const float repeat = border == Border::kReflect ? 2 * length : std::max(mirror, 1.0F);
  const PointFloats period = AllPoints(border == Border::kWrap ? length : repeat);
  // The quotient is too far from the next whole number to be rounded up to it.
  const PointFloats phase = hn::NegMulAdd(hn::Floor(hn::Div(index, period)), period, index);
  return border == Border::kWrap ? phase : hn::Min(phase, hn::Sub(AllPoints(mirror), phase));
}

HWY_INLINE PointMask IsBetween(PointFloats position, float low, float high) {
  return hn::And(hn::Ge(position, AllPoints(low)), hn::Le(position, AllPoints(high)));
}

constexpr PointLanes<uint32_t> kPointBits;

// Whether it is from +0 to below `end`. The bits of a NaN or a negative number are greater.
HWY_INLINE auto IsIndex(PointFloats position, PointFloats end) {
  return hn::Lt(hn::BitCast(kPointBits, position), hn::BitCast(kPointBits, end));
}

// For a position anywhere. Clears the lanes of `regular` whose taps do not form a window.
template <int kSide>
HWY_INLINE Place PlaceAnywhere(PointFloats position, float length, Border border,
                               PointMask& regular) {
  regular = hn::And(regular, hn::Lt(hn::Abs(position), AllPoints(kMaxLocatedSide)));
  if constexpr (kSide == 1) return {Fold(hn::Round(position), length, border), AllPoints(0)};
  const PointFloats whole = hn::Floor(position);
  const PointFloats fraction = hn::Sub(position, whole);
  if constexpr (kSide == 4) {
    regular = hn::And(regular, IsBetween(whole, 1, length - 3));
    return {hn::Sub(whole, AllPoints(1)), fraction};
  }
  // Two folded taps are neighbours in either order, or one pixel twice, except at a seam.
  const PointFloats low = Fold(whole, length, border);
  const PointFloats high = Fold(hn::Add(whole, AllPoints(1)), length, border);
  const PointFloats first = hn::Min(hn::Min(low, high), AllPoints(length - 2));
  const PointFloats direction = hn::Sub(high, low);
  regular = hn::And(regular, border == Border::kConstant ? IsBetween(position, 0, length - 1)
                                                         : IsBetween(direction, -1, 1));
  return {first, hn::MulAdd(direction, fraction, hn::Sub(low, first))};
}

// Whether the image has a part in the result.
template <int kSide>
HWY_INLINE PointMask MeetsImage(PointFloats position, float length, Border border) {
  if (border == Border::kTransparent) return IsBetween(position, 0, length - 1);
  if (border != Border::kConstant) return hn::IsFinite(position);
  if constexpr (kSide == 1) return IsBetween(hn::Round(position), 0, length - 1);
  constexpr float kReach = 0.5F * kSide;
  return hn::And(hn::Gt(position, AllPoints(-kReach)),
                 hn::Lt(position, AllPoints(length - 1 + kReach)));
}

HWY_INLINE uint64_t Insert(PointMask mask, int first, PointSet& set) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(kPointFloats, mask, bytes);
  const uint64_t bits = bytes[0] | bytes[1] << 8;
  set.words[first / 64] |= bits << (first % 64);
  return bits;
}

template <int kSide>
bool Locate(const SamplerGeometry& geometry, const Points& points, int count, Windows& windows) {
  const auto width = static_cast<float>(geometry.width);
  const auto height = static_cast<float>(geometry.height);
  const Border border = geometry.border;
  const auto column_stride = hn::Set(kPointInts, static_cast<int32_t>(geometry.column_stride));
  const auto row_stride = hn::Set(kPointInts, static_cast<int32_t>(geometry.row_stride));
  const auto store = [&](int i, auto column, auto row, PointFloats fx, PointFloats fy) HWY_ATTR {
    hn::Store(hn::Add(hn::Mul(column, column_stride), hn::Mul(row, row_stride)), kPointInts,
              windows.offset + i);
    if constexpr (kSide == 1) return;
    hn::Store(fx, kPointFloats, windows.fx + i);
    hn::Store(fy, kPointFloats, windows.fy + i);
  };
  constexpr float kBefore = kSide == 4 ? 1 : 0;
  const PointFloats x_end = AllPoints(width - 1 - 2 * kBefore);
  const PointFloats y_end = AllPoints(height - 1 - 2 * kBefore);

  windows.outside = windows.irregular = {};
  uint64_t exceptions = 0;
  for (int i = 0; i < count; i += kPointLanes) {
    const PointFloats x = hn::Load(kPointFloats, points.x + i);
    const PointFloats y = hn::Load(kPointFloats, points.y + i);
    const PointFloats left = kSide == 4 ? hn::Sub(x, AllPoints(kBefore)) : x;
    const PointFloats top = kSide == 4 ? hn::Sub(y, AllPoints(kBefore)) : y;
    // Most windows lie inside as they are.
    if (HWY_LIKELY(hn::AllTrue(kPointBits, hn::And(IsIndex(left, x_end), IsIndex(top, y_end))))) {
      const auto column = hn::ConvertInRangeTo(kPointInts, kSide == 1 ? hn::Round(left) : left);
      const auto row = hn::ConvertInRangeTo(kPointInts, kSide == 1 ? hn::Round(top) : top);
      store(i, column, row, hn::Sub(left, hn::ConvertTo(kPointFloats, column)),
            hn::Sub(top, hn::ConvertTo(kPointFloats, row)));
      continue;
    }
    const PointMask meets =
        hn::And(MeetsImage<kSide>(x, width, border), MeetsImage<kSide>(y, height, border));
    exceptions |= Insert(hn::Not(meets), i, windows.outside);
    if (hn::AllFalse(kPointFloats, meets)) {
      store(i, hn::Zero(kPointInts), hn::Zero(kPointInts), AllPoints(0), AllPoints(0));
      continue;
    }
    PointMask regular = meets;
    const Place column = PlaceAnywhere<kSide>(x, width, border, regular);
    const Place row = PlaceAnywhere<kSide>(y, height, border, regular);
    exceptions |= Insert(hn::AndNot(regular, meets), i, windows.irregular);
    store(i, hn::ConvertInRangeTo(kPointInts, hn::IfThenElseZero(regular, column.first)),
          hn::ConvertInRangeTo(kPointInts, hn::IfThenElseZero(regular, row.first)),
          hn::IfThenElseZero(regular, column.fraction), hn::IfThenElseZero(regular, row.fraction));
  }
  return exceptions != 0;
}

LocateFunction LocateFor(Interpolation interpolation) {
  if (interpolation == Interpolation::kNearest) return Locate<1>;
  return interpolation == Interpolation::kLinear ? Locate<2> : Locate<4>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(LocateFor);

LocateFunction ChooseLocate(Interpolation interpolation) {
  return TENON_DISPATCH(LocateFor)(interpolation);
}

}  // namespace tenon::simd
#endif

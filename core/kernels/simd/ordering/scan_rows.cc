#include "core/kernels/simd/ordering/scan_rows.h"

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/ordering/scan_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

int64_t FindBeyondLimit(const float* values, int64_t begin, int64_t end, float limit, bool above) {
  const hn::ScalableTag<float> tag;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  // With both sides negated, below is above.
  const auto sign = hn::Set(tag, above ? 0.0F : -0.0F);
  const auto limits = hn::Xor(hn::Set(tag, limit), sign);
  for (; begin + kStep <= end; begin += kStep) {
    const auto within = hn::Le(hn::Xor(hn::LoadU(tag, values + begin), sign), limits);
    if (!hn::AllTrue(tag, within))
      return begin + static_cast<int64_t>(hn::FindKnownFirstTrue(tag, hn::Not(within)));
  }
  while (begin < end && (above ? values[begin] <= limit : values[begin] >= limit)) ++begin;
  return begin;
}

// In f64 and in naive's order, since a last place can decide which boxes stay.
bool OverlapsAnyBox(const Box& box, const BoxList& list, float limit) {
  const hn::ScalableTag<double> tag;
  const hn::Rebind<float, decltype(tag)> narrow;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  const auto zero = hn::Zero(tag);
  for (int64_t first = 0; first < list.count; first += kStep) {
    const auto member = [&](int64_t which) HWY_ATTR {
      return hn::LoadU(tag, list.data + which * list.capacity + first);
    };
    const auto shared_length = [&](int axis) HWY_ATTR {
      const auto low = hn::Set(tag, box.low[axis]);
      const auto high = hn::Set(tag, box.high[axis]);
      const auto length =
          hn::Sub(hn::IfThenElse(hn::Lt(member(axis + 2), high), member(axis + 2), high),
                  hn::IfThenElse(hn::Lt(low, member(axis)), member(axis), low));
      return hn::IfThenZeroElse(hn::Lt(length, zero), length);
    };
    const auto shared = hn::Mul(shared_length(0), shared_length(1));
    if (limit >= 0 && hn::AllFalse(tag, hn::Gt(shared, zero))) continue;
    const auto either = hn::Sub(hn::Add(hn::Set(tag, box.area), member(4)), shared);
    const auto ratio = hn::IfThenElseZero(hn::Gt(shared, zero), hn::Div(shared, either));
    if (!hn::AllFalse(narrow, hn::Gt(hn::DemoteTo(narrow, ratio), hn::Set(narrow, limit))))
      return true;
  }
  return false;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindBeyondLimit);
HWY_EXPORT(OverlapsAnyBox);

int64_t FindBeyond(const float* values, int64_t begin, int64_t end, float limit, bool above) {
  return TENON_DISPATCH(FindBeyondLimit)(values, begin, end, limit, above);
}

bool OverlapsAny(const Box& box, const BoxList& list, float limit) {
  return TENON_DISPATCH(OverlapsAnyBox)(box, list, limit);
}

}  // namespace tenon::simd
#endif

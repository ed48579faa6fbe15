#include "core/kernels/simd/movement/index_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/movement/index_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// An index is out of range if the sign bit is set in it or in last - it, once it counts from the
// start. The arithmetic wraps, since it comes before that is known.
template <typename Index>
bool Resolve(const IndexRun& given, bool adds, int64_t* offsets) {
  constexpr auto kTag = kTagOf<int64_t>;
  constexpr int64_t kStep = kLanesOf<int64_t>;
  const IndexRun run = given;
  int64_t i = 0;
  uint64_t faults = 0;
  if (kStep > 2 && run.step == sizeof(Index) && run.count >= kStep) {
    const auto length = hn::Set(kTag, run.length);
    const auto last = hn::Set(kTag, run.length - 1);
    const auto stride = hn::Set(kTag, run.stride);
    auto signs = hn::Zero(kTag);
    for (; i + kStep <= run.count; i += kStep) {
      auto index = LoadSome<int64_t>(reinterpret_cast<const Index*>(run.first) + i, kStep);
      index = hn::Add(index, hn::And(hn::BroadcastSignBit(index), length));
      signs = hn::Or3(signs, index, hn::Sub(last, index));
      const auto offset = hn::Mul(index, stride);
      hn::StoreU(adds ? hn::Add(offset, hn::LoadU(kTag, offsets + i)) : offset, kTag, offsets + i);
    }
    if (!hn::AllFalse(kTag, hn::Lt(signs, hn::Zero(kTag)))) return false;
  }
  for (; i < run.count; ++i) {
    const int64_t spelled = *reinterpret_cast<const Index*>(run.first + i * run.step);
    const uint64_t index = spelled + ((spelled >> 63) & run.length);
    faults |= index | (run.length - 1 - index);
    offsets[i] = static_cast<int64_t>(index * run.stride + (adds ? offsets[i] : 0));
  }
  return faults >> 63 == 0;
}

IndexResolver FindIndexResolver(DType dtype) {
  return dtype == DType::kI32 ? Resolve<int32_t> : Resolve<int64_t>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindIndexResolver);

IndexResolver BestIndexResolver(DType dtype) { return TENON_DISPATCH(FindIndexResolver)(dtype); }

}  // namespace tenon::simd
#endif

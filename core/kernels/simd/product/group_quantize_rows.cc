#include "core/kernels/simd/product/group_quantize_rows.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/ops/quantized/block_weights.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/group_quantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// `load(i)` gives the vector from element i on.
template <typename Loader>
HWY_INLINE void QuantizeGroup(const Loader& load, int64_t group, std::byte* to) {
  // As integers, among which NaN is the largest.
  Ints largest = hn::Zero(kIntTag);
  for (int64_t i = 0; i < group; i += kLanes)
    largest = hn::Max(largest, hn::BitCast(kIntTag, hn::Abs(load(i))));
  const ActivationScale scale(std::bit_cast<float>(hn::ReduceMax(kIntTag, largest)));
  const hn::Rebind<int8_t, IntTag> bytes;
  auto* codes = reinterpret_cast<int8_t*>(to + sizeof(GroupHeader));
  Ints sums = hn::Zero(kIntTag);
  for (int64_t i = 0; i < group; i += kLanes) {
    const Ints rounded = hn::NearestInt(hn::Mul(load(i), Splat(scale.inverse)));
    sums = hn::Sub(sums, rounded);
    hn::StoreU(hn::DemoteTo(bytes, rounded), bytes, codes + i);
  }
  // It is arbitrary if the scale is NaN.
  const int32_t sum = static_cast<int16_t>(hn::ReduceSum(kIntTag, sums));
  const GroupHeader header = {scale.scale, sum, 8 * sum, 128 * sum};
  std::memcpy(to, &header, sizeof(header));
}

}  // namespace

HWY_FLATTEN void QuantizeEachGroup(const float* row, int64_t depth, int64_t group, std::byte* to) {
  for (; depth >= group; depth -= group, row += group, to += sizeof(GroupHeader) + group)
    QuantizeGroup([=](int64_t i) HWY_ATTR { return Load(row + i); }, group, to);
  if (depth == 0) return;
  QuantizeGroup([=](int64_t i)
                    HWY_ATTR { return i < depth ? LoadSome<float>(row + i, depth - i) : Splat(0); },
                group, to);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(QuantizeEachGroup);

void QuantizeGroups(const float* row, int64_t depth, int64_t group, std::byte* to) {
  TENON_DISPATCH(QuantizeEachGroup)(row, depth, group, to);
}

}  // namespace tenon::simd
#endif

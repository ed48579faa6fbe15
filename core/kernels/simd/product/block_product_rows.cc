#include "core/kernels/simd/product/block_product_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/block_product_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kBits>
void Expand(const uint8_t* codes, int64_t depth, const float* scales, const float* zeros,
            float* to) {
  const hn::Rebind<uint8_t, FloatTag> narrow;
  const Ints mask = hn::Set(kIntTag, (1 << kBits) - 1);
  for (int64_t lane = 0; lane < kPanel; lane += kLanes) {
    const Floats scale = Load(scales + lane);
    const Floats zero = Load(zeros + lane);
    for (int64_t k = 0; k < depth; k += 8 / kBits) {
      Ints bytes = hn::PromoteTo(kIntTag, hn::LoadU(narrow, codes + k * kBits / 8 * kPanel + lane));
      TENON_UNROLL
      for (int i = 0; i < 8 / kBits; ++i, bytes = hn::ShiftRight<kBits>(bytes)) {
        Store(hn::Mul(hn::Sub(hn::ConvertTo(kFloatTag, hn::And(bytes, mask)), zero), scale),
              to + (k + i) * kPanel + lane);
      }
    }
  }
}

}  // namespace

void ExpandRows(const uint8_t* codes, int bits, int64_t depth, const float* scales,
                const float* zeros, float* to) {
  (bits == 4 ? Expand<4> : bits == 8 ? Expand<8> : Expand<2>)(codes, depth, scales, zeros, to);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ExpandRows);

void ExpandCodes(const uint8_t* codes, int bits, int64_t depth, const float* scales,
                 const float* zeros, float* to) {
  TENON_DISPATCH(ExpandRows)(codes, bits, depth, scales, zeros, to);
}

}  // namespace tenon::simd
#endif

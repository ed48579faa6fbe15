// f32 by codes of 8, 4 or 2 bits, with a scale and a zero point for each group of depths.
#include <array>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/block_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/float_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kBits>
struct Blocks {
  static constexpr auto kMiddles = [] {
    std::array<float, Microkernel::kMaxPanelWidth> middles{};
    middles.fill(1 << (kBits - 1));
    return middles;
  }();

  template <int kVectors>
  class Reader {
   public:
    Reader(const std::byte* panel, int64_t panel_bytes, const Groups& groups)
        : panel_bytes_(panel_bytes),
          group_depth_(groups.depth),
          has_zeros_(groups.zeros == DType::kF32) {
      StartGroup(panel);
    }

    HWY_INLINE Floats Get(int step, int vector) const {
      const int64_t panel = vector / kVectors * panel_bytes_;
      const int64_t lane = vector % kVectors * kLanes;
      const auto* bytes = reinterpret_cast<const uint8_t*>(codes_ + panel);
      const auto* scales = reinterpret_cast<const float*>(scales_ + panel) + lane;
      Ints codes = hn::PromoteTo(kIntTag, hn::LoadU(hn::Rebind<uint8_t, FloatTag>(),
                                                    bytes + step * kBits / 8 * kWidth + lane));
      if constexpr (kBits < 8) {
        codes = hn::And(hn::ShiftRightSame(codes, step * kBits % 8),
                        hn::Set(kIntTag, (1 << kBits) - 1));
      }
      const Floats zeros = Load(zeros_ + vector / kVectors * zeros_stride_ + lane);
      return hn::Mul(hn::Sub(hn::ConvertTo(kFloatTag, codes), zeros), Load(scales));
    }

    HWY_INLINE void Advance() {
      codes_ += kBits / 2 * kWidth;
      left_ -= 4;
      if (left_ == 0) StartGroup(codes_);
    }

   private:
    static constexpr int64_t kWidth = kVectors * kLanes;

    HWY_INLINE void StartGroup(const std::byte* group) {
      scales_ = group;
      zeros_ = has_zeros_ ? reinterpret_cast<const float*>(group) + kWidth : kMiddles.data();
      codes_ = group + (has_zeros_ ? 2 : 1) * kWidth * sizeof(float);
      left_ = group_depth_;
    }

    int64_t panel_bytes_;
    int64_t group_depth_;
    bool has_zeros_;
    int64_t zeros_stride_ = has_zeros_ ? panel_bytes_ / int64_t{sizeof(float)} : 0;
    const float* zeros_ = nullptr;
    const std::byte* scales_ = nullptr;
    const std::byte* codes_ = nullptr;
    int64_t left_ = 0;  // Depths of this group.
  };
};

}  // namespace

MicrokernelList ListBlock() {
  static constexpr Microkernel kList[] = {
      WideningMicrokernel<Blocks<8>::Reader>(WeightFormat::kBlocks8),
      WideningMicrokernel<Blocks<4>::Reader>(WeightFormat::kBlocks4),
      WideningMicrokernel<Blocks<2>::Reader>(WeightFormat::kBlocks2)};
  return kList;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListBlock);

MicrokernelList BlockMicrokernels() { return TENON_DISPATCH(ListBlock)(); }

}  // namespace tenon::simd
#endif

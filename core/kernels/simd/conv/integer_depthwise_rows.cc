// Each lane holds one code. On x86 the instructions multiply pairs of 16 bits, and a weight has 0
// in its upper half.
#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/conv/depthwise_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/integer_depthwise_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/conv/depthwise_loop-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename Code, bool kVnni>
struct IntegerMath {
  using Sum = Ints;
  static constexpr int64_t kInputBytes = 1;

  static HWY_INLINE Ints Input(const std::byte* from) {
    return hn::PromoteTo(
        kIntTag, hn::LoadU(hn::Rebind<Code, IntTag>(), reinterpret_cast<const Code*>(from)));
  }
  static HWY_INLINE Ints Padding(const DepthwiseBlock& block) {
    return hn::Set(kIntTag, block.zero);
  }

  static HWY_INLINE void Add(Ints input, Ints weight, Ints& sum) {
#if HWY_ARCH_X86
    if constexpr (kVnni) {
      auto raw = sum.raw;
      asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(input.raw), "v"(weight.raw));
      sum.raw = raw;
    } else {
      const hn::Repartition<int16_t, IntTag> shorts;
      sum = hn::Add(sum, hn::WidenMulPairwiseAdd(kIntTag, hn::BitCast(shorts, input),
                                                 hn::BitCast(shorts, weight)));
      // Or GCC would reorder the additions, and spill the products.
      auto raw = sum.raw;
      asm("" : "+v"(raw));
      sum.raw = raw;
    }
#else
    sum = hn::MulAdd(input, weight, sum);
#endif
  }

  template <int kVectors>
  static HWY_INLINE void Finish(const DepthwiseBlock& block, int64_t pixel, int64_t pixels,
                                int64_t channel, Tile<kTileOutputs, kVectors, Ints>& tile) {
    int32_t* sums = block.sums + pixel * kPanel + channel;
    tile.ForEach([&](Ints& sum, int i, int64_t j) HWY_ATTR {
      if (HWY_LIKELY(i < pixels)) hn::StoreU(sum, kIntTag, sums + i * kPanel + j);
    });
  }

  template <int kTaps, int kStride>
  struct Form {
    static void Run(const DepthwiseBlock& block) {
      ConvolveLines<IntegerMath, kTaps, kStride, kDepthwiseVectors>(block);
    }
  };
};

template <bool kVnni>
DepthwiseFunction FindWith(const Window& window, bool is_signed) {
  return is_signed ? FormFor<IntegerMath<int8_t, kVnni>::template Form>(window)
                   : FormFor<IntegerMath<uint8_t, kVnni>::template Form>(window);
}

}  // namespace

DepthwiseFunction FindIntegers(const Window& window, bool is_signed) {
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
  static const bool has_vnni = HasExtension(Extension::kAvx512Vnni);
  if (has_vnni) return FindWith<true>(window, is_signed);
#endif
  return FindWith<false>(window, is_signed);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindIntegers);

DepthwiseFunction FindIntegerDepthwise(const Window& window, bool is_signed) {
  return TENON_DISPATCH(FindIntegers)(window, is_signed);
}

int32_t IntegerDepthwiseWeight(int weight) { return HWY_ARCH_X86 ? weight & 0xFFFF : weight; }

}  // namespace tenon::simd
#endif

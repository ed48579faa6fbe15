// What the microkernels of codes share. A step takes four depths, and each adds its own `Add`.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_INTEGER_MATH_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_INTEGER_MATH_INL_H_
#undef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_INTEGER_MATH_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_INTEGER_MATH_INL_H_
#endif

#include <cstring>

#include "core/base/os/cpu.h"
#include "core/kernels/simd/product/microkernels/tile_loop-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// These add four products to each lane. As assembly, they need no target of their own, and each sum
// stays in its register.
#if HWY_ARCH_ARM_A64
HWY_INLINE void AddSignedQuads(Ints a, Ints b, Ints& sum) {
  auto raw = sum.raw;
  asm(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b" : "+w"(raw) : "w"(a.raw), "w"(b.raw));
  sum.raw = raw;
}
#elif HWY_TARGET <= HWY_AVX2
inline constexpr const char* kVnniInstructions = HWY_TARGET < HWY_AVX2 ? "avx512_vnni" : "avx_vnni";
inline constexpr Extension kVnniExtension =
    HWY_TARGET < HWY_AVX2 ? Extension::kAvx512Vnni : Extension::kAvxVnni;

HWY_INLINE void AddMixedQuads(Ints u8, Ints i8, Ints& sum) {
  auto raw = sum.raw;
#if HWY_TARGET < HWY_AVX2
  asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(u8.raw), "v"(i8.raw));
#else
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(raw) : "x"(u8.raw), "x"(i8.raw));
#endif
  sum.raw = raw;
}
#endif

struct IntegerMath {
  using Sum = Ints;
  static constexpr int64_t kDepthStep = 4;

  static HWY_INLINE Ints Broadcast(const std::byte* a) {
    int32_t quad = 0;
    std::memcpy(&quad, a, sizeof(quad));
    return hn::Set(kIntTag, quad);
  }

  template <int kRows, int kVectors>
  static HWY_INLINE void Begin(const GemmBlock& /*block*/, int64_t /*row*/,
                               Tile<kRows, kVectors, Ints>& tile) {
    tile.ForEach([](Ints& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kIntTag); });
  }

  template <int kRows, int kVectors>
  static HWY_INLINE void Finish(const GemmBlock& block, int64_t row,
                                Tile<kRows, kVectors, Ints>& tile) {
    RowsOf<int32_t> rows = {block.sums.data + row * block.sums.stride, block.sums.stride};
    Sweep(tile, rows, [](Ints& sum, int32_t* to) HWY_ATTR { hn::StoreU(sum, kIntTag, to); });
  }
};

HWY_INLINE Ints LoadQuads(const std::byte* from) {
  return hn::BitCast(kIntTag, hn::LoadU(hn::Repartition<uint8_t, IntTag>(),
                                        reinterpret_cast<const uint8_t*>(from)));
}

template <int kVectors>
using QuadReader = PlainReader<kVectors, LoadQuads>;

template <typename Math, template <int> typename Reader = QuadReader>
constexpr Microkernel IntegerMicrokernel(const char* instructions, DType activations,
                                         bool saturates = false) {
  return {.instructions = instructions,
          .activations = activations,
          .weights = WeightFormat::kI8,
          .tile_rows = TileRows(kPanelVectors),
          .panel_width = kPanelVectors * kLanes,
          .lanes = kLanes,
          .depth_step = Math::kDepthStep,
          .saturates = saturates,
          .multiply = MultiplyPanel<Math, Reader, kPanelVectors>};
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

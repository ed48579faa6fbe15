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

#include "core/kernels/simd/product/microkernels/tile_loop-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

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

// u8 by i8 with Arm's matrix instruction, which takes eight depths of two rows and two columns.
#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/i8mm_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/integer_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

#if HWY_ARCH_ARM_A64
namespace {

constexpr int64_t kDepthStep = 8;
constexpr int kRowPairs = 3;

// A vector of sums holds two columns of one row, and then those of the next.
template <int kPairs, int kVectors>
HWY_INLINE void MultiplyTile(const GemmBlock& block, int64_t first) {
  const hn::Repartition<uint8_t, IntTag> bytes;
  const hn::Half<decltype(bytes)> half;
  // An odd last row is paired with itself.
  const auto row_at = [&](int i) { return std::min(first + i, block.rows - 1); };
  Tile<kPairs, 2 * kVectors, Ints> tile;
  IntegerMath::Begin(block, first, tile);
  const std::byte* b = block.b;
  for (int64_t k = 0; k < block.depth; k += kDepthStep) {
    const auto codes_of = [&](int i) HWY_ATTR {
      return hn::LoadU(half, reinterpret_cast<const uint8_t*>(block.a.At(row_at(i), k).data));
    };
    hn::Vec<decltype(bytes)> codes[kPairs];
    TENON_UNROLL
    for (int i = 0; i < kPairs; ++i)
      codes[i] = hn::Combine(bytes, codes_of(2 * i + 1), codes_of(2 * i));
    TENON_UNROLL
    for (int j = 0; j < 2 * kVectors; ++j, b += sizeof(Ints)) {
      const Ints weights = LoadQuads(b);
      TENON_UNROLL
      for (int i = 0; i < kPairs; ++i) {
        auto raw = tile.sums[i][j].raw;
        asm(".arch armv8.2-a+i8mm\n usmmla %0.4s, %1.16b, %2.16b"
            : "+w"(raw)
            : "w"(codes[i].raw), "w"(weights.raw));
        tile.sums[i][j].raw = raw;
      }
    }
  }
  TENON_UNROLL
  for (int i = 0; i < kPairs; ++i) {
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      const Ints left = tile.sums[i][2 * j];
      const Ints right = tile.sums[i][2 * j + 1];
      hn::StoreU(hn::ConcatLowerLower(kIntTag, right, left), kIntTag,
                 block.sums.At(row_at(2 * i), j * kLanes).data);
      hn::StoreU(hn::ConcatUpperUpper(kIntTag, right, left), kIntTag,
                 block.sums.At(row_at(2 * i + 1), j * kLanes).data);
    }
  }
}

void Multiply(const GemmBlock& block) {
  WithVectorCount<kPanelVectors>(block.columns, [&]<int kVectors>() HWY_ATTR {
    int64_t row = 0;
    for (; block.rows - row >= 2 * kRowPairs - 1; row += 2 * kRowPairs)
      MultiplyTile<kRowPairs, kVectors>(block, row);
    for (; row < block.rows; row += 2) MultiplyTile<1, kVectors>(block, row);
  });
}

}  // namespace

MicrokernelList ListI8mm() {
  static constexpr Microkernel kList[] = {{.instructions = "neon_i8mm",
                                           .activations = DType::kU8,
                                           .weights = WeightFormat::kI8,
                                           .tile_rows = 2 * kRowPairs,
                                           .panel_width = kPanelVectors * kLanes,
                                           .lanes = kLanes,
                                           .depth_step = kDepthStep,
                                           .multiply = Multiply}};
  if (!HasExtension(Extension::kI8mm)) return {};
  return kList;
}
#else
MicrokernelList ListI8mm() { return {}; }
#endif

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListI8mm);

MicrokernelList I8mmMicrokernels() { return TENON_DISPATCH(ListI8mm)(); }

}  // namespace tenon::simd
#endif

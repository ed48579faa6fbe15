// int8 by codes of 4 or 8 bits, both with a scale for each group of depths. A group's sum is exact.
#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/group_quantize_rows.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/quad_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "core/kernels/simd/common/store_tile-inl.h"
#include "core/kernels/simd/product/microkernels/integer_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr int kQuadVectors = 2;
// Each sum takes two registers: for the integers of a group, and for the floats of all.
constexpr int kQuadRows = kSumRegisters / kQuadVectors / 2;
// One row uses each weight as it comes from memory.
constexpr int64_t kPrefetchDistance = 8 << 10;

constexpr hn::Repartition<uint8_t, IntTag> kCodeTag;
constexpr hn::Repartition<int8_t, IntTag> kSignedTag;

// A Math adds two quads of unsigned codes times two of activations. With kCentres, it takes 128 off
// each code of 8 bits.
struct PortableMath {
  static constexpr bool kCentres = false;

  template <int kBits>
  static HWY_INLINE void Add(const Ints (&codes)[2], const Ints (&a)[2], Ints& sum) {
    const hn::Repartition<int16_t, IntTag> shorts;
    const auto add_nibbles = [&](Ints first, Ints second, int16_t factor) HWY_ATTR {
      const auto pairs = [&](Ints nibbles, Ints activations) HWY_ATTR {
        return hn::SatWidenMulPairwiseAdd(shorts, hn::BitCast(kCodeTag, nibbles),
                                          hn::BitCast(kSignedTag, activations));
      };
      const auto both = hn::Add(pairs(first, a[0]), pairs(second, a[1]));
      sum = hn::Add(sum, hn::WidenMulPairwiseAdd(kIntTag, both, hn::Set(shorts, factor)));
    };
    if constexpr (kBits == 4) {
      add_nibbles(codes[0], codes[1], 1);
    } else {
      // Whole bytes would saturate.
      add_nibbles(LowNibbles(codes[0]), LowNibbles(codes[1]), 1);
      add_nibbles(HighNibbles(codes[0]), HighNibbles(codes[1]), 16);
    }
  }

  static HWY_INLINE Ints LowNibbles(Ints bytes) {
    return hn::And(bytes, hn::Set(kIntTag, 0x0F0F0F0F));
  }
  static HWY_INLINE Ints HighNibbles(Ints bytes) { return LowNibbles(hn::ShiftRight<4>(bytes)); }
};

#if HWY_ARCH_ARM_A64
struct NativeMath {
  static constexpr bool kCentres = true;
  static constexpr const char* kInstructions = "neon_dotprod";
  static constexpr Extension kExtension = Extension::kDotProduct;

  template <int kBits>
  static HWY_INLINE void Add(const Ints (&codes)[2], const Ints (&a)[2], Ints& sum) {
    const Ints flip = hn::BitCast(kIntTag, hn::Set(kCodeTag, kBits == 8 ? 0x80 : 0));
    AddSignedQuads(hn::Xor(codes[0], flip), a[0], sum);
    AddSignedQuads(hn::Xor(codes[1], flip), a[1], sum);
  }
};
#elif HWY_TARGET <= HWY_AVX2
struct NativeMath {
  static constexpr bool kCentres = false;
  static constexpr const char* kInstructions = kVnniInstructions;
  static constexpr Extension kExtension = kVnniExtension;

  template <int kBits>
  static HWY_INLINE void Add(const Ints (&codes)[2], const Ints (&a)[2], Ints& sum) {
    AddMixedQuads(codes[0], a[0], sum);
    AddMixedQuads(codes[1], a[1], sum);
  }
};
#endif

HWY_INLINE Floats LoadScales(DType dtype, const std::byte* row, int64_t column) {
  if (dtype == DType::kBF16) return LoadBf16(kFloatTag, row + 2 * column);
  if (dtype == DType::kF16) return LoadF16(kFloatTag, row + 2 * column);
  return Load(reinterpret_cast<const float*>(row) + column);
}

template <typename Math, int kBits, int kRows, int kVectors>
struct GroupPass {
  static constexpr int64_t kWidth = kVectors * kLanes;

  HWY_INLINE const GroupHeader& Header(int row) const {
    return *reinterpret_cast<const GroupHeader*>(a.Row(row));
  }

  // Starts each sum at what the zero point takes off. `zeros` is null for the middle code.
  HWY_INLINE void Begin(const std::byte* zeros) {
    constexpr bool kCentres = Math::kCentres && kBits == 8;
    if (zeros == nullptr) {
      sums.ForEach([&](Ints& sum, int row, int64_t /*j*/) HWY_ATTR {
        sum = hn::Set(kIntTag, kCentres     ? 0
                               : kBits == 8 ? Header(row).for_8_bits
                                            : Header(row).for_4_bits);
      });
      return;
    }
    sums.ForEach([&](Ints& sum, int row, int64_t j) HWY_ATTR {
      const auto bytes =
          hn::LoadU(hn::Rebind<uint8_t, IntTag>(), reinterpret_cast<const uint8_t*>(zeros) + j);
      const Ints zero =
          hn::Sub(hn::PromoteTo(kIntTag, bytes), hn::Set(kIntTag, kCentres ? 128 : 0));
      sum = hn::Mul(zero, hn::Set(kIntTag, Header(row).negated_sum));
    });
  }

  // The eight depths from `k` on, among the next sixteen.
  HWY_INLINE void AddEight(int k) {
    const std::byte* rows = b + k * kBits / 8 * kWidth;
    Ints codes[kVectors][2];
    TENON_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      const Ints first = LoadQuads(rows + 4 * vector * kLanes);
      codes[vector][0] = kBits == 8 ? first : PortableMath::LowNibbles(first);
      codes[vector][1] = kBits == 8 ? LoadQuads(rows + 4 * (kWidth + vector * kLanes))
                                    : PortableMath::HighNibbles(first);
    }
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) {
      const Ints activations[2] = {IntegerMath::Broadcast(a.Row(row) + k),
                                   IntegerMath::Broadcast(a.Row(row) + k + 4)};
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector)
        Math::template Add<kBits>(codes[vector], activations, sums.sums[row][vector]);
    }
  }

  HWY_INLINE void AddGroup(int64_t depth) {
    constexpr int64_t kBytes = 2 * kBits * kWidth;
    do {
      TENON_UNROLL
      for (int64_t line = 0; line < kBytes; line += 64) PrefetchToL2(b + kPrefetchDistance + line);
      AddEight(0);
      AddEight(8);
      a.Advance(16);
      b += kBytes;
    } while ((depth -= 16) != 0);
  }

  RowCursor<std::byte, kRows> a;
  const std::byte* b;
  Tile<kRows, kVectors, Ints> sums;
};

template <typename Math, int kBits, int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void MultiplyGroups(const GemmBlock& block, int64_t row) {
  constexpr int64_t kWidth = kVectors * kLanes;
  const Groups groups = block.groups;
  const int64_t header_bytes = groups.HeaderBytes() * kWidth;
  const int64_t back = -groups.depth - int64_t{sizeof(GroupHeader)};
  GroupPass<Math, kBits, kRows, kVectors> pass = {{block.a.At(row, 0).data, block.a.stride},
                                                  block.b};
  Tile<kRows, kVectors> totals;
  totals.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
  for (int64_t left = block.depth; left > 0; left -= groups.depth) {
    const std::byte* header = pass.b;
    PrefetchToL2(header + kPrefetchDistance);
    if (header_bytes > 64) PrefetchToL2(header + kPrefetchDistance + 64);
    pass.b += header_bytes;
    pass.Begin(groups.zeros == DType::kU8 ? pass.b - kWidth : nullptr);
    pass.a.Advance(sizeof(GroupHeader));
    pass.AddGroup(groups.depth);
    Floats scales[kVectors];
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i) scales[i] = LoadScales(groups.scales, header, i * kLanes);
    totals.ForEach([&](Floats& total, int i, int64_t j) HWY_ATTR {
      const Floats scale = Splat(*reinterpret_cast<const float*>(pass.a.Row(i) + back));
      AddProduct(hn::ConvertTo(kFloatTag, pass.sums.sums[i][j / kLanes]),
                 hn::Mul(scale, scales[j / kLanes]), total);
    });
  }
  StoreTile(
      totals,
      {block.start.At(row, 0), block.residual.At(row, 0), block.c.At(row, 0), block.min, block.max},
      kRows, block.columns);
}

template <typename Math, int kBits>
void MultiplyQuads(const GemmBlock& block) {
  WithVectorCount<kQuadVectors>(block.columns, [&]<int kVectors>() HWY_ATTR {
    ForEachTileHeight<kQuadRows>(block.rows, [&]<int kRows>(int64_t row, int64_t tiles) HWY_ATTR {
      for (; tiles > 0; --tiles, row += kRows)
        MultiplyGroups<Math, kBits, kRows, kVectors>(block, row);
    });
  });
}

template <typename Math, int kBits>
constexpr Microkernel QuadMicrokernel(const char* instructions) {
  return {.instructions = instructions,
          .activations = DType::kI8,
          .weights = kBits == 8 ? WeightFormat::kQuads8 : WeightFormat::kQuads4,
          .tile_rows = kQuadRows,
          .panel_width = kQuadVectors * kLanes,
          .lanes = kLanes,
          .multiply = MultiplyQuads<Math, kBits>};
}

}  // namespace

MicrokernelList ListQuad() {
#if HWY_ARCH_ARM_A64 || HWY_TARGET <= HWY_AVX2
  static constexpr Microkernel kNative[] = {
      QuadMicrokernel<NativeMath, 4>(NativeMath::kInstructions),
      QuadMicrokernel<NativeMath, 8>(NativeMath::kInstructions)};
  if (HasExtension(NativeMath::kExtension)) return kNative;
#endif
  static constexpr Microkernel kPortable[] = {QuadMicrokernel<PortableMath, 4>(kInstructionSet),
                                              QuadMicrokernel<PortableMath, 8>(kInstructionSet)};
  return kPortable;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListQuad);

MicrokernelList QuadMicrokernels() { return TENON_DISPATCH(ListQuad)(); }

}  // namespace tenon::simd
#endif

// u8 by i8 on CPUs with no dot product of bytes. Pairs of products are summed in 16 bits, with
// saturation, so large weights come in extra rows.
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/saturating_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/integer_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// The sums leave no register for the weights, which are therefore passed by address.
HWY_INLINE const std::byte* AddressOf(const std::byte* weights) { return weights; }

template <int kVectors>
using AddressReader = PlainReader<kVectors, AddressOf>;

struct SaturatingMath : IntegerMath {
  static HWY_INLINE void Add(Ints codes, const std::byte* weights, Ints& sum) {
    const hn::Repartition<int16_t, IntTag> shorts;
    const auto ones = hn::Set(shorts, 1);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    Ints pairs;
    auto raw = sum.raw;
    asm("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
        : "+v"(raw), "=&v"(pairs.raw)
        : "v"(codes.raw), "m"(*reinterpret_cast<const std::byte(*)[sizeof(Ints)]>(weights)),
          "v"(ones.raw));
    sum.raw = raw;
#else
    const auto pairs = hn::SatWidenMulPairwiseAdd(
        shorts, hn::BitCast(hn::Repartition<uint8_t, IntTag>(), codes),
        hn::BitCast(hn::Repartition<int8_t, IntTag>(), LoadQuads(weights)));
    sum = hn::Add(sum, hn::WidenMulPairwiseAdd(kIntTag, pairs, ones));
#endif
  }

  template <int kRows, int kVectors>
  static HWY_INLINE void Finish(const GemmBlock& block, int64_t row,
                                Tile<kRows, kVectors, Ints>& tile) {
    const std::byte* first = block.a.data + row * block.a.stride;
    const std::byte* weights = block.extra.rows;
    int64_t stride = block.a.stride;
    for (const int64_t depth : block.extra.depths) {
      const std::byte* codes = first + depth;
      Forget(codes);
      Forget(stride);
      AddStep<SaturatingMath>(RowCursor<std::byte, kRows>(codes, stride),
                              AddressReader<kVectors>(weights, 0, {}), 0, tile);
      weights += kVectors * sizeof(Ints);
    }
    IntegerMath::Finish(block, row, tile);
  }
};

}  // namespace

MicrokernelList ListSaturating() {
  static constexpr Microkernel kList[] = {IntegerMicrokernel<SaturatingMath, AddressReader>(
      kInstructionSet, DType::kU8, /*saturates=*/true)};
  return kList;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListSaturating);

MicrokernelList SaturatingMicrokernels() { return TENON_DISPATCH(ListSaturating)(); }

}  // namespace tenon::simd
#endif

// bf16 by bf16, summed in f32. Without AVX-512's instruction for it, two FMAs stand in, so that any
// CPU can show what the precision costs.
#include <cstring>

#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/bf16_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/float_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// A lane holds two neighbouring depths, the first in its low half.
HWY_INLINE Ints LoadPairs(const std::byte* from) {
  return hn::LoadU(kIntTag, reinterpret_cast<const int32_t*>(from));
}

template <int kVectors>
using PairReader = PlainReader<kVectors, LoadPairs>;

struct PairMath : FloatMath {
  static constexpr int64_t kDepthStep = 2;

  static HWY_INLINE Ints Broadcast(const std::byte* a) {
    int32_t pair = 0;
    std::memcpy(&pair, a, sizeof(pair));
    return hn::Set(kIntTag, pair);
  }
};

struct EmulatedMath : PairMath {
  static HWY_INLINE Floats First(Ints pairs) {
    return hn::BitCast(kFloatTag, hn::ShiftLeft<16>(pairs));
  }
  static HWY_INLINE Floats Second(Ints pairs) {
    return hn::BitCast(kFloatTag, hn::And(pairs, hn::Set(kIntTag, -0x10000)));
  }
  // In the instruction's order.
  static HWY_INLINE void Add(Ints a, Ints weights, Floats& sum) {
    AddProduct(Second(a), Second(weights), sum);
    AddProduct(First(a), First(weights), sum);
  }

  // To the nearest, with ties to even. A NaN's payload must not carry into its exponent.
  static HWY_INLINE Ints Rounded(Floats values) {
    const Ints bits = hn::BitCast(kIntTag, values);
    const Ints odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(kIntTag, 1));
    return hn::IfThenElse(hn::RebindMask(kIntTag, hn::IsNaN(values)), hn::Set(kIntTag, 0x7FC00000),
                          hn::Add(hn::Add(bits, hn::Set(kIntTag, 0x7FFF)), odd));
  }
  static HWY_INLINE Ints Round(Floats low, Floats high) {
    const hn::Repartition<uint16_t, FloatTag> halves;
    return hn::BitCast(kIntTag, hn::ConcatOdd(halves, hn::BitCast(halves, Rounded(high)),
                                              hn::BitCast(halves, Rounded(low))));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
struct NativeMath : PairMath {
  static HWY_INLINE void Add(Ints a, Ints weights, Floats& sum) {
    auto raw = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(weights.raw));
    sum.raw = raw;
  }
  // Not the instruction that takes both at once, which Bochs gets wrong and so cannot check.
  static HWY_INLINE Ints Round(Floats low, Floats high) {
    const auto round = [](Floats values) HWY_ATTR {
      auto halves = hn::Zero(hn::Half<IntTag>());
      asm("vcvtneps2bf16 %1, %0" : "=v"(halves.raw) : "v"(values.raw));
      return halves;
    };
    return hn::Combine(kIntTag, round(high), round(low));
  }
};
#endif

template <typename Math>
void RoundRows(ConstRows from, RowsOf<std::byte> to, int64_t rows, int64_t depth) {
  for (int64_t row = 0; row < rows; ++row) {
    const float* values = from.At(row, 0).data;
    auto* pairs = reinterpret_cast<int32_t*>(to.At(row, 0).data);
    for (int64_t k = 0; k < depth; k += 2 * kLanes) {
      const int64_t second = std::min(k + kLanes, depth);
      hn::StoreU(Math::Round(LoadSome<float>(values + k, depth - k),
                             LoadSome<float>(values + second, depth - second)),
                 kIntTag, pairs + k / 2);
    }
  }
}

// The stand-in is for checking and not for speed, so it is built in few shapes.
template <typename Math, int kVectors>
constexpr Microkernel PairMicrokernel(const char* instructions) {
  return {.instructions = instructions,
          .activations = DType::kBF16,
          .weights = WeightFormat::kBf16Pairs,
          .tile_rows = TileRows(kVectors),
          .panel_width = kVectors * kLanes,
          .lanes = kLanes,
          .depth_step = 2,
          .multiply = MultiplyPanel<Math, PairReader, kVectors>,
          .round = RoundRows<Math>};
}

}  // namespace

MicrokernelList ListBf16() {
  static constexpr Microkernel kList[] = {
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
      PairMicrokernel<NativeMath, kPanelVectors>("avx512_bf16"),
#endif
      PairMicrokernel<EmulatedMath, 2>(kInstructionSet)};
  return MicrokernelList(kList).last(HasBf16Products() ? 2 : 1);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListBf16);

MicrokernelList Bf16Microkernels() { return TENON_DISPATCH(ListBf16)(); }

}  // namespace tenon::simd
#endif

#include "core/kernels/simd/image/blend_rows.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/image/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/blend_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;
constexpr int64_t kLanes = hn::MaxLanes(D());
constexpr int64_t kBlock = 4 * kLanes;  // What fills a vector of bytes.

template <typename T>
HWY_INLINE V LoadFloats(const T* from) {
  const D d;
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(d, from);
  } else if constexpr (std::is_same_v<T, hwy::float16_t>) {
    return LoadF16(d, from);
  } else {
    const hn::RebindToSigned<D> di;
    return hn::ConvertTo(d, hn::PromoteTo(di, hn::LoadU(hn::Rebind<T, D>(), from)));
  }
}

// A little over a half is added, so that a tie which f32 just missed still rounds as one.
template <typename T>
HWY_INLINE auto Codes(V value) {
  const D d;
  const V half = hn::Set(d, sizeof(T) == 1 ? 0.5F + 0x1p-13F : 0.5F + 0x1p-7F);
  value = hn::Add(value, std::is_signed_v<T> ? hn::CopySignToAbs(half, value) : half);
  // Narrowing saturates. On x86 so does a conversion that overflows downwards.
  if (!HWY_ARCH_X86) value = hn::Max(value, hn::Set(d, -0x1p30F));
  return hn::ConvertInRangeTo(hn::RebindToSigned<D>(), hn::Min(value, hn::Set(d, 0x1p30F)));
}

template <typename T>
HWY_INLINE void StorePair(V a, V b, T* to) {
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(a, D(), to);
    hn::StoreU(b, D(), to + kLanes);
  } else if constexpr (std::is_same_v<T, hwy::float16_t>) {
    StoreF16(a, to);
    StoreF16(b, to + kLanes);
  } else {
    const hn::Repartition<T, D> narrow;
    hn::StoreU(hn::OrderedDemote2To(narrow, Codes<T>(a), Codes<T>(b)), narrow, to);
  }
}

template <typename T>
HWY_INLINE void StoreBlock(V a, V b, V c, V e, T* to) {
  if constexpr (sizeof(T) == 1) {
    const hn::Repartition<int16_t, D> words;
    const hn::Repartition<T, D> bytes;
    if constexpr (HWY_ARCH_X86 && kLanes > 4) {
      // Narrowing works within each block, and one permutation at the end serves all three.
      static constexpr int32_t kOrder[2][16] = {
          {0, 4, 1, 5, 2, 6, 3, 7}, {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}};
      const hn::RebindToSigned<D> quads;
      const auto mixed =
          hn::ReorderDemote2To(bytes, hn::ReorderDemote2To(words, Codes<T>(a), Codes<T>(b)),
                               hn::ReorderDemote2To(words, Codes<T>(c), Codes<T>(e)));
      const auto ordered = hn::TableLookupLanes(hn::BitCast(quads, mixed),
                                                hn::SetTableIndices(quads, kOrder[kLanes / 16]));
      hn::StoreU(hn::BitCast(bytes, ordered), bytes, to);
    } else {
      const auto low = hn::OrderedDemote2To(words, Codes<T>(a), Codes<T>(b));
      const auto high = hn::OrderedDemote2To(words, Codes<T>(c), Codes<T>(e));
      hn::StoreU(hn::OrderedDemote2To(bytes, low, high), bytes, to);
    }
  } else {
    StorePair(a, b, to);
    StorePair(c, e, to + 2 * kLanes);
  }
}

// `row(tap)` gives that tap's kBlock elements.
template <typename Row, typename Out>
HWY_INLINE void BlendBlock(const Row& row, const float* weights, int64_t taps, Out* out) {
  const auto* from = row(0);
  V weight = hn::Set(D(), weights[0]);
  V a = hn::Mul(weight, LoadFloats(from));
  V b = hn::Mul(weight, LoadFloats(from + kLanes));
  V c = hn::Mul(weight, LoadFloats(from + 2 * kLanes));
  V e = hn::Mul(weight, LoadFloats(from + 3 * kLanes));
#pragma GCC unroll 2
  for (int64_t tap = 1; tap < taps; ++tap) {
    from = row(tap);
    weight = hn::Set(D(), weights[tap]);
    a = hn::MulAdd(weight, LoadFloats(from), a);
    b = hn::MulAdd(weight, LoadFloats(from + kLanes), b);
    c = hn::MulAdd(weight, LoadFloats(from + 2 * kLanes), c);
    e = hn::MulAdd(weight, LoadFloats(from + 3 * kLanes), e);
  }
  StoreBlock(a, b, c, e, out);
}

HWY_INLINE void PrefetchAfter(const float* block) {
  constexpr uintptr_t kAhead = 2048;
#pragma GCC unroll 4
  for (uintptr_t line = 0; line < kBlock * sizeof(float); line += 64)
    Prefetch(reinterpret_cast<uintptr_t>(block) + kAhead + line);
}

// The last block overlaps the one before it. With kTaps, rows and weights stay in registers.
template <int kTaps, typename In, typename Out>
HWY_INLINE void BlendBlocks(const void* const* rows, const float* weights, int64_t taps,
                            int64_t count, Out* out) {
  const void* own_rows[kTaps + 1];
  float own_weights[kTaps + 1];
  if constexpr (kTaps != 0) {
    for (int tap = 0; tap < kTaps; ++tap) {
      own_rows[tap] = rows[tap];
      own_weights[tap] = weights[tap];
    }
    rows = own_rows;
    weights = own_weights;
    taps = kTaps;
  }
  for (int64_t next = 0; next < count; next += kBlock) {
    const int64_t i = std::min(next, count - kBlock);
    if constexpr (kTaps > 1 && sizeof(In) == 4 && sizeof(Out) == 4) {
      // A short filter of floats waits for memory, and of its rows only the last is new.
      PrefetchAfter(static_cast<const float*>(rows[kTaps - 1]) + i);
      PrefetchAfter(out + i);
    }
    BlendBlock([&](int64_t tap) { return static_cast<const In*>(rows[tap]) + i; }, weights, taps,
               out + i);
  }
}

template <typename In, typename Out>
void Blend(const void* const* rows, const float* weights, int64_t taps, int64_t count, void* out) {
  constexpr bool kCommon = sizeof(In) != 2 && sizeof(Out) != 2 && !std::is_same_v<In, int8_t> &&
                           !std::is_same_v<Out, int8_t>;
  auto* to = static_cast<Out*>(out);
  if (count < kBlock) {
    In row[kBlock] = {};
    Out result[kBlock];
    const auto padded = [&](int64_t tap) {
      std::memcpy(row, rows[tap], count * sizeof(In));
      return &row[0];
    };
    BlendBlock(padded, weights, taps, &result[0]);
    std::memcpy(out, result, count * sizeof(Out));
    return;
  }
  if constexpr (kCommon) {
    if (taps == 1) return BlendBlocks<1, In>(rows, weights, taps, count, to);
    if (taps == 2) return BlendBlocks<2, In>(rows, weights, taps, count, to);
    if (taps == 3) return BlendBlocks<3, In>(rows, weights, taps, count, to);
  }
  BlendBlocks<0, In>(rows, weights, taps, count, to);
}

template <typename T>
BlendRows Direction(bool to_floats) {
  return to_floats ? Blend<T, float> : Blend<float, T>;
}

BlendRows ChooseBlend(DType dtype, bool to_floats) {
  if (dtype == DType::kU8) return Direction<uint8_t>(to_floats);
  if (dtype == DType::kI8) return Direction<int8_t>(to_floats);
  if (dtype == DType::kU16) return Direction<uint16_t>(to_floats);
  if (dtype == DType::kF16) return Direction<hwy::float16_t>(to_floats);
  return Blend<float, float>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseBlend);

BlendRows BlendToFloats(DType rows) { return TENON_DISPATCH(ChooseBlend)(rows, true); }
BlendRows BlendFromFloats(DType out) { return TENON_DISPATCH(ChooseBlend)(out, false); }

}  // namespace tenon::simd
#endif

#include "core/kernels/simd/product/integer_rows.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/integer_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr hn::Repartition<uint8_t, FloatTag> kCodeTag;
constexpr hn::Repartition<int8_t, FloatTag> kWeightTag;
constexpr hn::Repartition<int16_t, FloatTag> kShortTag;
constexpr int64_t kRowBytes = 4 * kPanel;
constexpr bool kHasVnni = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

void Copy(RowsOf<const uint8_t> codes, bool is_signed, RowsOf<uint8_t> to, int64_t rows,
          int64_t columns) {
  const hn::CappedTag<uint8_t, 32> tag;
  const auto flip = hn::Set(tag, is_signed ? 0x80 : 0);
  for (; rows > 0; --rows, codes.data += codes.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += hn::MaxLanes(tag))
      hn::StoreU(hn::Xor(hn::LoadU(tag, codes.data + i), flip), tag, to.data + i);
  }
}

using Weights = hn::Vec<decltype(kWeightTag)>;
using Shorts = hn::Vec<decltype(kShortTag)>;

// Adds one quad of codes times a row of weights, of which `left` is the first half. With twelve
// sums there is no register for the second, and no slack that would let a compiler find this form.
HWY_INLINE void AddQuad(const uint8_t* codes, Weights left, const int8_t* weights,
                        [[maybe_unused]] Shorts ones, Ints& left_sum, Ints& right_sum) {
  const int8_t* right = weights + kRowBytes / 2;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  int32_t quad = 0;
  std::memcpy(&quad, codes, sizeof(quad));
  // As in AddProduct, this keeps each sum in its register.
  asm("vpdpbusd %3, %2, %0; vpdpbusd %4, %2, %1"
      : "+&v"(left_sum.raw), "+v"(right_sum.raw)
      : "v"(hn::Set(kIntTag, quad).raw), "v"(left.raw), "v"(hn::LoadU(kWeightTag, right).raw));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  Ints first;
  Ints second;
  asm("vpbroadcastd %4, %3; vpmaddubsw %5, %3, %2; vpmaddubsw %6, %3, %3;"
      "vpmaddwd %7, %2, %2; vpmaddwd %7, %3, %3; vpaddd %2, %0, %0; vpaddd %3, %1, %1"
      : "+v"(left_sum.raw), "+v"(right_sum.raw), "=&v"(first.raw), "=&v"(second.raw)
      : "m"(*reinterpret_cast<const uint8_t (*)[4]>(codes)), "v"(left.raw),
        "m"(*reinterpret_cast<const int8_t (*)[kRowBytes / 2]>(right)), "v"(ones.raw));
#else
  int32_t quad = 0;
  std::memcpy(&quad, codes, sizeof(quad));
  const auto times = [&](Weights half) HWY_ATTR {
    const Shorts pairs =
        hn::SatWidenMulPairwiseAdd(kShortTag, hn::BitCast(kCodeTag, hn::Set(kIntTag, quad)), half);
    return hn::WidenMulPairwiseAdd(kIntTag, pairs, ones);
  };
  left_sum = hn::Add(left_sum, times(left));
  right_sum = hn::Add(right_sum, times(hn::LoadU(kWeightTag, right)));
#endif
}

template <int kRows>
HWY_INLINE void AddRow(const RowCursor<uint8_t>& codes, const int8_t* weights, Shorts ones,
                       Ints (&sums)[kRows][2]) {
  const Weights left = hn::LoadU(kWeightTag, weights);
  TENON_UNROLL
  for (int i = 0; i < kRows; ++i)
    AddQuad(codes.Row(i), left, weights, ones, sums[i][0], sums[i][1]);
}

template <int kRows>
HWY_NOINLINE const int8_t* MultiplyTiles(const IntegerPanel& panel, int64_t first, int64_t tiles,
                                         const int8_t* next, int64_t step) {
  const Shorts ones = hn::Set(kShortTag, 1);
  int32_t* to = panel.sums + first * kPanel;
  for (int64_t row = first; row < first + tiles * kRows; row += kRows, to += kRows * kPanel) {
    Ints sums[kRows][2];
    TENON_UNROLL
    for (int i = 0; i < 2 * kRows; ++i) sums[i / 2][i % 2] = hn::Zero(kIntTag);
    RowCursor<uint8_t> codes(panel.a.data + row * panel.a.stride, panel.a.stride);
    const int8_t* weights = panel.weights;
    for (const uint8_t move : panel.moves) {
      PrefetchToL2(next += step);
      if (kPanelLines == 2 && kRows < kTileRows) PrefetchToL2(next + step / 2);
      AddRow(codes, weights, ones, sums);
      codes.Advance(move);
      Forget(weights += kRowBytes);
    }
    if (panel.adds) {
      TENON_UNROLL
      for (int i = 0; i < 2 * kRows; ++i)
        sums[i / 2][i % 2] = hn::Add(sums[i / 2][i % 2], hn::LoadU(kIntTag, to + i * kLanes));
    }
    TENON_UNROLL
    for (int i = 0; i < 2 * kRows; ++i) hn::StoreU(sums[i / 2][i % 2], kIntTag, to + i * kLanes);
  }
  return next;
}

void Multiply(const IntegerPanel& panel) {
  const int64_t tiles = (panel.rows + kTileRows - 1) / kTileRows;
  const int8_t* next = panel.weights + std::ssize(panel.moves) * kRowBytes;
  ForEachTileHeight(panel.rows, [&]<int kRows>(int64_t first, int64_t count) HWY_ATTR {
    next = MultiplyTiles<kRows>(panel, first, count, next, (kRowBytes + tiles - 1) / tiles);
  });
}

// `sum_of(row)` gives a vector of sums, as floats unless the result is i32.
template <typename Result, typename SumOf>
HWY_INLINE void StoreRows(const SumOf& sum_of, int64_t rows, int64_t column, int64_t count,
                          ConstRows row_scales, const Requantization& how, RowsOf<std::byte> to) {
  const Floats sum_bias = Load(how.sum_bias + column);
  const Floats scale = Load(how.scale + column);
  const Floats real_bias = Load(how.real_bias + column);
  const float zero = how.zero;
  for (int64_t row = 0; row < rows;
       ++row, to.data += to.stride, row_scales.data += row_scales.stride) {
    Result* result = reinterpret_cast<Result*>(to.data) + column;
    if constexpr (std::is_same_v<Result, int32_t>) {
      hn::StoreN(sum_of(row), kIntTag, result, std::min(count, kLanes));
    } else {
      const Floats sum = hn::Add(sum_of(row), sum_bias);
      const Floats factor = hn::Mul(scale, Splat(*row_scales.data));
      if constexpr (std::is_same_v<Result, float>) {
        StoreUpTo(hn::MulAdd(sum, factor, real_bias), result, count);
      } else {
        StoreCodes(hn::Mul(sum, factor), zero, result, count);
      }
    }
  }
}

template <typename Result>
void StoreAs(const int32_t* sums, int64_t rows, int64_t columns, const int32_t* column_sums,
             const int32_t* column_zeros, const RowTerms& row_terms, const Requantization& how,
             RowsOf<std::byte> to) {
  const auto [scales, zeros, row_sums] = row_terms;
  const auto converted = [](Ints sum) HWY_ATTR {
    if constexpr (std::is_same_v<Result, int32_t>) {
      return sum;
    } else {
      return hn::ConvertTo(kFloatTag, sum);
    }
  };
  for (int64_t column = 0; column < columns; column += kLanes) {
    const Ints column_sum = hn::LoadU(kIntTag, column_sums + column);
    const Ints column_zero = hn::LoadU(kIntTag, column_zeros + column);
    const auto raw = [=](int64_t row)
                         HWY_ATTR { return hn::LoadU(kIntTag, sums + row * kPanel + column); };
    if (zeros.stride == 0 && row_sums == nullptr) {
      const Ints excess = hn::Mul(column_sum, hn::Set(kIntTag, *zeros.data));
      StoreRows<Result>([&](int64_t row) HWY_ATTR { return converted(hn::Sub(raw(row), excess)); },
                        rows, column, columns - column, scales, how, to);
      continue;
    }
    const auto corrected = [&, zeros = zeros, row_sums = row_sums](int64_t row) HWY_ATTR {
      const Ints excess =
          hn::Add(hn::Mul(column_sum, hn::Set(kIntTag, zeros.data[row * zeros.stride])),
                  hn::Mul(column_zero, hn::Set(kIntTag, row_sums != nullptr ? row_sums[row] : 0)));
      return converted(hn::Sub(raw(row), excess));
    };
    StoreRows<Result>(corrected, rows, column, columns - column, scales, how, to);
  }
}

void StoreSums(const int32_t* sums, int64_t rows, int64_t columns, const int32_t* column_sums,
               const int32_t* column_zeros, const RowTerms& row_terms, const Requantization& how,
               RowsOf<std::byte> to) {
  auto* store = how.dtype == DType::kU8 ? StoreAs<uint8_t> : StoreAs<int8_t>;
  if (how.dtype == DType::kI32) store = StoreAs<int32_t>;
  if (how.dtype == DType::kF32) store = StoreAs<float>;
  store(sums, rows, columns, column_sums, column_zeros, row_terms, how, to);
}

void ToFloats(RowsOf<const uint8_t> codes, int64_t pixels, bool is_signed, int zero, float* to) {
  const auto convert = [&](const auto* from) HWY_ATTR {
    const Floats offset = Splat(static_cast<float>(zero));
    for (; pixels > 0; --pixels, from += codes.stride, to += kPanel) {
      Store(hn::Sub(LoadCodes(from, kLanes), offset), to);
      Store(hn::Sub(LoadCodes(from + kLanes, kLanes), offset), to + kLanes);
    }
  };
  is_signed ? convert(reinterpret_cast<const int8_t*>(codes.data)) : convert(codes.data);
}

void StoreFloats(const float* sums, int64_t rows, int64_t columns, float scale,
                 const Requantization& how, RowsOf<std::byte> to) {
  for (int64_t column = 0; column < columns; column += kLanes) {
    const auto sum_of = [=](int64_t row) HWY_ATTR { return Load(sums + row * kPanel + column); };
    how.dtype == DType::kU8
        ? StoreRows<uint8_t>(sum_of, rows, column, columns - column, {&scale}, how, to)
        : StoreRows<int8_t>(sum_of, rows, column, columns - column, {&scale}, how, to);
  }
}

}  // namespace

const IntegerRows* FindIntegerRows() {
  static constexpr IntegerRows kFunctions = {!kHasVnni, Copy,     Multiply,
                                             StoreSums, ToFloats, StoreFloats};
  return &kFunctions;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindIntegerRows);

const IntegerRows& BestIntegerRows() { return *TENON_DISPATCH(FindIntegerRows)(); }

}  // namespace tenon::simd
#endif

#include "core/kernels/simd/product/requantize_rows.h"

#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/requantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Ints LoadInts(const int32_t* from) { return hn::LoadU(kIntTag, from); }

// One vector of each row, with any terms.
template <typename Result>
void StoreAnyColumn(const RawSums& raw, const Requantization& how, int64_t column,
                    RowsOf<std::byte> to) {
  const auto [scales, zeros, row_sums] = raw.row_terms;
  const int64_t count = raw.columns - column;
  const Ints column_sum = LoadInts(raw.column_sums + column);
  for (int64_t row = 0; row < raw.rows; ++row, to.data += to.stride) {
    Ints excess = hn::Mul(column_sum, hn::Set(kIntTag, zeros.data[row * zeros.stride]));
    if (row_sums != nullptr) {
      excess = hn::Add(
          excess, hn::Mul(LoadInts(raw.column_zeros + column), hn::Set(kIntTag, row_sums[row])));
    }
    const Ints exact = hn::Sub(LoadInts(raw.sums.At(row, column).data), excess);
    Result* result = reinterpret_cast<Result*>(to.data) + column;
    if constexpr (std::is_same_v<Result, int32_t>) {
      hn::StoreN(exact, kIntTag, result, std::min(count, kLanes));
    } else {
      const Floats sum = hn::Add(hn::ConvertTo(kFloatTag, exact), Load(how.sum_bias + column));
      const Floats factor =
          hn::Mul(Load(how.scale + column), Splat(scales.data[row * scales.stride]));
      if constexpr (std::is_same_v<Result, float>) {
        StoreSome(hn::MulAdd(sum, factor, Load(how.real_bias + column)), result, count);
      } else {
        StoreCodes(hn::Mul(sum, factor), how.zero, result, count);
      }
    }
  }
}

// The same results for some whole vectors, where all rows have the same terms. Returns false,
// having done nothing, if a scale is not finite.
template <typename Result, int kVectors>
HWY_INLINE bool StoreAlike(const RawSums& raw, const Requantization& how, int64_t column,
                           RowsOf<std::byte> to) {
  Ints excess[kVectors];
  Floats sum_bias[kVectors];
  Floats factor[kVectors];
  TENON_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    const int64_t first = column + i * kLanes;
    excess[i] =
        hn::Mul(LoadInts(raw.column_sums + first), hn::Set(kIntTag, *raw.row_terms.zeros.data));
    sum_bias[i] = Load(how.sum_bias + first);
    factor[i] = hn::Mul(Load(how.scale + first), Splat(*raw.row_terms.scales.data));
    if (!hn::AllTrue(kFloatTag, hn::IsFinite(factor[i]))) return false;
  }
  const float zero = how.zero;
  const float* real_bias = how.real_bias + column;
  RowsOf<const int32_t> sums = raw.sums.At(0, column);
  for (int64_t left = raw.rows; left > 0; --left, sums.data += sums.stride, to.data += to.stride) {
    Result* result = reinterpret_cast<Result*>(to.data) + column;
    [[maybe_unused]] Ints codes[kVectors];
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      const Ints exact = hn::Sub(LoadInts(sums.data + i * kLanes), excess[i]);
      const Floats sum = hn::Add(hn::ConvertTo(kFloatTag, exact), sum_bias[i]);
      if constexpr (std::is_same_v<Result, int32_t>) {
        hn::StoreU(exact, kIntTag, result + i * kLanes);
      } else if constexpr (std::is_same_v<Result, float>) {
        Store(hn::MulAdd(sum, factor[i], Load(real_bias + i * kLanes)), result + i * kLanes);
      } else {
        codes[i] = RoundNumbers(hn::Mul(sum, factor[i]), Splat(zero));
      }
    }
    if constexpr (sizeof(Result) == 1) StoreSaturated(codes, result);
  }
  return true;
}

template <typename Result>
void StoreAs(const RawSums& raw, const Requantization& how, RowsOf<std::byte> to) {
  int64_t column = 0;
  const auto store_by = [&]<int kVectors>() HWY_ATTR {
    while (column + kVectors * kLanes <= raw.columns &&
           StoreAlike<Result, kVectors>(raw, how, column, to))
      column += kVectors * kLanes;
  };
  const auto& [scales, zeros, row_sums] = raw.row_terms;
  if (scales.stride == 0 && zeros.stride == 0 && row_sums == nullptr) {
    store_by.template operator()<4>();
    store_by.template operator()<2>();
    store_by.template operator()<1>();
  }
  for (; column < raw.columns; column += kLanes) StoreAnyColumn<Result>(raw, how, column, to);
}

}  // namespace

void RequantizeRows(const RawSums& sums, const Requantization& how, RowsOf<std::byte> to) {
  auto* store = how.dtype == DType::kU8 ? StoreAs<uint8_t> : StoreAs<int8_t>;
  if (how.dtype == DType::kI32) store = StoreAs<int32_t>;
  if (how.dtype == DType::kF32) store = StoreAs<float>;
  store(sums, how, to);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(RequantizeRows);

void Requantize(const RawSums& sums, const Requantization& how, RowsOf<std::byte> to) {
  TENON_DISPATCH(RequantizeRows)(sums, how, to);
}

}  // namespace tenon::simd
#endif

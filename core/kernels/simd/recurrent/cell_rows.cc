#include "core/kernels/simd/recurrent/cell_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/recurrent/cell_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

void Multiply(const float* a, const float* b, float* result, int64_t count) {
  ForEachVector<float>(count, [&](int64_t i, int64_t left) HWY_ATTR {
    StoreSome(hn::Mul(LoadSome<float>(a + i, left), LoadSome<float>(b + i, left)), result + i,
              left);
  });
}

void MultiplyAdd(const float* a, const float* b, const float* c, float* result, int64_t count) {
  ForEachVector<float>(count, [&](int64_t i, int64_t left) HWY_ATTR {
    StoreSome(hn::MulAdd(LoadSome<float>(a + i, left), LoadSome<float>(b + i, left),
                         LoadSome<float>(c + i, left)),
              result + i, left);
  });
}

void Blend(const float* gate, const float* closed, const float* open, float* result,
           int64_t count) {
  ForEachVector<float>(count, [&](int64_t i, int64_t left) HWY_ATTR {
    const Floats share = LoadSome<float>(gate + i, left);
    const Floats rest = hn::Mul(hn::Sub(Splat(1), share), LoadSome<float>(closed + i, left));
    StoreSome(hn::MulAdd(share, LoadSome<float>(open + i, left), rest), result + i, left);
  });
}

}  // namespace

const CellRows& GetCellRows() {
  static constexpr CellRows kRows = {Multiply, MultiplyAdd, Blend};
  return kRows;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(GetCellRows);

const CellRows& BestCellRows() { return TENON_DISPATCH(GetCellRows)(); }

}  // namespace tenon::simd
#endif

#include "core/kernels/simd/product/recurrent_rows.h"

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/recurrent_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats Gate(const float* sums, int64_t count) { return Sigmoid(LoadUpTo(sums, count)); }

}  // namespace

void StepLstmRow(const float* gates, int64_t size, float* hidden, float* cell) {
  for (int64_t i = 0; i < size; i += kLanes) {
    const int64_t count = size - i;
    const Floats news =
        hn::Mul(Gate(gates + i, count), HyperbolicTangent(LoadUpTo(gates + 3 * size + i, count)));
    const Floats state =
        hn::MulAdd(Gate(gates + 2 * size + i, count), LoadUpTo(cell + i, count), news);
    StoreUpTo(state, cell + i, count);
    StoreUpTo(hn::Mul(Gate(gates + size + i, count), HyperbolicTangent(state)), hidden + i, count);
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(StepLstmRow);

void StepLstm(const float* gates, int64_t size, float* hidden, float* cell) {
  TENON_DISPATCH(StepLstmRow)(gates, size, hidden, cell);
}

}  // namespace tenon::simd
#endif

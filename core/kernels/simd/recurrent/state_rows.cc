#include "core/kernels/simd/recurrent/state_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/recurrent/state_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// The columns of a state never mix. `left` may be short only for one vector.
template <int kVectors>
HWY_INLINE void UpdateColumns(const StateUpdate& update, const float* factors, int64_t column,
                              int64_t left) {
  const auto each = [](const auto& visit) HWY_ATTR {
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) visit(j, j * kLanes);
  };
  const Rows state = {update.state + column, update.value_size};
  Floats sums[kVectors];
  Floats values[kVectors];
  each([&](int j, int64_t at) HWY_ATTR {
    sums[j] = Splat(0);
    values[j] = LoadSome<float>(update.value + column + at, left);
  });
  if (update.beta != nullptr) {
    for (int64_t i = 0; i < update.key_size; ++i) {
      const Floats key = Splat(update.key[i] * factors[i]);
      each([&](int j, int64_t at) HWY_ATTR {
        sums[j] = hn::MulAdd(key, LoadSome<float>(state.At(i, at).data, left), sums[j]);
      });
    }
    each([&](int j, int64_t /*at*/)
             HWY_ATTR { values[j] = hn::Mul(Splat(*update.beta), hn::Sub(values[j], sums[j])); });
  }
  for (int64_t query = 0; query < update.query_count; ++query) {
    each([&](int j, int64_t /*at*/) HWY_ATTR { sums[j] = Splat(0); });
    for (int64_t i = 0; i < update.key_size; ++i) {
      const Floats weight = Splat(*update.queries.At(query, i).data);
      const Floats key = Splat(update.key[i]);
      const Floats factor = Splat(factors[i]);
      each([&](int j, int64_t at) HWY_ATTR {
        Floats row = LoadSome<float>(state.At(i, at).data, left);
        if (query == 0) {
          row = hn::MulAdd(key, values[j], hn::Mul(row, factor));
          StoreSome(row, state.At(i, at).data, left);
        }
        sums[j] = hn::MulAdd(weight, row, sums[j]);
      });
    }
    each([&](int j, int64_t at) HWY_ATTR {
      StoreSome(hn::Mul(sums[j], Splat(update.scale)), update.results.At(query, column + at).data,
                left);
    });
  }
}

}  // namespace

void UpdateStateRows(const StateUpdate& given, float* scratch) {
  const StateUpdate update = given;  // A copy, which no store can alias.
  ForEachVector<float>(update.key_size, [&](int64_t i, int64_t left) HWY_ATTR {
    Floats decay = Splat(0);
    if (update.decay != nullptr)
      decay =
          update.decay_stride == 0 ? Splat(*update.decay) : LoadSome<float>(update.decay + i, left);
    StoreSome(Exponential(decay), scratch + i, left);
  });
  int64_t column = 0;
  for (; column + 4 * kLanes <= update.value_size; column += 4 * kLanes)
    UpdateColumns<4>(update, scratch, column, kLanes);
  for (; column < update.value_size; column += kLanes)
    UpdateColumns<1>(update, scratch, column, update.value_size - column);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(UpdateStateRows);

void UpdateState(const StateUpdate& update, float* scratch) {
  TENON_DISPATCH(UpdateStateRows)(update, scratch);
}

}  // namespace tenon::simd
#endif

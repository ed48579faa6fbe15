// The Reduce operators, ArgMax, ArgMin and the global pools.
#include "core/ops/tensor/reduce.h"

#include <any>
#include <cmath>
#include <limits>

#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/kernels/simd/reduce/statistics.h"
#include "core/ops/nn/pool.h"

namespace tenon::simd {
namespace {

using enum ReduceKind;

ReduceParams ReductionOf(const Problem& problem) {
  const auto* pool = std::any_cast<PoolParams>(&problem.resolved);
  if (pool == nullptr) return problem.params<ReduceParams>();
  const ReduceKind norm = pool->p == 1 ? kL1 : kL2;
  return {
      .kind = pool->kind == PoolKind::kLp ? norm : (pool->kind == PoolKind::kMax ? kMax : kMean),
      .axes = AllAxes(problem.inputs[0].rank()).slice(2),
      .length = pool->window.input.product()};
}

bool Applies(const Problem& problem) {
  const auto* pool = std::any_cast<PoolParams>(&problem.resolved);
  if (pool != nullptr && pool->kind == PoolKind::kLp && pool->p > 2) return false;
  const DType dtype = problem.inputs[0].dtype;
  return !kHalfFloats.contains(dtype) && dtype != DType::kU64;
}

DType LanesFor(DType dtype, const ReduceParams& params) {
  const ReduceKind kind = params.kind;
  if (kFloats.contains(dtype)) return dtype;
  // The results for an empty fiber are infinities and NaN, which then convert as by Cast.
  if (kind == kL2 || kind == kLogSum || kind == kLogSumExp || params.length == 0)
    return DType::kF64;
  const bool fits = SizeOf(dtype) < 4 || dtype == DType::kI32;
  return fits && kind != kProd && kind != kL1 && kind != kSumSquare ? DType::kI32 : DType::kI64;
}

template <typename T>
double* LogSumExp(FiberBlock& block) {
  const auto* peaks = static_cast<const T*>(block.Fold(BestReduceRows().For(block.lanes()).max));
  double* results = LogSumsOfExponentials(block, peaks);
  for (int64_t i = 0; i < block.count(); ++i)
    results[i] = std::isfinite(peaks[i]) ? peaks[i] + results[i] : peaks[i];
  return results;
}

class ReduceKernel : public FiberKernel {
 public:
  using FiberKernel::FiberKernel;

 private:
  FiberSpec Describe(const Problem& problem) override {
    params_ = ReductionOf(problem);
    dtype_ = problem.inputs[0].dtype;
    // Whether a product of f64 overflows on the way depends on its order.
    const bool serial = params_.kind == kProd && dtype_ == DType::kF64;
    return {.operands = {problem.inputs[0], params_.Kept(problem.outputs[0])},
            .axes = params_.axes,
            .lanes = LanesFor(dtype_, params_),
            .across = serial,
            .in_order = serial};
  }

  void Compute(FiberBlock& block) const override {
    const Folders& folders = BestReduceRows().For(block.lanes());
    switch (params_.kind) {
      case kMin:
        return StoreExtremes(block, block.Fold(folders.min));
      case kMax:
        return StoreExtremes(block, block.Fold(folders.max));
      case kArgMin:
      case kArgMax:
        return block.Store(
            kY, PositionsOfExtremes(block, params_.kind == kArgMax, params_.select_last_index));
      case kSum:
        return StoreSums(block, block.Fold(folders.sum));
      case kProd:
        return StoreSums(block, block.Fold(folders.product));
      case kL1:
        return StoreSums(block, block.Fold(folders.magnitudes));
      case kSumSquare:
        return StoreSums(block, block.Fold(folders.squares));
      case kL2:
        return block.Store(kY, EuclideanNormsOf(block));
      case kMean: {
        if (kFloats.contains(block.lanes())) return block.Store(kY, MeansOf(block));
        auto* sums = static_cast<int64_t*>(block.Fold(folders.sum));
        for (int64_t i = 0; i < block.count(); ++i) sums[i] /= block.length();
        return block.Store(kY, sums);
      }
      case kLogSum: {
        auto* sums = static_cast<double*>(block.Fold(folders.sum));
        for (int64_t i = 0; i < block.count(); ++i) sums[i] = std::log(sums[i]);
        return block.Store(kY, sums);
      }
      case kLogSumExp:
        return block.Store(
            kY, block.lanes() == DType::kF32 ? LogSumExp<float>(block) : LogSumExp<double>(block));
    }
  }

  static void StoreSums(const FiberBlock& block, const void* sums) {
    if (kFloats.contains(block.lanes())) return block.Store(kY, static_cast<const double*>(sums));
    block.Store(kY, static_cast<const int64_t*>(sums));
  }

  void StoreExtremes(const FiberBlock& block, void* extremes) const {
    // Cast would make true of -inf, the largest of nothing.
    if (dtype_ == DType::kBool && block.length() == 0 && params_.kind == kMax)
      BestReduceRows().f64.sum.start(extremes, PitchOf(block.count()));
    if (block.lanes() == DType::kF32) return block.Store(kY, static_cast<float*>(extremes));
    if (block.lanes() == DType::kI32) return block.Store(kY, static_cast<int32_t*>(extremes));
    StoreSums(block, extremes);
  }

  ReduceParams params_;
  DType dtype_ = DType::kUndefined;
};

}  // namespace

constexpr Algorithm kReduce = {
    .name = "simd.reduce",
    .operators = {"ArgMax", "ArgMin", "GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool",
                  "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax",
                  "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"},
    .attributes = kReproducible,
    .applies = Applies,
    .create = Create<ReduceKernel>,
};

}  // namespace tenon::simd

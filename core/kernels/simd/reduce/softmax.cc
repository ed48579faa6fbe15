// Softmax, LogSoftmax and Hardmax.
#include "core/ops/nn/softmax.h"

#include <algorithm>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/normalize_rows.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/kernels/simd/reduce/statistics.h"

namespace tenon::simd {
namespace {

// The peak may miss a NaN, but that still reaches the sum of the exponentials.
template <typename T, bool kLog>
void Softmax(FiberBlock& block) {
  const Folders& folders = BestReduceRows().For(block.lanes());
  const auto* peaks = static_cast<const T*>(block.Fold(folders.peak));
  const double* totals = nullptr;
  if (kLog) {
    totals = LogSumsOfExponentials(block, peaks);
  } else {
    const auto exponentials = BestNormalizeRows(block.lanes()).exponentials;
    totals = static_cast<const double*>(block.Fold(folders.sum, nullptr, [&](TileOperands& tile) {
      const FiberTile y = tile.Draft();
      exponentials(tile.Read(kX), peaks, y);
      return y;
    }));
  }
  T* affine = block.NewLists<T>(kAffineLists);
  const int64_t pitch = PitchOf(block.count());
  for (int64_t i = 0; i < block.count(); ++i) {
    affine[kPrescale * pitch + i] = 1;
    affine[kShift * pitch + i] = kLog ? -peaks[i] : 0;
    affine[kFactor * pitch + i] = kLog ? 1 : 1 / static_cast<T>(totals[i]);
    affine[kRest * pitch + i] = kLog ? static_cast<T>(-totals[i]) : 0;
  }
  MapAffinely(block, kLog ? kX : kY, affine);
}

template <typename T>
void Hardmax(FiberBlock& block) {
  const int64_t* positions = PositionsOfExtremes(block, /*largest=*/true, /*last=*/false);
  block.ForEachTile([&](TileOperands& tile) {
    const FiberTile y = tile.Output();
    for (int64_t row = 0; row < y.rows; ++row) std::fill_n(y.Row<T>(row), y.columns, 0);
    for (int64_t fiber = 0; fiber < y.fibers(); ++fiber) {
      if (positions[fiber] < y.position || positions[fiber] >= y.position + y.positions()) continue;
      const int64_t within = positions[fiber] - y.position;
      y.Row<T>(y.along ? fiber : within)[y.along ? within : fiber] = 1;
    }
  });
}

using Passes = void (*)(FiberBlock& block);

template <typename T>
Passes PassesFor(const Problem& problem) {
  if (problem.op->name() == "Hardmax") return Hardmax<T>;
  return problem.params<SoftmaxParams>().log ? Softmax<T, true> : Softmax<T, false>;
}

class SoftmaxKernel : public FiberKernel {
 public:
  using FiberKernel::FiberKernel;

 private:
  FiberSpec Describe(const Problem& problem) override {
    const View& x = problem.inputs[0];
    passes_ = x.dtype == DType::kF32 ? PassesFor<float>(problem) : PassesFor<double>(problem);
    return {.operands = {x, problem.outputs[0]},
            .axes = {problem.params<SoftmaxParams>().axis},
            .lanes = x.dtype,
            .writes_tiles = true};
  }

  void Compute(FiberBlock& block) const override { passes_(block); }

  Passes passes_ = nullptr;
};

}  // namespace

constexpr Algorithm kSoftmax = {
    .name = "simd.softmax",
    .operators = {"Softmax", "LogSoftmax", "Hardmax"},
    .attributes = kReproducible,
    .applies = IsF32OrF64,
    .create = Create<SoftmaxKernel>,
};

}  // namespace tenon::simd

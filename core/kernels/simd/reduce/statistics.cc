#include "core/kernels/simd/reduce/statistics.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/scaled_sum.h"
#include "core/kernels/simd/reduce/normalize_rows.h"
#include "core/kernels/simd/reduce/order_rows.h"
#include "core/kernels/simd/reduce/reduce_rows.h"

namespace tenon::simd {
namespace {

const Folders& FoldersOf(const FiberBlock& block) { return BestReduceRows().For(block.lanes()); }

}  // namespace

int64_t* PositionsOfExtremes(FiberBlock& block, bool largest, bool last) {
  const void* extremes = block.Fold(largest ? FoldersOf(block).max : FoldersOf(block).min);
  const OrderRows& rows = BestOrderRows(block.lanes());
  Folder finder = last ? BestReduceRows().i64.max : BestReduceRows().i64.min;
  finder.fold = last ? rows.find_last : rows.find_first;
  return static_cast<int64_t*>(block.Fold(finder, extremes));
}

double* MeansOf(FiberBlock& block) {
  auto* means = static_cast<double*>(block.Fold(FoldersOf(block).sum));
  const auto length = static_cast<double>(block.length());
  for (int64_t i = 0; i < block.count(); ++i) means[i] /= length;
  for (int64_t i = 0; block.lanes() == DType::kF64 && i < block.count(); ++i) {
    if (std::isfinite(means[i])) continue;
    ScaledSum sum;
    block.ForEachValueOf(i, [&](double value) { sum.Add(value); });
    means[i] = sum.Mean(length);
  }
  return means;
}

double* EuclideanNormsOf(FiberBlock& block) {
  auto* norms = static_cast<double*>(block.Fold(FoldersOf(block).squares));
  for (int64_t i = 0; i < block.count(); ++i) {
    const double squares = norms[i];
    norms[i] = std::sqrt(squares);
    if (block.lanes() == DType::kF32 || !(std::isinf(squares) || squares < 0x1p-900)) continue;
    // The squares left f64's range. Scaling by a power of two rounds nothing.
    const double scale = squares > 1 ? 0x1p-600 : 0x1p600;
    double scaled = 0;
    block.ForEachValueOf(i, [&](double value) { scaled += (value * scale) * (value * scale); });
    norms[i] = std::sqrt(scaled) / scale;
  }
  return norms;
}

// Sums in f64 have places to spare for f32, so its deviations may be from any one of its values.
// That saves the pass which finds the mean.
Moments MomentsOf(FiberBlock& block) {
  const bool one_pass = block.lanes() == DType::kF32 && block.length() != 0;
  double* means = one_pass ? block.NewLists<double>() : MeansOf(block);
  for (int64_t i = 0; one_pass && i < block.count(); ++i) {
    const double first = block.FirstOf(i);
    means[i] = std::isfinite(first) ? first : 0;
  }
  auto* sums = static_cast<double*>(block.Fold(FoldersOf(block).deviations, means));
  double* variances = sums + PitchOf(block.count());
  const double share = 1 / static_cast<double>(block.length());
  for (int64_t i = 0; i < block.count(); ++i) {
    variances[i] *= share;
    if (!one_pass) continue;
    const double offset = sums[i] * share;
    means[i] += offset;
    variances[i] = std::max(variances[i] - offset * offset, 0.0);
  }
  return {means, variances};
}

// The peak's own term stays out of the sum, where it would swallow the others.
double* LogSumsOfExponentials(FiberBlock& block, const void* peaks) {
  const auto exponentials = BestNormalizeRows(block.lanes()).exponentials;
  auto* sums = static_cast<double*>(
      block.Fold(FoldersOf(block).beside_ones, nullptr, [&](TileOperands& tile) {
        exponentials(tile.Read(kX), peaks, tile.Spare());
        return tile.Spare();
      }));
  const double* ones = sums + PitchOf(block.count());
  for (int64_t i = 0; i < block.count(); ++i) {
    const double rest = sums[i] + (ones[i] - 1);
    sums[i] = rest < 0x1p-6 ? std::log1p(rest) : std::log(1 + rest);  // log is the faster.
  }
  return sums;
}

void MapAffinely(FiberBlock& block, FiberOperand source, const void* affine,
                 const TileProgram* activation) {
  const auto normalize = BestNormalizeRows(block.lanes()).normalize;
  block.ForEachTile([&](TileOperands& tile) {
    const FiberTile values = tile.Read(source);
    const FiberTile y = tile.Output();
    normalize(values, affine, tile.Read(kScale), tile.Read(kBias), y);
    if (activation != nullptr)
      activation->Run({y.Row<float>(0), y.stride}, 0, 0, y.rows, y.columns);
  });
}

}  // namespace tenon::simd

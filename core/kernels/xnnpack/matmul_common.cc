#include "core/kernels/xnnpack/matmul_common.h"

#include <numeric>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/kernels/xnnpack/clamp.h"

namespace tenon::xnnpack {

Layout DenseMatrices(const Layout& layout, bool transposed) {
  Dims order = layout.shape;
  std::iota(order.begin(), order.end(), 0);
  if (transposed) std::swap(order[order.size() - 2], order.back());
  return Layout::InOrder(layout.dtype, layout.shape, order);
}

void ArrangeRows(Problem& problem) {
  View& a = problem.inputs[0];
  a.strides = DenseMatrices(a, problem.params<MatMulParams>().transpose_a).strides;
  problem.outputs[0] = DenseMatrices(problem.outputs[0], false);
}

void FinishProduct(const MatMulParams& params, float alpha, const View& c, const View& y,
                   const Threads& threads) {
  const bool adds = c.present() && params.beta != 0;
  if (alpha == 1 && !adds && params.activation.IsIdentity()) return;
  const Layout addend = adds ? params.MatrixC(c) : Layout();
  Dims rows = params.batch;
  rows.append(Dims{params.m, 1});
  const int64_t grain = CeilDiv<int64_t>(4096, params.n);
  threads.ParallelRanges(rows.product(), grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    Dims index = IndexAt(rows, begin);
    for (int64_t row = begin; row < end; ++row, NextIndex(rows, index)) {
      float* sums = y.as<float>() + row * params.n;
      const float* added = adds ? c.as<float>() + addend.OffsetOf(index) : nullptr;
      for (int64_t column = 0; column < params.n; ++column) {
        float value = alpha * sums[column];
        if (added != nullptr) value += params.beta * added[column * addend.strides.back()];
        sums[column] = static_cast<float>(Clamped(params.activation, value));
      }
    }
  });
}

}  // namespace tenon::xnnpack

// What the two matrix-product algorithms share.
#ifndef TENON_CORE_KERNELS_XNNPACK_MATMUL_COMMON_H_
#define TENON_CORE_KERNELS_XNNPACK_MATMUL_COMMON_H_

#include "core/kernels/algorithm.h"
#include "core/ops/nn/matmul.h"

namespace tenon::xnnpack {

// Without gaps, and with the last two axes swapped if `transposed`.
Layout DenseMatrices(const Layout& layout, bool transposed);

// An `arrange` that makes A, after any transposition, and Y row-major.
void ArrangeRows(Problem& problem);

// Y = activation(alpha * Y + beta * C) on a dense Y. C may be absent.
void FinishProduct(const MatMulParams& params, float alpha, const View& c, const View& y,
                   const Threads& threads);

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_MATMUL_COMMON_H_

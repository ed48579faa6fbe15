// MatMul, Gemm and the private FusedMatMul, which all resolve to
//
//   Y = activation(alpha * A x B + beta * C + residual), with the last two optional.
//
// Det and GroupedMatMul are here too, and have no parameters.
#ifndef TENON_CORE_OPS_NN_MATMUL_H_
#define TENON_CORE_OPS_NN_MATMUL_H_

#include <cstdint>
#include <span>

#include "core/ops/nn/activation.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

struct MatMulParams {
  // An operand's layout seen as (batch..., rows, columns), with transposes applied, a vector's
  // missing axis added, and stride 0 wherever it broadcasts.
  Layout MatrixA(const Layout& a) const;  // (batch..., m, k)
  Layout MatrixB(const Layout& b) const;  // (batch..., k, n)
  Layout MatrixC(const Layout& c) const;  // (batch..., m, n)
  Layout MatrixY(const Layout& y) const;  // (batch..., m, n)
  // Y's shape, before a residual broadcasts it.
  Dims ProductShape() const;

  Dims batch;  // For Gemm and FusedMatMul it is A's.
  int64_t m = 0;
  int64_t k = 0;
  int64_t n = 0;
  bool transpose_a = false;
  bool transpose_b = false;
  // An operand of rank 1 has no axis in Y.
  bool a_is_vector = false;
  bool b_is_vector = false;
  float alpha = 1;
  float beta = 1;  // At 0, C adds nothing, whatever it holds.
  Activation activation;
};

// Sets the parameters and the output for the product of input 0 and the input at `right`.
absl::Status ResolveMatMul(Problem& problem, size_t right);

std::span<const OpDef> MatMulOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_MATMUL_H_

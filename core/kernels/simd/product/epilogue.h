// What follows a convolution or matrix product: the residual, and then the activation.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/microkernel.h"
#include "core/ops/nn/activation.h"

namespace tenon::simd {

// Where a product's rows go. A row is a pixel's channels, or a row of the matrix.
struct Destination {
  Destination At(int64_t row, int64_t column) const {
    return {rows.At(row, column), residual.At(row, column), activation};
  }
  // Of a product whose sums come here, and start from `start`.
  GemmBlock Operands(ConstRows a, int64_t row_count, ConstRows start) const {
    return {.rows = row_count,
            .a = a.AsBytes(),
            .start = start,
            .residual = residual,
            .c = rows,
            .min = activation.min,
            .max = activation.max};
  }
  // The part of the activation that the loops which store the sums leave undone: all but a clamp.
  void Finish(int64_t row_count, int64_t columns) const;

  Rows rows;
  ConstRows residual;  // May be null.
  Activation activation;
};

// A kernel that writes its result as rows. A residual in the result's shape is added on the way
// out; one that broadcasts takes a second pass.
class ProductKernel : public Kernel {
 public:
  absl::StatusOr<size_t> Prepare(const Problem& problem) final;
  absl::Status Run(const KernelArgs& args) final;

 protected:
  struct Plan {
    Layout product;  // Compact.
    int64_t columns = 0;
    Activation activation;
    size_t workspace_bytes = 0;
  };

  virtual Plan PrepareProduct(const Problem& problem) = 0;
  virtual void RunProduct(const KernelArgs& args, const Destination& destination) = 0;

 private:
  Plan plan_;
  bool broadcasts_ = false;
};

// For a ProductKernel's `arrange`: output 0 and the residual take the product's layout, if they
// have its shape.
void ArrangeResult(Problem& problem, const Layout& product);
// That for a convolution, with the input and the result channels-last.
void ArrangeConv(Problem& problem);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_

// What follows a convolution or matrix product: the residual, and then the activation.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_

#include <optional>

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/elementwise/tile_program.h"
#include "core/kernels/simd/product/microkernel.h"
#include "core/ops/nn/activation.h"

namespace tenon::simd {

// An Activation as tiles take it. The program's operands are indexed by the place in the product.
struct TileActivation {
  float min = -Activation::kInfinity;
  float max = Activation::kInfinity;
  const TileProgram* program = nullptr;
  int64_t row = 0;
  int64_t column = 0;
};

// For an activation that has no operands. `program` is set up to hold it.
TileActivation PrepareActivation(const Activation& activation, TileProgram& program);

// Where a product's rows go. A row is a pixel's channels, or a row of the matrix.
struct Destination {
  Destination At(int64_t row, int64_t column) const {
    return {rows.At(row, column),
            residual.At(row, column),
            {activation.min, activation.max, activation.program, activation.row + row,
             activation.column + column}};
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
  // The part of the activation that the loops which store the sums leave undone: its program.
  void Finish(int64_t row_count, int64_t columns) const {
    if (activation.program == nullptr) return;
    activation.program->Run(rows, activation.row, activation.column, row_count, columns);
  }

  Rows rows;
  ConstRows residual;  // May be null.
  TileActivation activation;
};

// A kernel that writes its result as rows. The epilogue is applied to each tile on its way out,
// unless an operand broadcasts in a way that tiles cannot follow. Then it is a second pass.
class ProductKernel : public Kernel {
 public:
  absl::StatusOr<ByteCount> Prepare(const Problem& problem) final;
  absl::Status Run(const KernelArgs& args) final;

 protected:
  struct Plan {
    Layout product;  // Compact.
    int64_t columns = 0;
    Activation activation;
    ByteCount workspace_bytes = 0;
  };

  virtual Plan PrepareProduct(const Problem& problem) = 0;
  virtual void RunProduct(const KernelArgs& args, const Destination& destination) = 0;

 private:
  absl::StatusOr<ByteCount> PrepareSecondPass(const Problem& problem);

  Plan plan_;
  int64_t pitch_ = 0;  // Of the output's rows.
  bool second_pass_ = false;
  TileProgram program_;
  Engine engine_;  // For the second pass.
};

// The step between a tensor's rows of `columns` elements, if it is like `compact` but for even gaps
// after those, as a part of a Concat is.
std::optional<int64_t> RowPitch(const Layout& layout, const Layout& compact, int64_t columns);
// Makes an image channels-last, unless it is so but for gaps between its pixels. Gives their pitch.
int64_t ArrangePixels(Layout& image);

// For a ProductKernel's `arrange`: output 0 and the residual take the product's layout, if they
// have its shape. With `columns`, the output may keep a RowPitch.
void ArrangeResult(Problem& problem, const Layout& product, int64_t columns = 0);
// That for a convolution, with the input and the result channels-last.
void ArrangeConv(Problem& problem);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_EPILOGUE_H_

// Products of two stacks of matrices that come at run time. Each task packs one panel of the right
// operand at a time.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_STACK_PRODUCT_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_STACK_PRODUCT_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/product/epilogue.h"
#include "core/kernels/simd/product/matrix_stack.h"
#include "core/kernels/simd/product/product_grid.h"

namespace tenon::simd {

class StackProduct {
 public:
  struct Operands {
    const void* a = nullptr;
    const void* b = nullptr;
    const void* addend = nullptr;  // Null if there is none.
  };

  StackProduct() = default;
  // The stacks have the same batch axes, and a depth that is not 0. The rows of `a` and of the
  // optional `addend` are dense.
  StackProduct(const Layout& a, const Layout& b, const Layout& addend, int threads);

  ByteCount workspace_bytes() const { return threads_ * panel_bytes_; }

  // For f32. The results are one matrix below the other.
  void Run(const Operands& operands, const Destination& to, std::byte* workspace,
           const Threads& threads) const;
  // For f32 or kWideProductDTypes, into a dense stack.
  void Run(const Operands& operands, void* to, std::byte* workspace, const Threads& threads) const;

 private:
  // Calls `multiply(cell, k, column, columns, panel)` for each panel, once that is packed.
  template <typename T, typename Multiply>
  void ForEachPanel(const void* b, std::byte* workspace, const Threads& threads,
                    const Multiply& multiply) const;
  // For matrices of one row.
  void RunLines(const Operands& operands, const Destination& to, const Threads& threads) const;
  template <typename T>
  void RunWide(const Operands& operands, void* to, std::byte* workspace,
               const Threads& threads) const;

  MatrixStack a_;
  MatrixStack b_;
  MatrixStack addend_;
  Panels panels_;
  ProductGrid grid_;
  int64_t threads_ = 0;
  int64_t panel_bytes_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_STACK_PRODUCT_H_

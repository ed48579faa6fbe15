// Matrices of one shape, as a layout whose last two axes are their rows and columns.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_MATRIX_STACK_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MATRIX_STACK_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/common/rows.h"
#include "core/tensor/layout.h"

namespace tenon::simd {

struct MatrixStack {
  int64_t count() const { return layout.shape.slice(0, layout.rank() - 2).product(); }
  int64_t rows() const { return layout.shape[layout.rank() - 2]; }
  int64_t columns() const { return layout.shape.back(); }
  int64_t column_stride() const { return layout.strides.back(); }

  // One matrix, counted in row-major order. It is null if `data` is.
  template <typename T>
  RowsOf<const T> At(const void* data, int64_t matrix) const {
    if (data == nullptr) return {};
    int64_t offset = 0;
    for (int axis = layout.rank() - 3; matrix != 0; matrix /= layout.shape[axis--])
      offset += matrix % layout.shape[axis] * layout.strides[axis];
    return {static_cast<const T*>(data) + offset, layout.strides[layout.rank() - 2]};
  }

  Layout layout;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_MATRIX_STACK_H_

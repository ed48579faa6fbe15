// What a primitive's loop works on: some rows of each operand, few enough for the L1 cache.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "core/ops/tensor/elementwise_program.h"

namespace tenon::simd {

// The strides count bytes. It has no defaults, so that a long array of them costs nothing to make.
struct Operand {
  // Of one row.
  static Operand Of(const void* data, size_t stride) {
    return {static_cast<std::byte*>(const_cast<void*>(data)), 0, static_cast<int64_t>(stride)};
  }
  static Operand Dense(std::byte* data, int64_t columns, int64_t size) {
    return {data, columns * size, size};
  }

  Operand At(int64_t row, int64_t column) const {
    return {data + row * row_stride + column * stride, row_stride, stride};
  }
  // Whether rows of this length continue each other, and so may be taken as one.
  bool IsFlat(int64_t columns) const { return row_stride == columns * stride; }

  std::byte* data;
  int64_t row_stride;
  int64_t stride;
};

// The output's rows are dense. An input's are dense too, or else have a stride of 0.
struct Block {
  int64_t rows;
  int64_t columns;
  Operand output;  // May be an input.
  std::array<Operand, kMostOperands> inputs;
};

// Touches nothing but the elements, and treats each alike wherever it lies. Gives false after an
// integer division by zero.
using Loop = bool (*)(const Block& block);

// Between any strides. `size` is an element's.
void CopyBlock(const Operand& from, const Operand& to, int64_t rows, int64_t columns, int64_t size);

// For rows that are shorter than the loop's vectors of `lanes` elements: packs them into longer
// ones.
bool RunNarrow(Loop loop, const Block& block, int64_t lanes, size_t output_size,
               std::initializer_list<size_t> input_sizes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_H_

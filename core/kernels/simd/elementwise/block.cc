#include "core/kernels/simd/elementwise/block.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {

void CopyBlock(const Operand& from, const Operand& to, int64_t rows, int64_t columns,
               int64_t size) {
  if (from.IsFlat(columns) && to.IsFlat(columns)) {
    CopyRun(from.data, from.stride, to.data, to.stride, rows * columns, size);
  } else if (size == sizeof(float) && from.row_stride == size && to.stride == size && rows > 1) {
    CopyMatrix({reinterpret_cast<const float*>(from.data), 1}, from.stride / size,
               {reinterpret_cast<float*>(to.data), to.row_stride / size}, rows, columns);
  } else if (columns < std::min<int64_t>(rows, 8)) {
    for (int64_t i = 0; i < columns; ++i)
      CopyRun(from.At(0, i).data, from.row_stride, to.At(0, i).data, to.row_stride, rows, size);
  } else {
    for (int64_t i = 0; i < rows; ++i)
      CopyRun(from.At(i, 0).data, from.stride, to.At(i, 0).data, to.stride, columns, size);
  }
}

bool RunNarrow(Loop loop, const Block& block, int64_t lanes, size_t output_size,
               std::initializer_list<size_t> input_sizes) {
  // Twice the most lanes of any vector.
  constexpr int64_t kElements = 128;
  alignas(64) std::byte buffers[kMostOperands + 1][kElements * sizeof(double)];
  const int64_t columns = block.columns;
  for (int64_t row = 0; row < block.rows && columns > 0; row += kElements / columns) {
    const int64_t rows = std::min(kElements / columns, block.rows - row);
    Block packed = block;
    packed.rows = 1;
    packed.columns = std::max(rows * columns, lanes);
    packed.output = Operand::Dense(buffers[kMostOperands], columns, output_size);
    for (size_t i = 0; i < input_sizes.size(); ++i) {
      const Operand& input = block.inputs[i];
      if (input.stride == 0 && (input.row_stride == 0 || block.rows == 1)) continue;
      const size_t size = input_sizes.begin()[i];
      packed.inputs[i] = Operand::Dense(buffers[i], columns, size);
      std::memset(buffers[i], 1, lanes * size);  // Not 0, by which a loop might divide.
      CopyBlock(input.At(row, 0), packed.inputs[i], rows, columns, size);
    }
    if (!loop(packed)) return false;
    CopyBlock(packed.output, block.output.At(row, 0), rows, columns, output_size);
  }
  return true;
}

}  // namespace tenon::simd

#include "core/kernels/simd/elementwise/tile_program.h"

#include <algorithm>

namespace tenon::simd {
namespace {

Operand OperandOf(Rows rows) {
  return {reinterpret_cast<std::byte*>(rows.data), rows.AsBytes().stride, sizeof(float)};
}

}  // namespace

std::optional<size_t> TileProgram::Prepare(const ElementwiseProgram& program,
                                           const ProgramInputs& inputs, int64_t columns) {
  const Layout& matrix = inputs[0];
  const ByteCount workspace_bytes = engine_.Prepare(program, inputs, matrix);
  const Engine::Pass& pass = engine_.last_pass();
  capacity_ = Buffers::Capacity(pass.routine.buffers, pass.routine.widest);
  operands_.clear();
  for (const int number : pass.values) {
    const Layout& layout = engine_.value(number).layout;
    const std::optional<Layout> flat = layout.BroadcastTo(matrix.shape)
                                           .Permuted(matrix.StrideOrder())
                                           .Reshaped({matrix.count() / columns, columns});
    if (!flat) return std::nullopt;
    const int64_t step = columns == 1 ? 0 : flat->strides[1];
    if (step != 0 && step != 1) return std::nullopt;
    const auto size = static_cast<int64_t>(SizeOf(layout.dtype));
    operands_.push_back({nullptr, flat->shape[0] == 1 ? 0 : flat->strides[0] * size, step * size});
  }
  return workspace_bytes;
}

void TileProgram::Begin(const ProgramInputs& inputs, std::byte* workspace, const Threads& threads) {
  engine_.RunAhead(inputs, workspace, threads);
  for (size_t i = 1; i < operands_.size(); ++i) {
    const Engine::Value& value = engine_.value(engine_.last_pass().values[i]);
    if (value.input != 0) operands_[i].data = Operand::Of(value.data, 0).data;
  }
}

void TileProgram::PrepareAlone(const ElementwiseProgram& program) {
  const View matrix = {Layout::Dense(DType::kF32, {2, 2})};
  const View others[] = {matrix, matrix};
  Prepare(program, {matrix, others}, 2);
  Begin({matrix, others}, nullptr, {});
}

template <typename Locate>
void TileProgram::RunBlocks(int64_t rows, int64_t columns, const Locate& locate) const {
  const Routine& routine = engine_.last_pass().routine;
  Buffers scratch;
  Operand operands[Routine::kMostPlaces];
  for (int64_t left = 0; left < columns; left += capacity_) {
    const int64_t width = std::min(capacity_, columns - left);
    const int64_t height = rows * width <= capacity_ ? rows : capacity_ / width;
    for (int64_t top = 0; top < rows; top += height) {
      for (size_t i = 0; i < operands_.size(); ++i) operands[i] = locate(i, top, left);
      routine.Run(operands, std::min(height, rows - top), width, scratch,
                  capacity_ * routine.widest);
    }
  }
}

void TileProgram::Run(Rows tile, int64_t row, int64_t column, int64_t rows, int64_t columns) const {
  RunBlocks(rows, columns, [&](size_t i, int64_t top, int64_t left) {
    return operands_[i].data == nullptr ? OperandOf(tile).At(top, left)
                                        : operands_[i].At(row + top, column + left);
  });
}

void TileProgram::Map(std::span<const Operand> inputs, Rows to, int64_t rows,
                      int64_t columns) const {
  RunBlocks(rows, columns, [&](size_t i, int64_t top, int64_t left) {
    if (i == 0) return OperandOf(to).At(top, left);
    const int input = engine_.value(engine_.last_pass().values[i]).input;
    return input == Engine::Value::kNoInput ? operands_[i] : inputs[input].At(top, left);
  });
}

}  // namespace tenon::simd

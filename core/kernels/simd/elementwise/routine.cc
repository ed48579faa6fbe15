#include "core/kernels/simd/elementwise/routine.h"

#include <algorithm>

namespace tenon::simd {

int64_t Buffers::Capacity(int count, int64_t element_size) {
  // Without buffers, a block only has to be short enough to share among threads.
  if (count == 0) return 8192;
  return kBytes / std::max(count, 2) / 64 * 64 / element_size;
}

Routine Routine::Of(Loop loop, int inputs, int64_t widest) {
  Step step = {loop, inputs};
  for (int i = 0; i < inputs; ++i) step.inputs[i].index = static_cast<uint8_t>(i + 1);
  return {.steps = {step}, .widest = widest};
}

bool Routine::Run(const Operand* operands, int64_t rows, int64_t columns, Buffers& scratch,
                  int64_t buffer_bytes) const {
  for (const Step& step : steps) {
    bool flat = true;
    const auto find = [&](Place place) {
      if (place.buffered_size != 0) {
        return Operand::Dense(scratch.bytes + place.index * buffer_bytes, columns,
                              place.buffered_size);
      }
      flat &= operands[place.index].IsFlat(columns);
      return operands[place.index];
    };
    Block block;
    block.output = find(step.result);
    for (int i = 0; i < step.count; ++i) block.inputs[i] = find(step.inputs[i]);
    block.rows = flat ? 1 : rows;
    block.columns = flat ? rows * columns : columns;
    if (!step.loop(block)) return false;
  }
  return true;
}

}  // namespace tenon::simd

#include "core/kernels/simd/elementwise/row_map.h"

#include <algorithm>
#include <cstddef>

#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

constexpr int kOperands = StridedLoop::kMaxOperands;
constexpr int64_t kElementsPerThread = 1 << 13;
constexpr int64_t kBufferElements = 256;

// Operand 0 is the output.
struct Mapping {
  void Visit(int64_t begin, int64_t end) const;

  RowFunction function;
  Coefficients coefficients;
  int operands;
  StridedLoop loop;
  std::array<std::byte*, kOperands> data;
  std::array<int64_t, kOperands> sizes;
};

void Mapping::Visit(int64_t begin, int64_t end) const {
  const StridedLoop::Offsets& strides = loop.inner_strides();
  const bool contiguous = std::equal(sizes.begin(), sizes.begin() + operands, strides.begin());
  const int64_t piece = contiguous ? end - begin : std::min(kBufferElements, loop.shape.back());
  alignas(64) std::byte buffers[kOperands][kBufferElements * sizeof(double)];
  // The element that fills a broadcast input's buffer, so that a scalar is spread only once.
  std::array<const std::byte*, kOperands> spread{};
  Row row{.coefficients = coefficients};

  const auto stage = [&](int i, const std::byte* first) -> const std::byte* {
    if (strides[i] == sizes[i]) return first;
    if (strides[i] != 0) {
      CopyRun(first, strides[i], buffers[i], sizes[i], row.count, sizes[i]);
    } else if (spread[i] != first) {
      CopyRun(first, 0, buffers[i], sizes[i], piece, sizes[i]);
      spread[i] = first;
    }
    return buffers[i];
  };
  loop.ForEachRun(begin, end, [&](const StridedLoop::Offsets& offsets, int64_t length) {
    for (int64_t done = 0; done < length; done += piece) {
      row.count = std::min(piece, length - done);
      for (int i = 1; i < operands; ++i) {
        row.inputs[i - 1] = stage(i, data[i] + offsets[i] + done * strides[i]);
      }
      std::byte* target = data[0] + offsets[0] + done * strides[0];
      const bool direct = strides[0] == sizes[0];
      row.output = direct ? target : buffers[0];
      function(row);
      if (!direct) CopyRun(buffers[0], sizes[0], target, strides[0], row.count, sizes[0]);
    }
  });
}

}  // namespace

void MapRows(RowFunction function, const Coefficients& coefficients, std::span<const View> inputs,
             const View& output, const Threads& threads) {
  Mapping mapping{function, coefficients, static_cast<int>(inputs.size()) + 1};
  std::array<Layout, kOperands> layouts;
  for (int i = 0; i < mapping.operands; ++i) {
    const View& operand = i == 0 ? output : inputs[i - 1];
    layouts[i] = operand.BroadcastTo(output.shape);
    mapping.data[i] = operand.as<std::byte>();
    mapping.sizes[i] = static_cast<int64_t>(SizeOf(operand.dtype));
  }
  mapping.loop = StridedLoop::Over(std::span(layouts).first(mapping.operands));
  threads.ParallelRanges(output.count(), kElementsPerThread,
                         [&](int64_t begin, int64_t end, int) { mapping.Visit(begin, end); });
}

}  // namespace tenon::simd

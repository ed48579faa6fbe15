#include "core/kernels/simd/product/packed_matrix.h"

#include <algorithm>
#include <span>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/movement/plane_copy.h"

namespace tenon::simd {
namespace {

// A smaller matrix stays in the cache, where widening would only cost time.
constexpr int64_t kLeastNarrowedWeights = 16 << 10;

// Weight decay leaves some networks full of denormals, on which Intel's CPUs multiply many times as
// slowly. `count` is a multiple of 4.
void FlushDenormals(float* weights, int64_t count) {
  using Bits = int32_t __attribute__((vector_size(16), may_alias, aligned(4)));
  for (Bits& bits : std::span(reinterpret_cast<Bits*>(weights), count / 4))
    bits &= ((bits & 0x7F800000) != 0) | INT32_MIN;
}

void GatherPanel(const MatrixSource& source, const Panels& panels, int64_t first, int64_t column,
                 float* to) {
  const int64_t width = panels.WidthAt(column);
  const int64_t count = std::min(width, source.columns - column);
  for (int64_t k = first; k < first + panels.DepthAt(first); ++k, to += width) {
    const float* from = source.data + source.offsets[k] + column * source.column_stride;
    if (source.column_stride == 1) {
      __builtin_prefetch(from + width, 0, 2);
      std::copy_n(from, count, to);
    } else {
      for (int64_t i = 0; i < count; ++i) to[i] = from[i * source.column_stride];
    }
    std::fill(to + count, to + width, 0.0F);
    FlushDenormals(to, width);
  }
}

// From a panel of f32 weights.
void RoundToPairs(const float* weights, int64_t depth, int64_t width,
                  const Microkernel& microkernel, std::byte* to) {
  float pairs[2 * Microkernel::kMaxPanelWidth];
  for (int64_t k = 0; k < depth; k += 2, weights += 2 * width, to += 4 * width) {
    for (int64_t i = 0; i < width; ++i) {
      pairs[2 * i] = weights[i];
      pairs[2 * i + 1] = k + 1 < depth ? weights[width + i] : 0;
    }
    microkernel.round({pairs}, {to}, 1, 2 * width);
  }
}

// Returns whether the panels' format holds every weight.
absl::StatusOr<bool> Fill(const MatrixSource& source, const Panels& panels) {
  const Microkernel& microkernel = panels.microkernel();
  const auto narrow = microkernel.narrow;
  const bool converts = microkernel.weights != WeightFormat::kF32;
  CountedVector<float> wide(converts ? panels.block_depth() * panels.WidthAt(0) : 0);
  for (int64_t column = 0; column < source.columns; column += panels.WidthAt(column)) {
    for (int64_t k = 0; k < panels.depth(); k += panels.block_depth()) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      std::byte* panel = panels.Panel(k, column);
      GatherPanel(source, panels, k, column,
                  converts ? wide.data() : reinterpret_cast<float*>(panel));
      if (microkernel.round != nullptr)
        RoundToPairs(wide.data(), panels.DepthAt(k), panels.WidthAt(column), microkernel, panel);
      if (narrow != nullptr &&
          !narrow(wide.data(), panels.DepthAt(k) * panels.WidthAt(column), panel))
        return false;
    }
  }
  return true;
}

// Judged by the first few, which spares most f32 matrices a useless allocation.
bool MayNarrow(const MatrixSource& source, const Microkernel& microkernel) {
  constexpr int64_t kSample = Microkernel::kMaxPanelWidth;
  if (microkernel.narrow == nullptr ||
      std::ssize(source.offsets) * source.columns < kLeastNarrowedWeights)
    return false;
  float sample[kSample];
  alignas(float) std::byte narrowed[sizeof(sample)];
  for (int64_t i = 0; i < kSample; ++i) {
    sample[i] = source.data[source.offsets[i % std::ssize(source.offsets)] +
                            i % source.columns * source.column_stride];
  }
  return microkernel.narrow(sample, kSample, narrowed);
}

Panels LayoutOf(const MatrixSource& source, const Microkernel& microkernel) {
  const int64_t depth = std::ssize(source.offsets);
  return {microkernel, depth, source.columns, Panels::BlockDepthFor(depth, microkernel.depth_step)};
}

}  // namespace

MatrixSource MatrixSource::Strided(const float* data, int64_t depth, int64_t row_stride,
                                   int64_t columns, int64_t column_stride) {
  MatrixSource source = {data, CountedVector<int64_t>(depth), columns, column_stride};
  for (int64_t k = 0; k < depth; ++k) source.offsets[k] = k * row_stride;
  return source;
}

MatrixSource MatrixSource::OfFilters(const float* data, int64_t columns, int64_t channels,
                                     int64_t taps) {
  MatrixSource source = {data, CountedVector<int64_t>(channels * taps), columns, channels * taps};
  for (int64_t k = 0; k < channels * taps; ++k)
    source.offsets[k] = k % channels * taps + k / channels;
  return source;
}

absl::StatusOr<PackedMatrix> PackedMatrix::Allocate(const Panels& layout, const float* bias,
                                                    const AllocatorPtr& allocator) {
  PackedMatrix matrix;
  const int64_t bias_count = bias != nullptr ? layout.columns() : 0;
  TENON_RETURN_IF_ERROR(
      matrix.values_.Reserve(allocator, layout.bytes() + bias_count * sizeof(float)));
  matrix.panels_ = layout.In(matrix.values_.data());
  if (bias != nullptr) {
    auto* copy = reinterpret_cast<float*>(matrix.values_.data() + layout.bytes());
    std::copy_n(bias, bias_count, copy);
    matrix.bias_ = copy;
  }
  return matrix;
}

absl::StatusOr<PackedMatrix> PackedMatrix::Pack(const MatrixSource& source,
                                                const AllocatorPtr& allocator,
                                                const Microkernel* microkernel) {
  for (const Microkernel* narrow : Microkernels()) {
    if (microkernel != nullptr || !MayNarrow(source, *narrow)) continue;
    TENON_ASSIGN_OR_RETURN(PackedMatrix matrix,
                           Allocate(LayoutOf(source, *narrow), source.bias, allocator));
    TENON_ASSIGN_OR_RETURN(const bool exact, Fill(source, matrix.panels_));
    if (exact) return matrix;
  }
  if (microkernel == nullptr) microkernel = &FindMicrokernel(WeightFormat::kF32);
  TENON_ASSIGN_OR_RETURN(PackedMatrix matrix,
                         Allocate(LayoutOf(source, *microkernel), source.bias, allocator));
  TENON_RETURN_IF_ERROR(Fill(source, matrix.panels_).status());
  return matrix;
}

PackedMatrix PackedMatrix::Borrowing(int64_t depth, int64_t columns) {
  PackedMatrix matrix;
  matrix.panels_ = {FindMicrokernel(WeightFormat::kF32), depth, columns,
                    Panels::BlockDepthFor(depth)};
  return matrix;
}

void PackedMatrix::Refill(ConstRows weights, int64_t column_stride, const float* bias,
                          std::byte* memory) {
  panels_ = panels_.In(memory);
  bias_ = bias;
  for (int64_t column = 0; column < columns(); column += panels_.WidthAt(column)) {
    const int64_t width = panels_.WidthAt(column);
    const int64_t count = std::min(width, columns() - column);
    for (int64_t k = 0; k < depth() && !Interrupted(); k += block_depth()) {
      auto* panel = reinterpret_cast<float*>(panels_.Panel(k, column));
      if (count < width) std::fill_n(panel, panels_.DepthAt(k) * width, 0.0F);
      CopyMatrix(weights.At(k, column * column_stride), column_stride, {panel, width},
                 panels_.DepthAt(k), count);
    }
  }
}

void PackedMatrix::MultiplyBlock(ConstRows a, int64_t rows, int64_t k, int64_t begin, int64_t end,
                                 const Destination& to) const {
  panels_.MultiplyBlock(
      to.Operands(a, rows, ConstRows{bias_}.At(0, begin)), k, begin, end,
      [&](int64_t column, int64_t columns) { to.At(0, column - begin).Finish(rows, columns); });
}

void PackedMatrix::Multiply(ConstRows a, int64_t rows, int64_t begin, int64_t end,
                            const Destination& to) const {
  for (int64_t k = 0; k < depth() && (k == 0 || !Interrupted()); k += block_depth())
    MultiplyBlock(a.At(0, k), rows, k, begin, end, to);
}

}  // namespace tenon::simd

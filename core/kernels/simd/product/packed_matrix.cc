#include "core/kernels/simd/product/packed_matrix.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// An activation follows each strip of this many sums, while they are in the L1 cache.
constexpr int64_t kStripColumns = 64;
// Between looks for an interrupt.
constexpr int64_t kLongStripColumns = 1024;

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

float* PackedMatrix::Panel(int64_t k, int64_t column) const {
  return reinterpret_cast<float*>(values_.data()) + (1 + k) * padded_columns_ +
         column * std::min(block_depth_, depth_ - k);
}

absl::StatusOr<PackedMatrix> PackedMatrix::Pack(const MatrixSource& source,
                                                const AllocatorPtr& allocator) {
  PackedMatrix matrix;
  matrix.functions_ = &BestGemmRows();
  const int64_t width = matrix.functions_->panel_width;
  const int64_t depth = matrix.depth_ = std::ssize(source.offsets);
  matrix.columns_ = source.columns;
  matrix.padded_columns_ = RoundUp(source.columns, width);
  matrix.block_depth_ = RoundUp<int64_t>(CeilDiv(depth, CeilDiv(depth, MaxPanelDepth(width))), 16);
  TENON_RETURN_IF_ERROR(
      matrix.values_.Reserve(allocator, (1 + depth) * matrix.padded_columns_ * sizeof(float)));
  auto* bias = reinterpret_cast<float*>(matrix.values_.data());
  std::fill_n(bias, matrix.padded_columns_, 0.0F);
  if (source.bias != nullptr) std::copy_n(source.bias, source.columns, bias);

  for (int64_t column = 0; column < source.columns; column += width) {
    const int64_t count = std::min(width, source.columns - column);
    for (int64_t first = 0; first < depth; first += matrix.block_depth_) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      float* to = matrix.Panel(first, column);
      for (int64_t k = first; k < std::min(first + matrix.block_depth_, depth); ++k, to += width) {
        const float* from = source.data + source.offsets[k] + column * source.column_stride;
        if (source.column_stride == 1) {
          __builtin_prefetch(from + width, 0, 2);
          std::copy_n(from, count, to);
        } else {
          for (int64_t i = 0; i < count; ++i) to[i] = from[i * source.column_stride];
        }
        std::fill(to + count, to + width, 0.0F);
      }
    }
  }
  return matrix;
}

void PackedMatrix::MultiplyBlock(ConstRows a, int64_t rows, int64_t k, int64_t begin, int64_t end,
                                 const Destination& to) const {
  const bool last = k + block_depth_ >= depth_;
  const bool by_strips =
      last && to.activation.kind != Activation::Kind::kClip && rows * (end - begin) > 4096;
  const int64_t strip = by_strips ? kStripColumns : kLongStripColumns;
  GemmBlock block = {.rows = rows, .depth = std::min(block_depth_, depth_ - k), .a = a};
  for (int64_t column = begin; column < end; column += strip) {
    if ((k != 0 || column != begin) && Interrupted()) return;
    const Destination part = to.At(0, column);
    block.columns = std::min(strip, end - column);
    block.panels = Panel(k, column);
    block.c = part.rows;
    block.start = k == 0 ? ConstRows{reinterpret_cast<const float*>(values_.data()) + column}
                         : ConstRows{part.rows.data, part.rows.stride};
    if (last) {
      block.residual = part.residual;
      block.min = to.activation.min;
      block.max = to.activation.max;
    }
    functions_->multiply(block);
    if (last) part.Finish(rows, block.columns);
  }
}

void PackedMatrix::MultiplyPanel(ConstRows a, int64_t rows, int64_t column,
                                 const Destination& to) const {
  for (int64_t k = 0; k < depth_; k += block_depth_) {
    MultiplyBlock(a.At(0, k), rows, k, column, column + functions_->panel_width, to.At(0, -column));
  }
}

void PackedMatrix::Multiply(ConstRows a, int64_t rows, const Destination& to) const {
  for (int64_t k = 0; k < depth_; k += block_depth_)
    MultiplyBlock(a.At(0, k), rows, k, 0, columns_, to);
}

}  // namespace tenon::simd

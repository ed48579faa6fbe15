#include "core/kernels/simd/product/integer_matrix.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// So many depths of a panel stay in the L1 cache while it is filled column by column.
constexpr int64_t kPieceDepth = 256;
constexpr int64_t kQuad = 4;

bool IsUnsafePair(const int8_t* pair) { return std::abs(pair[0] + pair[1]) > 128; }

bool IsUnsafeRow(const int8_t* row, int64_t bytes) {
  bool unsafe = false;
  for (int64_t i = 0; i < bytes; i += 2) unsafe |= IsUnsafePair(row + i);
  return unsafe;
}

}  // namespace

const int32_t* SumCodes(RowsOf<const uint8_t> codes, DType dtype, int64_t rows, int64_t depth,
                        int32_t* sums) {
  const auto sum = [&](const auto* first) { return std::accumulate(first, first + depth, 0U); };
  for (int64_t row = 0; row < rows; ++row) {
    const uint8_t* first = codes.At(row, 0).data;
    sums[row] = static_cast<int32_t>(
        dtype == DType::kU8 ? sum(first) : sum(reinterpret_cast<const int8_t*>(first)));
  }
  return sums;
}

absl::StatusOr<IntegerMatrix> IntegerMatrix::Pack(const CodeSource& source,
                                                  const Microkernel& microkernel,
                                                  const AllocatorPtr& allocator) {
  const int64_t depth = std::ssize(source.offsets);
  const int64_t columns = std::ssize(source.zeros);
  IntegerMatrix matrix;
  const Panels layout(microkernel, depth, columns, depth);
  TENON_RETURN_IF_ERROR(matrix.weights_.Reserve(allocator, layout.bytes()));
  matrix.panels_ = layout.In(matrix.weights_.data());
  matrix.column_sums_.resize(columns + Microkernel::kMaxPanelWidth);
  matrix.column_zeros_.resize(columns + Microkernel::kMaxPanelWidth);
  auto* sums = reinterpret_cast<uint32_t*>(matrix.column_sums_.data());
  // Unsigned codes and their zero points move down by 128.
  const int shift = source.is_signed ? 0 : 128;
  for (int64_t i = 0; i < columns; ++i) {
    const int32_t zero = matrix.column_zeros_[i] = static_cast<int32_t>(source.zeros[i]) - shift;
    sums[i] = -static_cast<uint32_t>(zero) * static_cast<uint32_t>(depth);
    matrix.needs_row_sums_ |= zero != 0;
  }

  const int64_t step = microkernel.depth_step;
  for (int64_t first = 0; first < columns; first += microkernel.panel_width) {
    const int64_t width = layout.WidthAt(first);
    for (int64_t top = 0; top < depth; top += kPieceDepth) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      const int64_t count = std::min(kPieceDepth, depth - top);
      const int64_t* offsets = &source.offsets[top];
      auto* piece = reinterpret_cast<int8_t*>(matrix.panels_.Panel(0, first)) + top * width;
      std::fill_n(piece, RoundUp(count, step) * width, 0);
      for (int64_t i = 0; i < std::min(width, columns - first); ++i) {
        const uint8_t* column = source.codes + (first + i) * source.column_stride;
        uint32_t sum = 0;
        for (int64_t k = 0; k < count; ++k) {
          sum += piece[(k & -step) * width + i * step + (k & (step - 1))] =
              static_cast<int8_t>(column[offsets[k]] ^ shift);
        }
        sums[first + i] += sum;
      }
    }
  }
  if (microkernel.saturates) TENON_RETURN_IF_ERROR(matrix.SplitOffExtraRows());
  return matrix;
}

absl::Status IntegerMatrix::SplitOffExtraRows() {
  const int64_t panel_width = panels_.microkernel().panel_width;
  const auto row_at = [&](int64_t column, int64_t k) {
    return reinterpret_cast<int8_t*>(panels_.Panel(0, column)) + k * panels_.WidthAt(column);
  };
  CountedVector<size_t> ends;
  int64_t bytes = 0;
  for (int64_t column = 0; column < columns(); column += panel_width) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    const int64_t row_bytes = kQuad * panels_.WidthAt(column);
    for (int64_t k = 0; k < panels_.depth(); k += kQuad) {
      if (!IsUnsafeRow(row_at(column, k), row_bytes)) continue;
      extra_depths_.push_back(k);
      bytes += row_bytes;
    }
    ends.push_back(extra_depths_.size());
  }
  extra_rows_.resize(bytes);
  std::byte* extra = extra_rows_.data();
  for (size_t panel = 0, first = 0; panel < ends.size(); first = ends[panel++]) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    const int64_t column = static_cast<int64_t>(panel) * panel_width;
    extras_.push_back({std::span(extra_depths_).subspan(first, ends[panel] - first), extra});
    for (const int64_t k : extras_.back().depths) {
      int8_t* pair = row_at(column, k);
      for (const int8_t* end = pair + kQuad * panels_.WidthAt(column); pair != end;
           pair += 2, extra += 2) {
        if (IsUnsafePair(pair)) extra[1] = static_cast<std::byte>(std::exchange(pair[1], 0));
      }
    }
  }
  panels_ = panels_.In(weights_.data(), extras_.data());
  return absl::OkStatus();
}

void IntegerMatrix::Multiply(RowsOf<const uint8_t> a, int64_t rows, int64_t begin, int64_t end,
                             const RowTerms& row_terms, const Requantization& how,
                             RowsOf<std::byte> to, int32_t* sums) const {
  const auto size = static_cast<int64_t>(SizeOf(how.dtype));
  const GemmBlock operands = {
      .rows = rows, .a = a.AsBytes(), .sums = {sums, Panels::kStripColumns}};
  panels_.Multiply(operands, begin, end, [&](int64_t column, int64_t columns) {
    Requantize({{sums, Panels::kStripColumns},
                rows,
                columns,
                &column_sums_[column],
                &column_zeros_[column],
                row_terms},
               how.At(column), to.At(0, column * size));
  });
}

}  // namespace tenon::simd

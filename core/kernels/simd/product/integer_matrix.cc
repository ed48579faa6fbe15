#include "core/kernels/simd/product/integer_matrix.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

constexpr int64_t kPieceBytes = 16 << 10;
constexpr int64_t kL2ShareBytes = 256 << 10;

// Moves weights out of a row until it is safe, and returns whether there were any.
bool SplitOff(int8_t* row, int8_t* extra, int64_t bytes) {
  bool moved = false;
  for (int64_t i = 0; i < bytes; i += 2) {
    const bool unsafe = std::abs(row[i] + row[i + 1]) > 128;
    extra[i] = 0;
    extra[i + 1] = unsafe ? row[i + 1] : int8_t{0};
    row[i + 1] = unsafe ? int8_t{0} : row[i + 1];
    moved |= unsafe;
  }
  return moved;
}

}  // namespace

absl::StatusOr<IntegerMatrix> IntegerMatrix::Pack(const uint8_t* codes, bool is_signed,
                                                  std::span<const int64_t> offsets,
                                                  int64_t column_stride,
                                                  std::span<const double> zeros,
                                                  const AllocatorPtr& allocator) {
  const int64_t width = BestGemmRows().panel_width;
  const bool saturates = BestIntegerRows().saturates;
  const int64_t row_bytes = 4 * width;
  const int64_t depth = std::ssize(offsets);
  IntegerMatrix matrix;
  matrix.quads_ = CeilDiv<int64_t>(depth, 4);
  matrix.piece_quads_ = CeilDiv(matrix.quads_, CeilDiv(matrix.quads_ * row_bytes, kPieceBytes));
  matrix.columns_ = std::ssize(zeros);
  const int64_t padded = RoundUp(matrix.columns_, width);
  TENON_RETURN_IF_ERROR(matrix.terms_.Reserve(allocator, 2 * padded * sizeof(int32_t)));
  auto* sums = reinterpret_cast<uint32_t*>(matrix.terms_.data());
  std::fill_n(sums, 2 * padded, 0);
  // Unsigned codes and their zero points move down by 128.
  const int shift = is_signed ? 0 : 128;
  for (int64_t i = 0; i < matrix.columns_; ++i) {
    sums[padded + i] = static_cast<int32_t>(zeros[i]) - shift;
    sums[i] = -sums[padded + i] * static_cast<uint32_t>(depth);
    matrix.needs_row_sums_ |= sums[padded + i] != 0;
  }

  // Room for the worst case, of which only the start is touched.
  TENON_ASSIGN_OR_RETURN(const Buffer draft,
                         Buffer::Allocate(allocator, 2 * padded * 4 * matrix.quads_));
  auto* next = reinterpret_cast<int8_t*>(draft.data());
  CountedVector<int8_t> piece(matrix.piece_quads_ * row_bytes);
  for (int64_t first = 0; first < matrix.columns_; first += width) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    const int64_t count = std::min(width, matrix.columns_ - first);
    for (int64_t quad = 0; quad < matrix.quads_; quad += matrix.piece_quads_) {
      const int64_t quads = std::min(matrix.piece_quads_, matrix.quads_ - quad);
      std::ranges::fill(piece, 0);
      for (int64_t i = 0; i < count; ++i) {
        const uint8_t* column = codes + (first + i) * column_stride;
        uint32_t sum = 0;
        for (int64_t k = 0; k < std::min(4 * quads, depth - 4 * quad); ++k) {
          sum += piece[(k >> 2) * row_bytes + 4 * i + (k & 3)] =
              static_cast<int8_t>(column[offsets[4 * quad + k]] ^ shift);
        }
        sums[first + i] += sum;
      }
      matrix.rows_before_.push_back(std::ssize(matrix.moves_));
      for (int64_t i = 0; i < quads; ++i, next += row_bytes) {
        std::copy_n(&piece[i * row_bytes], row_bytes, next);
        if (saturates && SplitOff(next, next + row_bytes, row_bytes)) {
          matrix.moves_.push_back(0);
          next += row_bytes;
        }
        matrix.moves_.push_back(4);
      }
    }
  }
  matrix.rows_before_.push_back(std::ssize(matrix.moves_));
  TENON_RETURN_IF_ERROR(
      matrix.weights_.Reserve(allocator, reinterpret_cast<std::byte*>(next) - draft.data()));
  std::memcpy(matrix.weights_.data(), draft.data(), matrix.weights_.size());
  return matrix;
}

int64_t IntegerMatrix::MostRows() const {
  return std::clamp<int64_t>(kL2ShareBytes / 4 / quads_, 54, 132);
}

void IntegerMatrix::Multiply(RowsOf<const uint8_t> a, int64_t rows, int64_t begin, int64_t end,
                             const RowTerms& row_terms, const Requantization& how,
                             RowsOf<std::byte> to, int32_t* sums) const {
  const IntegerRows& functions = BestIntegerRows();
  const int64_t width = BestGemmRows().panel_width;
  const auto size = static_cast<int64_t>(SizeOf(how.dtype));
  const auto* column_sums = reinterpret_cast<const int32_t*>(terms_.data());
  const int32_t* column_zeros = column_sums + RoundUp(columns_, width);
  const int64_t* before = rows_before_.data() + begin / width * CeilDiv(quads_, piece_quads_);
  InterruptPoller poller;
  for (int64_t column = begin; column < end && !poller.Interrupted(rows * quads_);
       column += width) {
    for (int64_t quad = 0; quad < quads_; quad += piece_quads_, ++before) {
      const int8_t* weights =
          reinterpret_cast<const int8_t*>(weights_.data()) + *before * 4 * width;
      functions.multiply({a.At(0, 4 * quad), rows, weights,
                          std::span(moves_).subspan(before[0], before[1] - before[0]), quad != 0,
                          sums});
    }
    functions.store(sums, rows, std::min(width, end - column), column_sums + column,
                    column_zeros + column, row_terms, how.At(column), to.At(0, column * size));
  }
}

}  // namespace tenon::simd

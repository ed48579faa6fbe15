#include "core/kernels/simd/movement/plane_copy.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/simd/movement/element_copy.h"
#include "core/kernels/simd/movement/interleave_rows.h"
#include "core/kernels/simd/movement/transpose_rows.h"

namespace tenon::simd {
namespace {

constexpr int64_t kPatternBytes = 32;

// For a size that divides 8, and at least a pattern's bytes.
void FillRun(const std::byte* value, int64_t size, std::byte* to, int64_t bytes) {
  uint64_t word = 0;
  WithElementCopy(size, [&](auto copy) { copy(reinterpret_cast<std::byte*>(&word), value); });
  for (int64_t bits = 8 * size; bits < 64; bits *= 2) word |= word << bits;
  if (bytes > 8 * kPatternBytes && word == word % 256 * 0x0101010101010101) {
    std::memset(to, static_cast<uint8_t>(word), bytes);
    return;
  }
  using Half = uint64_t __attribute__((vector_size(kPatternBytes / 2)));
  const Half half = {word, word};
  for (int64_t i = 0; i < bytes; i += kPatternBytes) {
    std::byte* place = to + std::min(i, bytes - kPatternBytes);
    std::memcpy(place, &half, sizeof(half));
    std::memcpy(place + sizeof(half), &half, sizeof(half));
  }
}

constexpr int64_t kPieceBytes = 16;

// A row's last piece overlaps the one before. With a step of 0, one piece fills all.
void CopyShortRows(const std::byte* from, int64_t step, std::byte* to, PlaneAxis down,
                   int64_t bytes) {
  const int64_t last = bytes - kPieceBytes;
  for (int64_t row = 0; row < down.length; ++row, from += down.from_stride, to += down.to_stride) {
    for (int64_t i = 0; i < last; i += kPieceBytes)
      std::memcpy(to + i, from + i * step, kPieceBytes);
    std::memcpy(to + last, from + last * step, kPieceBytes);
  }
}

}  // namespace

void CopyRun(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
             int64_t count, int64_t size) {
  if (to_stride == size && from_stride == size) {
    std::memcpy(to, from, count * size);
  } else if (to_stride == size && from_stride == 0 && size <= 8 && (size & (size - 1)) == 0 &&
             count * size >= kPatternBytes) {
    FillRun(from, size, to, count * size);
  } else {
    WithElementCopy(size, [=](auto copy) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) copy(to + i * to_stride, from + i * from_stride);
    });
  }
}

void CopyPlane(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across,
               int64_t size) {
  const auto skip = [&](PlaneAxis& axis, int64_t done) {
    from += done * axis.from_stride;
    to += done * axis.to_stride;
    axis.length -= done;
  };
  if (down.from_stride == size && across.to_stride == size) {
    if (across.length <= 4 && down.to_stride == across.length * size) {
      skip(down, Interleave(from, across.from_stride, across.length, size, down.length, to));
    } else if (down.length <= 4 && across.from_stride == down.length * size) {
      skip(across, Deinterleave(from, down.length, size, across.length, to, down.to_stride));
    }
    if (size <= 8 && (size & (size - 1)) == 0 &&
        std::min(down.length, across.length) * size >= kTransposedBytes)
      return Transpose(from, to, down, across, size);
  }
  if (const int64_t bytes = across.length * size;
      across.to_stride == size && bytes >= kPieceBytes && bytes <= kShortRowBytes) {
    if (across.from_stride == size) return CopyShortRows(from, 1, to, down, bytes);
    if (across.from_stride == 0 && down.from_stride == 0 && kPieceBytes % size == 0) {
      std::byte piece[kPieceBytes];
      CopyRun(from, 0, piece, size, kPieceBytes / size, size);
      return CopyShortRows(piece, 0, to, down, bytes);
    }
  }
  const auto is_dense = [&](const PlaneAxis& axis) {
    return axis.length >= 16 && axis.to_stride == size &&
           (axis.from_stride == size || axis.from_stride == 0);
  };
  if (is_dense(down) || (down.length > across.length && !is_dense(across))) std::swap(down, across);
  for (int64_t i = 0; i < down.length; ++i) {
    CopyRun(from + i * down.from_stride, across.from_stride, to + i * down.to_stride,
            across.to_stride, across.length, size);
  }
}

void CopyMatrix(ConstRows from, int64_t column_stride, Rows to, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(float);
  if (column_stride == 1) {
    for (int64_t row = 0; row < rows; ++row)
      std::copy_n(from.At(row, 0).data, columns, to.At(row, 0).data);
    return;
  }
  CopyPlane(from.AsBytes().data, reinterpret_cast<std::byte*>(to.data),
            {rows, from.stride * kSize, to.stride * kSize}, {columns, column_stride * kSize, kSize},
            kSize);
}

}  // namespace tenon::simd

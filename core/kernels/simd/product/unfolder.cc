#include "core/kernels/simd/product/unfolder.h"

#include <algorithm>

#include "core/base/arithmetic.h"

namespace tenon::simd {

Unfolder::Unfolder(const ConvParams& params)
    : window_(WithRank(params.window, kMaxAxes)),
      batch_(params.batch),
      channels_(params.input_channels),
      group_channels_(params.group_input_channels()),
      span_taps_(params.groups == 1 && window_.dilations[2] == 1 ? window_.kernel[2] : 1) {}

void Unfolder::VisitLine(Piece piece, int64_t line, int64_t x, int64_t tap, int64_t first,
                         absl::FunctionRef<void(const Piece&)> visit) const {
  const int64_t width = window_.input[2];
  const int64_t step = window_.strides[2];
  const int64_t left = window_.Source(2, x, tap);
  // The rows whose whole span lies in the image.
  const int64_t begin = std::min(CeilDiv(std::max<int64_t>(-left, 0), step), piece.rows);
  const int64_t room = width - span_taps_ - left;
  const int64_t end = std::clamp<int64_t>(room < 0 ? 0 : room / step + 1, begin, piece.rows);
  const auto source = [&](int64_t i) {
    return (line * width + left + i * step) * channels_ + first;
  };
  if (begin != end)
    visit({piece.row + begin, end - begin, piece.column, piece.columns, source(begin),
           std::min(step, width) * channels_});

  const auto visit_edge = [&](int64_t i) {
    const auto column_of = [&](int64_t pixel) {
      const int64_t taps = std::clamp<int64_t>(pixel - left - i * step, 0, span_taps_);
      return std::clamp<int64_t>(taps * group_channels_ - first, 0, piece.columns);
    };
    const int64_t from = column_of(0);
    const int64_t to = column_of(width);
    if (from != 0) visit({piece.row + i, 1, piece.column, from, Piece::kPadding});
    if (from != to) visit({piece.row + i, 1, piece.column + from, to - from, source(i) + from});
    if (to != piece.columns)
      visit({piece.row + i, 1, piece.column + to, piece.columns - to, Piece::kPadding});
  };
  for (int64_t i = 0; i < begin; ++i) visit_edge(i);
  for (int64_t i = end; i < piece.rows; ++i) visit_edge(i);
}

void Unfolder::TrimPadding(int64_t& row, int64_t& rows, int64_t k, int64_t depth) const {
  const Dims& size = window_.output;
  const auto is_padding = [&](int64_t line) {
    const auto misses = [&](int axis, int64_t first, int64_t last, int64_t tap) {
      return window_.Source(axis, last, tap) < 0 ||
             window_.Source(axis, first, tap) >= window_.input[axis];
    };
    const int64_t y = line % size[1];
    const int64_t z = line / size[1] % size[0];
    for (int64_t tap = k / group_channels_; tap * group_channels_ < k + depth; ++tap) {
      const int64_t tap_line = tap / window_.kernel[2];
      if (!misses(0, z, z, tap_line / window_.kernel[1]) &&
          !misses(1, y, y, tap_line % window_.kernel[1]) &&
          !misses(2, 0, size[2] - 1, tap % window_.kernel[2]))
        return false;
    }
    return true;
  };
  int64_t end = row + rows;
  while (row < end && is_padding(row / size[2])) row = (row / size[2] + 1) * size[2];
  while (row < end && is_padding((end - 1) / size[2])) end = (end - 1) / size[2] * size[2];
  rows = std::max<int64_t>(end - row, 0);
}

void Unfolder::ForEachPiece(int64_t row, int64_t rows, int64_t k, int64_t depth,
                            absl::FunctionRef<void(const Piece&)> visit) const {
  const Dims& size = window_.output;
  const Dims& kernel = window_.kernel;
  const int64_t span = span_taps_ * group_channels_;
  const Dims first_tap = IndexAt(kernel, k / span * span_taps_);
  Dims pixel = IndexAt({batch_, size[0], size[1], size[2]}, row);
  for (int64_t done = 0; done < rows;) {
    Piece piece = {done, std::min(rows - done, size[2] - pixel[3]), 0, 0, Piece::kPadding};
    Dims tap = first_tap;
    for (int64_t first = k % span; piece.column < depth; piece.column += piece.columns, first = 0) {
      piece.columns = std::min(span - first, depth - piece.column);
      const int64_t z = window_.Source(0, pixel[1], tap[0]);
      const int64_t y = window_.Source(1, pixel[2], tap[1]);
      if (z < 0 || z >= window_.input[0] || y < 0 || y >= window_.input[1]) {
        visit(piece);
      } else {
        VisitLine(piece, (pixel[0] * window_.input[0] + z) * window_.input[1] + y, pixel[3], tap[2],
                  first, visit);
      }
      tap[2] += span_taps_ - 1;
      NextIndex(kernel, tap);
    }
    done += piece.rows;
    pixel[3] = size[2] - 1;
    NextIndex({batch_, size[0], size[1], size[2]}, pixel);
  }
}

}  // namespace tenon::simd

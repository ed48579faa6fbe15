// Sees a channels-last image as a convolution's left operand: a row for each output pixel, whose
// columns run over the taps and, within them, over a group's channels. Only a block of it is ever
// made.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_UNFOLDER_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_UNFOLDER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

class Unfolder {
 public:
  static constexpr int kMaxAxes = 3;

  // A rectangle of the block. `source` is the offset of its first element in the image, and
  // `stride` the distance there between its rows.
  struct Piece {
    static constexpr int64_t kPadding = -1;

    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
    int64_t source;  // Or kPadding.
    int64_t stride;
  };

  Unfolder() = default;
  explicit Unfolder(const ConvParams& params);

  int64_t rows() const { return batch_ * window_.output.product(); }
  // Takes lines that hold nothing but padding in these columns off both ends of the rows.
  void TrimPadding(int64_t& row, int64_t& rows, int64_t k, int64_t depth) const;
  // The pieces of each row come from left to right, so writing one may overrun.
  void ForEachPiece(int64_t row, int64_t rows, int64_t k, int64_t depth,
                    absl::FunctionRef<void(const Piece&)> visit) const;

 private:
  // `piece` has the rows, and the part from `first` on of a span of taps that starts at `tap`.
  void VisitLine(Piece piece, int64_t line, int64_t x, int64_t tap, int64_t first,
                 absl::FunctionRef<void(const Piece&)> visit) const;

  Window window_;
  int64_t batch_ = 0;
  int64_t channels_ = 0;
  int64_t group_channels_ = 0;
  int64_t span_taps_ = 1;  // How many neighbouring taps lie in one run of memory.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_UNFOLDER_H_

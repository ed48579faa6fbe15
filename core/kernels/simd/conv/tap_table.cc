#include "core/kernels/simd/conv/tap_table.h"

#include <algorithm>

#include "core/base/arithmetic.h"

namespace tenon::simd {

bool TapTable::Suits(const ConvParams& params) {
  constexpr int64_t kMostEntries = 1 << 20;
  const Window& window = params.window;
  return params.groups > 1 && params.group_input_channels() <= 64 &&
         SaturatingMul(window.output.product(), window.kernel.product()) <= kMostEntries &&
         window.input.product() * params.input_channels <= INT32_MAX;
}

TapTable::TapTable(const ConvParams& params)
    : pixels_(params.window.output.product()),
      channels_(params.group_input_channels()),
      sample_floats_(params.window.input.product() * params.input_channels) {
  const Window& window = params.window;
  offsets_.reserve(pixels_ * window.kernel.product());
  Dims tap = Dims::Filled(window.rank(), 0);
  Dims pixel = tap;
  do {
    do {
      int64_t source = 0;
      for (int axis = 0; axis < window.rank() && source >= 0; ++axis) {
        const int64_t place = window.Source(axis, pixel[axis], tap[axis]);
        source =
            place >= 0 && place < window.input[axis] ? source * window.input[axis] + place : -1;
      }
      offsets_.push_back(static_cast<int32_t>(source < 0 ? -1 : source * params.input_channels));
    } while (NextIndex(window.output, pixel));
  } while (NextIndex(window.kernel, tap));
}

void TapTable::Unfold(const float* image, int64_t row, int64_t rows, int64_t k, int64_t depth,
                      Rows to) const {
  const auto pick = BestCopyRows().picked;
  for (int64_t done = 0, count = 0; done < rows; done += count) {
    const int64_t pixel = (row + done) % pixels_;
    const float* sample = image + (row + done) / pixels_ * sample_floats_;
    count = std::min(rows - done, pixels_ - pixel);
    int64_t first = k % channels_;
    for (int64_t column = 0, tap = k / channels_; column < depth; ++tap, first = 0) {
      const int64_t columns = std::min(channels_ - first, depth - column);
      pick(sample + first, &offsets_[tap * pixels_ + pixel], to.At(done, column), count, columns);
      column += columns;
    }
  }
}

}  // namespace tenon::simd

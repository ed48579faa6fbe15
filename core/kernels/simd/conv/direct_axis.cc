#include "core/kernels/simd/conv/direct_axis.h"

#include <algorithm>
#include <tuple>

#include "core/base/arithmetic.h"

namespace tenon::simd {

DirectAxis::DirectAxis(const Window& window, int axis, bool transposed, int64_t most_gap)
    : input(transposed ? window.output[axis] : window.input[axis]),
      output(transposed ? window.input[axis] : window.output[axis]),
      input_step(transposed ? 1 : window.strides[axis]),
      output_step(transposed ? window.strides[axis] : 1),
      positions(CeilDiv(output, output_step)) {
  // Where a tap reads for position 0.
  struct Read {
    int64_t coordinate;
    int64_t phase;
    int64_t tap;
  };
  CountedVector<Read> reads;
  for (int64_t first = 0; first < std::min(output_step, output); ++first)
    phases.push_back({first, {}});
  for (int64_t tap = 0; tap < window.kernel[axis]; ++tap) {
    const int64_t reach = window.Source(axis, 0, tap);
    const int64_t phase = (reach % output_step + output_step) % output_step;
    if (phase < output)
      reads.push_back({transposed ? (phase - reach) / output_step : reach, phase, tap});
  }
  const auto residue = [&](const Read& read) {
    return (read.coordinate % input_step + input_step) % input_step;
  };
  std::ranges::sort(reads, {}, [&](const Read& read) {
    return std::tuple(residue(read), read.coordinate, read.tap);
  });
  for (size_t i = 0; i < reads.size(); ++i) {
    const Read& read = reads[i];
    if (i == 0 || residue(read) != residue(reads[i - 1]) ||
        read.coordinate - reads[i - 1].coordinate > most_gap * input_step)
      sheets.push_back(read.coordinate);
    const int64_t shift = (read.coordinate - sheets.back()) / input_step;
    halo = std::max(halo, shift);
    phases[read.phase].taps.push_back({read.tap, std::ssize(sheets) - 1, shift});
  }
}

int64_t DirectAxis::CountIn(const Phase& phase, int64_t position, int64_t count) const {
  return std::clamp<int64_t>(CeilDiv(output - phase.first, output_step) - position, 0, count);
}

}  // namespace tenon::simd

#include "core/kernels/simd/signal/fft.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// 1 if no radix divides it. Fours come first, as they soonest make the stride fill a vector.
int64_t NextRadix(int64_t length) {
  if (length % 4 == 0) return 4;
  for (int64_t radix = 2; radix <= kLargestRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 1;
}

bool HasOnlySmallFactors(int64_t length) {
  while (NextRadix(length) > 1) length /= NextRadix(length);
  return length == 1;
}

// Long enough that the convolution does not wrap around.
int64_t ConvolutionLength(int64_t length) {
  const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
  return power / 8 * 5 >= 2 * length - 1 ? power / 8 * 5 : power;
}

void MultiplyEach(SplitComplex data, int64_t count, const CountedVector<Complex>& factors) {
  InterruptPoller poller;
  for (int64_t n = 0; n < std::ssize(factors) && !poller.Interrupted(count); ++n) {
    const Complex factor = factors[n];
    for (int64_t i = n * count; i < (n + 1) * count; ++i) data.Set(i, data.Get(i) * factor);
  }
}

}  // namespace

Fft::Fft(int64_t length) : length_(length) {
  const int64_t order = HasOnlySmallFactors(length) ? length : ConvolutionLength(length);
  roots_.reserve(order);
  InterruptPoller poller;
  for (int64_t i = 0; i < order; ++i) {
    if (poller.Interrupted()) return;
    roots_.push_back(RootOfUnity(i, order));
  }
  if (order != length) PrepareConvolution();
}

// As 2nk = n^2 + k^2 - (k - n)^2, the transform is a convolution between two products by a chirp.
void Fft::PrepareConvolution() {
  const int64_t size = capacity();
  CountedVector<double> buffers(4 * size);
  SplitComplex filter = {buffers.data(), &buffers[size]};
  SplitComplex spare = {&buffers[2 * size], &buffers[3 * size]};
  chirp_.reserve(length_);
  InterruptPoller poller;
  for (int64_t n = 0, square = 0; n < length_ && !poller.Interrupted(); ++n) {
    const Complex root = chirp_.emplace_back(RootOfUnity(square, 2 * length_));
    for (const int64_t at : {n, (size - n) % size}) filter.Set(at, {root.real, -root.imaginary});
    square = (square + 2 * n + 1) % (2 * length_);
  }
  RunPasses(filter, spare, 1);
  filter_spectrum_.reserve(size);
  const Complex scale = {1 / static_cast<double>(size)};
  for (int64_t i = 0; i < size && !poller.Interrupted(); ++i)
    filter_spectrum_.push_back(filter.Get(i) * scale);
}

void Fft::RunPasses(SplitComplex& data, SplitComplex& spare, int64_t count) const {
  for (int64_t left = capacity(), done = 1; left > 1;) {
    const int64_t radix = NextRadix(left);
    left /= radix;
    RunButterflies({radix, left, done * count, roots_.data(), done}, data, spare);
    std::swap(data, spare);
    done *= radix;
  }
}

SplitComplex Fft::Run(SplitComplex signals, SplitComplex spare, int64_t count) const {
  if (chirp_.empty()) {
    RunPasses(signals, spare, count);
    return signals;
  }
  MultiplyEach(signals, count, chirp_);
  for (double* part : {signals.real, signals.imaginary})
    std::fill(part + length_ * count, part + capacity() * count, 0);
  RunPasses(signals, spare, count);
  MultiplyEach(signals, count, filter_spectrum_);
  signals = signals.Swapped();
  RunPasses(signals, spare, count);
  MultiplyEach(signals.Swapped(), count, chirp_);
  return signals.Swapped();
}

}  // namespace tenon::simd

// One pass of Stockham's FFT, which sorts as it goes and so needs no bit reversal. Vectors run
// across independent butterflies and nothing is fused, so every instruction set gives the same
// bits.
#ifndef TENON_CORE_KERNELS_SIMD_SIGNAL_BUTTERFLY_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_SIGNAL_BUTTERFLY_ROWS_H_

#include <cstdint>

#include "core/ops/tensor/signal.h"

namespace tenon::simd {

// Complex numbers with their parts in separate arrays.
struct SplitComplex {
  Complex Get(int64_t i) const { return {real[i], imaginary[i]}; }
  void Set(int64_t i, const Complex& value) const {
    real[i] = value.real;
    imaginary[i] = value.imaginary;
  }
  // The inverse transform, but for its scale, is the forward one between two such swaps.
  SplitComplex Swapped() const { return {imaginary, real}; }

  double* real;
  double* imaginary;
};

// A butterfly takes time quadratic in its radix.
inline constexpr int64_t kLargestRadix = 31;

// Splits each of `stride` interleaved transforms into `radix` shorter ones.
struct FftPass {
  int64_t radix;   // 2, 4 or odd.
  int64_t length;  // Of the shorter ones.
  int64_t stride;
  // Every `root_step`th of these is a root of unity of order radix * length.
  const Complex* roots;
  int64_t root_step;
};

void RunButterflies(const FftPass& pass, SplitComplex from, SplitComplex to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_SIGNAL_BUTTERFLY_ROWS_H_

// DFT, STFT and MelWeightMatrix. A last axis of length 2 holds real and imaginary parts.
#ifndef TENON_CORE_OPS_TENSOR_SIGNAL_H_
#define TENON_CORE_OPS_TENSOR_SIGNAL_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// Multiplied as written: std::complex would turn some NaNs back into infinities.
struct Complex {
  Complex operator*(const Complex& other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }
  void operator+=(const Complex& other) {
    real += other.real;
    imaginary += other.imaginary;
  }

  double real = 0;
  double imaginary = 0;
};

// exp(-2 pi i * index / length), for an index from 0 to length - 1. It is exact at quarter turns,
// so a real signal's first and Nyquist bins are real, and its bits do not depend on the C library.
Complex RootOfUnity(int64_t index, int64_t length);

// Of DFT and STFT.
struct FourierParams {
  int axis = 0;        // Of the output: the one along which each transform lies.
  int64_t length = 0;  // Of the transform; the signal is cut or padded to it.
  int64_t step = 0;    // Between STFT's frames.
  bool inverse = false;
  bool half_spectrum_input = false;  // The other half mirrors it, so the output is real.
};

struct MelParams {
  // The bin of the spectrum at which triangle `index` starts; the one before it peaks there.
  double Edge(int64_t index) const;
  // The height at a bin of the triangle with these edges.
  static double Weight(double bin, double start, double peak, double end);

  double first_mel = 0;
  double mel_step = 0;
  double bins_per_hertz = 0;
};

std::span<const OpDef> SignalOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_SIGNAL_H_

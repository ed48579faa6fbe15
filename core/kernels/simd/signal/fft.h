// The fast Fourier transform of any length, in f64: by mixed radices, or as Bluestein's convolution
// where the length has a large prime factor. It is our own because it must not allocate, must stop
// on a cancel, and must not take its roots from the C library.
#ifndef TENON_CORE_KERNELS_SIMD_SIGNAL_FFT_H_
#define TENON_CORE_KERNELS_SIMD_SIGNAL_FFT_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/kernels/simd/signal/butterfly_rows.h"

namespace tenon::simd {

class Fft {
 public:
  Fft() = default;
  // It is unusable if the interrupt fires meanwhile.
  explicit Fft(int64_t length);

  int64_t length() const { return length_; }
  // The numbers that each of Run's buffers must hold for each transform.
  int64_t capacity() const { return std::ssize(roots_); }

  // Transforms `count` signals, with number n of signal i at n * count + i, and gives whichever
  // buffer has the spectra. A signal's bits do not depend on the others.
  SplitComplex Run(SplitComplex signals, SplitComplex spare, int64_t count) const;

 private:
  // Of capacity() numbers. The result ends in `data`, as the buffers change places.
  void RunPasses(SplitComplex& data, SplitComplex& spare, int64_t count) const;
  void PrepareConvolution();

  int64_t length_ = 0;
  CountedVector<Complex> roots_;
  // These two are empty unless it is a convolution.
  CountedVector<Complex> chirp_;
  CountedVector<Complex> filter_spectrum_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_SIGNAL_FFT_H_

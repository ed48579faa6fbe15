// Rotates the pairs of one head of one token.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_ROTARY_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_ROTARY_ROWS_H_

#include <cstdint>

namespace tenon::simd {

struct Angles {
  const float* cosines = nullptr;
  const float* sines = nullptr;
  int64_t second = 0;  // As in RotaryParams. Not for interleaved pairs.
};

// Products of f32 are exact in f64, so every CPU gives the naive kernel's bits.
using Rotation = void (*)(const float* x, Angles angles, int64_t pairs, float* y);

// Pair i is elements 2i and 2i + 1 if they are interleaved, and otherwise i and i + pairs.
Rotation BestRotation(bool interleaved);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_ROTARY_ROWS_H_

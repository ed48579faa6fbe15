// Folds a run of updates into the places that they are for, as a scatter's reduction does.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_COMBINE_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_COMBINE_H_

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/ops/tensor/indexing.h"

namespace tenon::simd {

inline constexpr DTypeSet kCombinedDTypes = kIntegers | DTypeSet{DType::kF32, DType::kF64};

// Integers wrap, and NaN wins.
template <ScatterReduction kReduction, typename T>
T Combined(T held, T update) {
  using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T, uint64_t>;
  const auto a = static_cast<Wrapping>(held);
  const auto b = static_cast<Wrapping>(update);
  if (kReduction == ScatterReduction::kAdd) return static_cast<T>(a + b);
  if (kReduction == ScatterReduction::kMul) return static_cast<T>(a * b);
  const bool beats = kReduction == ScatterReduction::kMax ? update > held : update < held;
  return (beats | (b != b)) ? update : held;  // NOLINT(misc-redundant-expression): NaN.
}

// The compiler vectorises the loop of fixed length, whose results can alias nothing.
template <ScatterReduction kReduction, typename T>
void CombineRun(const T* __restrict updates, T* __restrict places, int64_t count) {
  constexpr int64_t kChunk = 32 / sizeof(T);
  int64_t i = 0;
  for (; i + kChunk <= count; i += kChunk) {
    T chunk[kChunk];
    for (int64_t j = 0; j < kChunk; ++j)
      chunk[j] = Combined<kReduction>(places[i + j], updates[i + j]);
    std::memcpy(places + i, chunk, sizeof(chunk));
  }
  for (; i < count; ++i) places[i] = Combined<kReduction>(places[i], updates[i]);
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_COMBINE_H_

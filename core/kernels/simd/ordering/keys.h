// Elements of any plain dtype as unsigned keys in the same order, so that one sort serves them all.
// Both zeros have one key, and so do all NaNs, which are above the rest.
#ifndef TENON_CORE_KERNELS_SIMD_ORDERING_KEYS_H_
#define TENON_CORE_KERNELS_SIMD_ORDERING_KEYS_H_

#include <cstdint>
#include <span>

#include "core/tensor/dtype.h"

namespace tenon::simd {

struct Ranked {
  uint64_t key;
  int64_t index;
};

// Evenly spaced elements. If `descending`, the largest has the least key.
struct Fiber {
  const void* data;
  int64_t stride;
  bool descending;
};

struct KeyReader {
  static KeyReader For(DType dtype);

  uint64_t (*key)(const Fiber& fiber, int64_t index);
  // Sets each item's key from its index.
  void (*read)(const Fiber& fiber, std::span<Ranked> items);
  // The first element in [begin, end) whose key is below that of the element `limit`. If there is
  // none, the index is `end`.
  Ranked (*find_below)(const Fiber& fiber, int64_t begin, int64_t end, const Ranked& limit);
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ORDERING_KEYS_H_

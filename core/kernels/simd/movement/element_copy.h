// Copies one element whose size is known only at run time, without a call for each.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_ELEMENT_COPY_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_ELEMENT_COPY_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tenon::simd {

template <int64_t kSize>
struct CopyExactly {
  void operator()(std::byte* to, const std::byte* from) const { std::memcpy(to, from, kSize); }
};

// For a size from kHalf to twice that. The two parts may overlap.
template <int64_t kHalf>
struct CopyBothEnds {
  void operator()(std::byte* to, const std::byte* from) const {
    std::memcpy(to, from, kHalf);
    std::memcpy(to + size - kHalf, from + size - kHalf, kHalf);
  }

  int64_t size;
};

// Calls `loop(copy)`, where copy(to, from) moves `size` bytes.
template <typename Loop>
void WithElementCopy(int64_t size, const Loop& loop) {
  if (size == 4) return loop(CopyExactly<4>());
  if (size == 1) return loop(CopyExactly<1>());
  if (size == 8) return loop(CopyExactly<8>());
  if (size < 4) return loop(CopyBothEnds<2>{size});
  if (size < 8) return loop(CopyBothEnds<4>{size});
  if (size <= 16) return loop(CopyBothEnds<8>{size});
  if (size <= 32) return loop(CopyBothEnds<16>{size});
  if (size <= 64) return loop(CopyBothEnds<32>{size});
  loop([size](std::byte* to, const std::byte* from) { std::memcpy(to, from, size); });
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_ELEMENT_COPY_H_

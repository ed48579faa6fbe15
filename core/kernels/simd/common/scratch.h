// Lays out one thread's buffers in the workspace.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_SCRATCH_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_SCRATCH_H_

#include <cstddef>
#include <cstdint>

#include "core/base/allocator.h"
#include "core/base/arithmetic.h"

namespace tenon::simd {

template <typename T>
struct ScratchSlot {
  T* In(std::byte* scratch) const { return reinterpret_cast<T*>(scratch + offset); }

  ByteCount offset = 0;
};

class ScratchLayout {
 public:
  template <typename T>
  ScratchSlot<T> Add(int64_t count) {
    const ScratchSlot<T> slot = {bytes_};
    bytes_ += RoundUp(static_cast<ByteCount>(count) * sizeof(T), kAlignment);
    return slot;
  }

  ByteCount bytes() const { return bytes_; }

 private:
  ByteCount bytes_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_SCRATCH_H_

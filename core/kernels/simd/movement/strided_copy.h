// Copies between any two layouts of one shape and dtype: in runs where they agree on the innermost
// axis, and in tiles that fit the cache where they do not. It touches only the elements.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_

#include <cstddef>
#include <cstdint>

#include "core/base/thread_pool.h"
#include "core/kernels/simd/common/strided_loop.h"
#include "core/kernels/simd/movement/plane_copy.h"  // IWYU pragma: export
#include "core/tensor/view.h"

namespace tenon::simd {

// The least that is worth a thread.
inline constexpr int64_t kMovedBytesPerThread = 1 << 16;

class StridedCopy {
 public:
  StridedCopy() = default;  // Copies nothing.
  // The offsets count elements from the addresses that Run is given.
  StridedCopy(const Layout& from, const Layout& to, int64_t from_offset = 0, int64_t to_offset = 0);

  // Leaves alone elements that are already in their places.
  void Run(const void* from, void* to, const Threads& threads) const;

 private:
  void ChooseTileAxis();
  void RunTiles(const std::byte* from, std::byte* to, const Threads& threads) const;

  StridedLoop loop_;
  int64_t count_ = 0;
  int64_t size_ = 0;  // A short run that is dense on both sides counts as one element.
  int64_t from_offset_ = 0;
  int64_t to_offset_ = 0;
  bool same_strides_ = false;
  int tile_axis_ = 0;  // Tiles span it and the last axis. There are none if it is the last.
};

inline void CopyView(const View& from, const View& to, const Threads& threads) {
  StridedCopy(from, to).Run(from.data, to.data, threads);
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_

// Copies between any two layouts of one shape and dtype: in runs where they agree on the innermost
// axis, and in tiles that fit the cache where they do not. It touches only the elements.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_

#include <cstddef>
#include <cstdint>

#include "core/base/thread_pool.h"
#include "core/kernels/simd/common/rows.h"
#include "core/kernels/simd/common/strided_loop.h"

namespace tenon::simd {

// One evenly spaced run of elements of `size` bytes. The strides count bytes.
void CopyRun(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
             int64_t count, int64_t size);

// A matrix of any strides, into dense rows.
void CopyMatrix(ConstRows from, int64_t column_stride, Rows to, int64_t rows, int64_t columns);

class StridedCopy {
 public:
  StridedCopy() = default;  // Copies nothing.
  // The offsets count elements from the addresses that Run is given.
  StridedCopy(const Layout& from, const Layout& to, int64_t from_offset = 0, int64_t to_offset = 0);

  void Run(const void* from, void* to, const Threads& threads) const;

 private:
  void RunTiles(const std::byte* from, std::byte* to, const Threads& threads) const;

  StridedLoop loop_;
  int64_t count_ = 0;
  int64_t size_ = 0;
  int64_t from_offset_ = 0;
  int64_t to_offset_ = 0;
  int source_inner_axis_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_STRIDED_COPY_H_

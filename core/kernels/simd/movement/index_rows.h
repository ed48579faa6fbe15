// Checks a run of indices, and turns them into offsets.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_INDEX_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_INDEX_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon::simd {

struct IndexRun {
  const std::byte* first;
  int64_t step;  // In bytes.
  int64_t count;
  int64_t length;  // Of the axis that they index. A negative index counts from its end.
  int64_t stride;  // Of that axis.
};

// Sets each offset to index * stride, or adds that to it. False if an index is out of range.
using IndexResolver = bool (*)(const IndexRun& run, bool adds, int64_t* offsets);

// For i32 or i64.
IndexResolver BestIndexResolver(DType dtype);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_INDEX_ROWS_H_

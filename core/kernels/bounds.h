// Checks the positions and lengths that arrive as data, before a kernel relies on them.
#ifndef TENON_CORE_KERNELS_BOUNDS_H_
#define TENON_CORE_KERNELS_BOUNDS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/algorithm.h"

namespace tenon {

// Refuses an integer input with a value outside [least, most]. Passes one that is absent.
absl::Status CheckValues(const KernelArgs& args, size_t input, int64_t least, int64_t most);

// Every element of `indices` must address that axis of `data`, from its start or its end.
absl::Status CheckIndices(const View& indices, const Dims& data, int axis);
// The same for tuples along the last axis of `indices`, which address the axes from `first_axis`
// on.
absl::Status CheckIndexTuples(const View& indices, const Dims& data, int first_axis);

// MaxRoiPool's regions, each of which starts with the number of its image.
absl::Status CheckRegionImages(const View& regions, int64_t batch);

// ReverseSequence's.
absl::Status CheckSequenceLengths(const View& lengths, int64_t most);

// An element of a list of i32 or i64. Element 0 is also that of a scalar.
inline int64_t IndexIn(const View& list, int64_t position) {
  const int64_t offset = position == 0 ? 0 : position * list.strides[0];
  return list.dtype == DType::kI32 ? list.as<int32_t>()[offset] : list.as<int64_t>()[offset];
}

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_BOUNDS_H_
